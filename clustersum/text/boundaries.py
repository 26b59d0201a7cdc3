"""Sentence boundaries: ICU proposes them, and rules for real text correct it. Linear time."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import accumulate, pairwise

from icu4py.breakers import SentenceBreaker

from clustersum.text.words import HAS_HAN, UNSPACED

# Never end a sentence.
_TITLES = frozenset(
    "mr mrs ms messrs dr prof rev fr sen rep gov gen col lt sgt capt cpl maj adm cmdr det supt "
    "insp hon pres mt ft vs v cf e.g i.e eg ie viz approx mme mlle".split()
)
# End a sentence unless a number follows.
_BEFORE_NUMBER = frozenset(
    "no nos n° p pp fig figs eq eqn sec sect ch chap vol art tab ref ext tel ca ex rs jan feb mar "
    "apr jun jul aug sep sept oct nov dec".split()
)
# End a sentence only before a word that usually starts one.
_ABBREVIATIONS = frozenset(
    "st jr sr inc co corp ltd bros dept univ ave blvd rd al etc est ph.d calif fla mass".split()
)
_STARTERS = frozenset(
    "a after also an and as at but did do for he her here his how however i if in it its many "
    "meanwhile my no now on one our please she so some that the their then there these they this "
    "those we what when where which while who why yet you".split()
)
_LAST_WORD = re.compile(r"[\w°.'’]*$")
_NEXT_WORD = re.compile(r"[\"'“‘(\[]*(\w*)(\.?)")
_DOTTED = re.compile(r"(?:[^\W\d]\.)*[^\W\d]")
_LIST_NUMBER = re.compile(r"[\s•⁃*-]*(?:\d{1,2}(?:\.\d{1,2})*|[a-z]|[IVX]{1,4})\.\)?")
_LIST_MARKER = re.compile(r"(?<!\S)(?:[•⁃]\s?)?(\d{1,2}|[a-z])(?:\.\)|[.)])(?=\s+[A-Z])")
_LIST_START = re.compile(r"\s*(?:[•⁃]\s?)?(?:\d{1,2}|a)[.)]")
# Boundaries that ICU does not see: no space after the stop, or no capital after the space.
_MISSED = re.compile(rf"\.(?:(?<=[a-z]{{2}}\.)(?=[A-Z][a-z]*[ ,])| +(?=[a-z]))|…(?=[{UNSPACED}])")
_INDENT = re.compile("\u3000{2,}")
_IN_ADDRESS = re.compile(r"(?:[@/_(]|\bwww\.|\.\w+\.)\S*$")
_IN_URL = re.compile(r"(?:://|\bwww\.)[!-~]*$")
_PAIR = re.compile(
    r"“[^“”\n]{0,260}”|\"(?<![A-Za-z0-9.,!?]\")[^\"\s][^\"\n]{0,260}\"|\([^()\n]{0,160}\)"
    r"|「[^「」\n]{0,80}」|《[^《》\n]{0,80}》|（[^（）\n]{0,80}）|\[[^\[\]\n]{0,40}\]"
)
_LONGEST_HAN_PAIR = 90
_OPENERS = "“‘「『（《【〈(["


def sentence_ends(text: str) -> list[int]:
    """Ascending offsets at which sentences end; the last is the length of the text."""
    pairs = [m.span() for m in _PAIR.finditer(text) if _holds_together(m[0])]
    pair_starts = [start for start, _ in pairs]
    items = set(_list_items(text))
    ends = [0]
    proposed = accumulate(map(len, SentenceBreaker(text, "en")))
    for end in sorted({*proposed, *_missed_ends(text), *items} - {0, len(text)}):
        while end > ends[-1] and text[end - 1] in _OPENERS:  # ICU leaves them with the stop
            end -= 1
        pair = bisect_left(pair_starts, end) - 1
        if pair >= 0 and end < pairs[pair][1]:
            if end != pairs[pair][0] + 1:
                continue
            end -= 1  # a straight quote that opens
        if end > ends[-1] and (end in items or _is_boundary(text, ends[-1], end)):
            ends.append(end)
    return [*ends[1:], len(text)]


def _missed_ends(text: str) -> Iterator[int]:
    if "\u3000" in text:  # the indent of a Chinese paragraph whose line end was lost
        yield from (match.end() for match in _INDENT.finditer(text))
    for match in _MISSED.finditer(text):
        before = text[max(0, match.start() - 60) : match.start()]
        if match[0] == "." and _IN_ADDRESS.search(before):
            continue
        if match[0] == "…" and before[-1:] != "…":
            continue
        yield match.end()


def _list_items(text: str) -> Iterator[int]:
    """Starts of the items of a text that is one run-on list: `1. First 2. Second`."""
    if not _LIST_START.match(text):
        return
    for previous, marker in pairwise(_LIST_MARKER.finditer(text)):
        first, second = (int(m[1]) if m[1].isdigit() else ord(m[1]) for m in (previous, marker))
        if second == first + 1:
            yield marker.start()


def _holds_together(pair: str) -> bool:
    """A short quotation or aside stays in one piece, so no summary shows half of it."""
    return len(pair) <= _LONGEST_HAN_PAIR or not HAS_HAN.search(pair)


def _runs_on(text: str, end: int) -> bool:
    """Whether a ? or ! with no space after it is part of an address or of code."""
    return text[end] in "=[" or (
        text[end].isascii() and bool(_IN_URL.search(text, max(0, end - 200), end))
    )


def _is_boundary(text: str, start: int, end: int) -> bool:
    window = text[max(start, end - 24) : end]
    before = window.rstrip()
    if not before or "\n" in window[len(before) :]:
        return True
    if before[-1] == "。":
        return True
    if end - start <= 12 and _LIST_NUMBER.fullmatch(before):
        return False
    following = _NEXT_WORD.match(text, end, end + 24)
    assert following
    word = following[1]
    if before[-1] in "?!" and before == window and _runs_on(text, end):
        return False
    if before[-1] != ".":
        if window.endswith(("？》", "！》", "?》", "!》")):  # the stop is part of a title
            return False
        quoted = before[-1] in "\"'”’)" and (word[:1].islower() or text[end] == "(")
        return not (quoted or before.endswith("Yahoo!") or text[end] in "，、；,;")
    if before.endswith(". ."):
        return before.endswith(". . . .") and word[:1].isupper()
    last = _LAST_WORD.search(before, before.rfind(" ") + 1, len(before) - 1)
    assert last
    token = last[0].lower().lstrip("'’.")
    if token in _TITLES:
        return False
    if token in _BEFORE_NUMBER and word[:1].isdigit():
        return False
    if token in _ABBREVIATIONS or _DOTTED.fullmatch(token):
        if token == "i" and word.istitle() and before[-6:-2].lower() in ("and ", "han "):
            return True
        return (
            word[:1].isupper()
            and word.lower() in _STARTERS
            and not (following[2] and len(word) == 1)
        )
    if word[:1].islower():
        return (
            len(token) > 1
            and token[-1].isalnum()
            and ".." not in before[-3:]
            and token not in _BEFORE_NUMBER
        )
    return True
