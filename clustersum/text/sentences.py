"""Cuts a document into sentences or clauses, as offsets into it."""

import re
from collections.abc import Iterator
from itertools import pairwise

from clustersum.text.boundaries import sentence_ends
from clustersum.text.lines import unwrap
from clustersum.text.words import HAS_WORD, WORD, count_words

Span = tuple[int, int]

# Text without stops (a raw transcript) is cut into pieces that a summary can use.
_MOST_CHARACTERS = 800
_MOST_WORDS = 220
_PIECE_CHARACTERS = 320
_PIECE_WORDS = 90

_CLAUSE_END = re.compile(r"[，；][”’」』）]*|[,;][\"'”’)]*(?=\s|[^\x00-\x7f])")
_BLANK = "\ufeff\u200b\x00" + "".join(filter(str.isspace, map(chr, range(0x3001))))


def split_sentences(text: str, clauses: bool = False) -> list[Span]:
    """Trimmed spans in document order. Each holds a word, and no word is left out."""
    ends = sentence_ends(unwrap(text))
    if clauses:
        ends = sorted({*ends, *(match.end() for match in _CLAUSE_END.finditer(text))})
    spans = []
    for start, end in pairwise([0, *ends]):
        for piece in _pieces(text, start, end) if end - start > _MOST_WORDS else [(start, end)]:
            if HAS_WORD.search(text, *piece):
                spans.append(_trim(text, *piece))
    return spans


def shorten(sentence: str, max_words: int) -> str:
    """The longest start of a sentence within the budget: whole clauses, or else whole words."""
    words = list(WORD.finditer(sentence))
    if len(words) <= max_words:
        return sentence
    head = sentence[: words[max_words - 1].end()]
    clause_ends = [m.start() for m in _CLAUSE_END.finditer(sentence, 0, len(head) + 2)]
    whole = sentence[: clause_ends[-1]] if clause_ends else ""
    return whole if max_words <= 2 * count_words(whole) <= 2 * max_words else head


def _trim(text: str, start: int, end: int) -> Span:
    piece = text[start:end].lstrip(_BLANK)
    start = end - len(piece)
    return start, start + len(piece.rstrip(_BLANK))


def _pieces(text: str, start: int, end: int) -> Iterator[Span]:
    start, end = _trim(text, start, end)
    if end - start > _MOST_CHARACTERS or count_words(text[start:end]) > _MOST_WORDS:
        while start + _PIECE_WORDS < end:
            window = text[start : min(end, start + _PIECE_CHARACTERS)]
            if count_words(window) > _PIECE_WORDS:
                window = window[:_PIECE_WORDS]
            if start + len(window) * 5 // 4 >= end:
                break
            cut = start + _last_pause(window)
            yield start, cut
            start = cut
    yield start, end


def _last_pause(window: str) -> int:
    for marks in (("；", "; "), ("，", ", "), (" ", "\n", "、")):
        pause = max(window.rfind(mark) for mark in marks)
        if pause > len(window) // 3:
            return pause + 1
    return len(window)
