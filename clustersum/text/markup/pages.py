"""Page numbers and running heads, which a PDF's text has in the middle of sentences."""

import re
from collections import Counter
from collections.abc import Iterator

from clustersum.text.markup.view import Edit, lines_of

PAGE_BREAK = "\f"

_NUMBER = re.compile(
    r"(?i)[-–—]+ ?\d{1,4} ?[-–—]+|(?:.{0,80}[\s|·])?(?:page \d{1,4}(?: ?(?:of|/) ?\d{1,4})?"
    r"|第 ?\d{1,4} ?[页頁][ /，,]*(?:共 ?\d+ ?[页頁])?)(?:\s*[|·].{0,80})?|\d{1,3} (?:of|/) \d{1,3}"
)
_SIGN = re.compile(r"\n[ \t–—-]{0,99}+\d{1,4}(?: (?:of|/) \d+)?[ \t–—-]*+\r?\n")
_WORDS = ("\f", "Page ", "PAGE ", "页", "頁")
_DIGITS = re.compile(r"\d+")


def page_breaks(text: str) -> Iterator[Edit]:
    """Each break, with its blank lines, becomes one line of PAGE_BREAK."""
    if "\n" not in text or not (any(word in text for word in _WORDS) or _SIGN.search(text)):
        return
    lines = list(lines_of(text))
    filled = [n for n, (_, _, line) in enumerate(lines) if line]
    feeds = {n for n, (start, end, _) in enumerate(lines) if "\f" in text[start:end]}
    numbers = {n for n in filled if _is_number(lines, n)}
    # A running head stands by several breaks, with at most its digits changed.
    edges = numbers | feeds
    shapes = {
        n: _DIGITS.sub("0", lines[n][2])
        for place, n in enumerate(filled)
        if len(lines[n][2]) < 100
        and (
            place < 2 or not edges.isdisjoint([*filled[place - 1 : place + 2], n - 1, n + 1, n + 2])
        )
    }
    repeats = Counter(shapes.values())
    heads = {n for n, shape in shapes.items() if repeats[shape] > 1 and shape[-1] not in ".。"}
    gone, first = numbers | heads, None
    for number, (start, _, line) in enumerate([*lines, (len(text), len(text), "end")]):
        if number in gone or not line:
            first = number if first is None else first
            continue
        gap = range(number if first is None else first, number)
        if number in feeds or any(n in gone or n in feeds for n in gap):
            feed = text.find("\f", start, start + 20) + 1 if number in feeds else 0
            yield lines[gap.start][0], max(start, feed), f"{PAGE_BREAK}\n"
        first = None


def _is_number(lines: list[tuple[int, int, str]], number: int) -> bool:
    line = lines[number][2]
    if line.isdigit():  # alone, unlike a table's cell or the end of a wrapped sentence
        return len(line) < 4 and not any(
            n != number and lines[n][2]
            for n in range(max(0, number - 1), min(len(lines), number + 2))
        )
    return (
        len(line) < 120 and bool(_NUMBER.fullmatch(line)) and not re.search(r"[a-z] page \d", line)
    )
