"""Tells line ends that only wrap a sentence from those that end one."""

import re

_CONTINUES = re.compile(r"(?:[,，、]|\b(?:a|an|and|as|at|by|for|from|in|of|or|the|to|with))$")
_LIST_ITEM = re.compile(
    r"[-*•·]\s|\(?(?:\d{1,2}|[a-z])[.)]\s|[（(]?[\d一二三四五六七八九十]+[、）)]"
)
_WIDEST_PAGE = 130
_NARROWEST_PAGE = 18


def unwrap(text: str) -> str:
    """Replace each wrapping line end by spaces, so that offsets stay as they are."""
    if "\n" not in text:
        return text
    lines = text.split("\n")
    stripped = [line.strip() for line in lines]
    full = _full_line_length(stripped)
    parts = []
    for raw, line, following in zip(lines, stripped, stripped[1:], strict=False):
        wraps = (
            line
            and following
            and not _LIST_ITEM.match(following)
            and (following[0].islower() or len(line) >= full or _continues(line))
        )
        parts.append(raw.replace("\r", " ") + " " if wraps else raw + "\n")
    return "".join(parts) + lines[-1]


def _continues(line: str) -> bool:
    """A line as short as "Sign in" was not cut by the edge of a page."""
    found = _CONTINUES.search(line[-6:])
    return bool(found) and (len(line) >= _NARROWEST_PAGE or not line[-1].isalpha())


def _full_line_length(lines: list[str]) -> float:
    """The length from which a line fills the page; infinite unless the text is hard-wrapped."""
    lengths = sorted(len(line) for line in lines if line)
    if len(lengths) < 4:
        return float("inf")
    width = lengths[len(lengths) * 9 // 10]
    latin = sum(line.count(" ") for line in lines) * 12 > sum(lengths)
    least = width * (0.8 if latin else 0.9)
    full = [line for line in lines if len(line) >= least]
    # A list of headlines has even lines too, but no sentence ends inside them.
    inner_ends = sum(". " in line or "。" in line[:-1] for line in full)
    open_ends = sum(line[-1] not in '.!?。！？”"' for line in full)
    wrapped = (
        _NARROWEST_PAGE <= width <= _WIDEST_PAGE
        and len(full) * 2 > len(lengths)
        and open_ends * 2 > len(full)
        and inner_ends * 8 >= len(full)
    )
    return least if wrapped else float("inf")
