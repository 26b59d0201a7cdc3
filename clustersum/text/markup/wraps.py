"""Tells line ends that only wrap a sentence from those that end one."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from clustersum.text.markup.hyphens import Hyphens, halves_of
from clustersum.text.markup.pages import PAGE_BREAK
from clustersum.text.markup.view import BREAK, Edit, lines_of
from clustersum.text.words import HAS_HAN, has_stops, joint

_CONTINUES = re.compile(r"(?:[,，、]|\b(?:a|an|and|as|at|by|for|from|in|of|or|the|to|with))$")
_ENDED = re.compile(r"[.!?。！？…:：;；][\"'”’)）」』]*$")
_STOPS = frozenset('.!?。！？"”')
_LIST_ITEM = re.compile(
    r"[-*•·]\s|\(?(?:\d{1,2}|[a-z])[.)]\s|[（(]?[\d一二三四五六七八九十]{1,2}[、）)]|\d{1,2}(?:\.\d{1,2})+\s"
)
_FIRST_WORD = re.compile(r"[!-~\xa0-\u052f–-…€]*")
_NARROWEST_PAGE, _WIDEST_PAGE = 18, 160  # in characters
_NEARLY_FULL = 0.8  # in a proportional font, full lines differ this much


class _Break(NamedTuple):
    start: int
    end: int
    before: str  # the line
    after: str
    blanks: int  # lines between them; -1 across pages
    indent: int  # of the first


class _Page(NamedTuple):
    width: int
    blanks: int  # between the lines of one paragraph
    exact: bool  # whether each line takes all the words that fit
    doubled: bool  # whether a Chinese character counts as two


def wraps(text: str) -> Iterator[Edit]:
    lines = [line for line in map(str.strip, text.split("\n")) if line]
    if all(line[-1] in _STOPS and not next[0].islower() for line, next in pairwise(lines)):
        return
    breaks, stops = list(_breaks(text)), has_stops(text)
    long = sum(len(line) for line in lines if len(line) > _WIDEST_PAGE)
    page = None if 3 * long > len(text) else _page(breaks, stops)
    opening, hyphens = breaks[0].before if breaks else "", None
    for found in breaks:
        if not _is_wrap(text, found, opening, page, stops):
            opening = found.after
        elif halves := halves_of(found.before, found.after):
            hyphens = hyphens or Hyphens(text, ((b.before, b.after) for b in breaks))
            soft = found.before[-1] == "\xad" or hyphens.splits_a_word(*halves)
            yield found.start - soft, found.end, ""
        else:
            yield found.start, found.end, _joint(text, found, page)


def _breaks(text: str) -> Iterator[_Break]:
    end, before, blanks, indent = 0, "", 0, 0
    for start, stop, line in lines_of(text):
        if not line:
            blanks = -1 if blanks < 0 or PAGE_BREAK in text[start:stop] else blanks + 1
            continue
        margin = text.index(line, start) - start
        start += margin
        if before and text.find(BREAK, end, start) < 0:
            yield _Break(
                end, start, before.rpartition(BREAK)[2], line.partition(BREAK)[0], blanks, indent
            )
        end, before, blanks, indent = start + len(line), line, 0, margin


def _page(breaks: list[_Break], stops: bool) -> _Page | None:
    """None unless the text is hard-wrapped."""
    unended = [found for found in breaks if not _ENDED.search(found.before[-4:])]
    if max((len(found.before) for found in unended), default=0) < _NARROWEST_PAGE:
        return None
    pages = []
    for doubled in (
        (False, True) if HAS_HAN.search(unended[-1].before + breaks[0].before) else (False,)
    ):
        widths = sorted(_width(found, doubled) for found in breaks)
        width = max(w for w in widths if w <= 1.15 * widths[len(widths) * 9 // 10])
        long = [found for found in unended if _width(found, doubled) >= 0.6 * width]
        gaps = sorted(found.blanks for found in long if found.blanks >= 0) or [0]
        filled = sum(_is_full(found, _Page(width, 0, True, doubled)) for found in long)
        page = _Page(width, gaps[len(gaps) // 2], filled >= max(3, 0.85 * len(long)), doubled)
        pages.append((sum(_width(found, doubled) >= width - doubled for found in long), page))
    page = max(pages, key=lambda pair: pair[0])[1]
    full = [found for found in breaks if _is_full(found, page)]
    cut = [found for found in unended if _is_full(found, page)]
    if page.width < _NARROWEST_PAGE or 3 * len(cut) < len(full) or not cut:
        return None
    if not stops:  # a list of headlines has even lines too
        return page if page.exact and len(cut) > max(5, 0.85 * len(breaks)) else None
    return page if 4 * sum(map(_looks_cut, cut)) >= len(cut) else None


def _looks_cut(found: _Break) -> bool:
    """As against a heading above its paragraph."""
    tail = len(found.after) < _NEARLY_FULL * len(found.before) and _ENDED.search(found.after)
    return bool(
        tail or found.after[0].islower() or re.search(r"[.!?]\W? |[。！？，]", found.before)
    )


def _width(found: _Break, doubled: bool) -> int:
    line = found.before
    return (
        (len(line.encode()) + len(line)) // 2 + 2 * found.indent
        if doubled
        else len(line) + found.indent
    )


def _is_full(found: _Break, page: _Page) -> bool:
    width, word = _width(found, page.doubled), _FIRST_WORD.match(found.after)
    assert word
    # In Chinese, a mark that may not open a line takes a character along.
    slack = 2 * (1 + page.doubled) if HAS_HAN.search(found.before + found.after) else 1
    if width + slack + len(word[0]) > page.width:
        return 2 * width > page.width or len(word[0]) > 20
    return not page.exact and width >= _NEARLY_FULL * page.width


def _is_wrap(text: str, found: _Break, opening: str, page: _Page | None, stops: bool) -> bool:
    """`opening` is the first line of the paragraph."""
    start, end, before, after, blanks, _ = found
    ended = _ENDED.search(before[-4:])
    to_the_edge = page and page.exact and _width(found, page.doubled) >= page.width
    indented = "\u3000" in text[start:end]  # as a Chinese paragraph starts
    if blanks > (page.blanks if page else 0) or (indented and (ended or not to_the_edge)):
        return False
    if page and _is_full(found, page):
        listing = ended or _LIST_ITEM.match(opening) or not page.exact
        item = _LIST_ITEM.match(after) and listing and not to_the_edge
        chinese_end = before[-1] == "." and HAS_HAN.match(before[-2:])
        return not (item or chinese_end)
    if _LIST_ITEM.match(after):
        return False
    if blanks < 0 and not ended and HAS_HAN.match(after) and len(before) >= _NARROWEST_PAGE:
        return True
    if after[0].islower() and (
        before[-1] == "-" or (stops and not (ended and opening[0].islower()))
    ):
        return (
            not opening[0].islower()
            or before[-1] == "-"
            or bool(page)
            or len(before) > 50
            or bool(_ENDED.search(after[-4:]))
        )
    # A line as short as "Sign in" was not cut by the edge of a page.
    return bool(_CONTINUES.search(before[-6:])) and (
        len(before) >= _NARROWEST_PAGE or not before[-1].isalpha()
    )


def _joint(text: str, found: _Break, page: _Page | None) -> str:
    last, first = found.before[-1], found.after[0]
    if (
        last == "-"
        and found.before[-2:-1].strip("- ")
        and not found.after.startswith(("and ", "or "))
    ):
        return ""
    if HAS_HAN.search(found.before):  # Chinese is cut anywhere, also inside a number or a name
        if text[found.start] == " ":
            return " "
        words = last.isascii() and last.isalpha() and first.isascii() and first.isalpha()
        return " " * (words and not (page and _width(found, page.doubled) >= page.width))
    return joint(last, first)
