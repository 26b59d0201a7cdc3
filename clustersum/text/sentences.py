"""Cuts a document into sentences or clauses, as offsets into it."""

import re
from collections.abc import Iterator
from itertools import pairwise

from clustersum.text.boundaries import sentence_ends
from clustersum.text.markup.view import BREAK
from clustersum.text.words import EMOJI, HAN, HAS_WORD, count_words, has_stops

Span = tuple[int, int]

# Text without stops (a raw transcript) is cut into pieces that a summary can use.
_MOST_CHARACTERS = 800
_MOST_WORDS = 220
_PIECE_CHARACTERS = 320
_PIECE_WORDS = 90

_CLAUSE_END = re.compile(r"[，；][”’」』）]*|[,;][\"'”’)]*(?=\s|[^\x00-\x7f])")
_EMOJI_STOP = re.compile(rf"[{EMOJI}](?: +(?=[A-Z][a-z' ])| *(?=[{HAN}]))")
_BULLET = re.compile(r"(?<=\s)(?=•)|(?<=[^\x00-\x7f])(?=•\s)")
_SPACE_AS_STOP = re.compile(rf"(?<=[{HAN}\u0e00-\u0eff])\s+(?=[{HAN}\u0e00-\u0eff])")
_CONJUNCTION = re.compile(r" (?=(?:and|but|so|then|because|now|okay|also|anyway) )")
_LEAST_PIECE, _SPOKEN_PIECE = 8, 110  # characters
_BLANK = "\ufeff\u200b\x00" + "".join(filter(str.isspace, map(chr, range(0x3001))))


def split_sentences(text: str, clauses: bool = False, speakers: bool = True) -> list[Span]:
    """Trimmed spans of prose, in order. Each holds a word, and no word is left out.

    With `speakers`, a quotation and the words that say who spoke it are one sentence.
    """
    text = text.replace(BREAK, "\n")
    ends = sentence_ends(text, speakers)
    if "•" in text or not has_stops(text) or (not text.isascii() and _EMOJI_STOP.search(text)):
        ends = sorted({*ends, *_other_ends(text)})
    if clauses:
        ends = sorted({*ends, *(match.end() for match in _CLAUSE_END.finditer(text))})
    spans: list[Span] = []
    for start, end in pairwise([0, *ends]):
        if end - start > _MOST_WORDS:
            pieces = _pieces(text, start, end)
            spans += (_trim(text, *piece) for piece in pieces if HAS_WORD.search(text, *piece))
        elif HAS_WORD.search(text, start, end):
            spans.append(_trim(text, start, end))
    return spans


def _other_ends(text: str) -> Iterator[int]:
    """Bullets and emoji. Without any stop, also the spaces of Chinese and Thai, and pauses."""
    yield from (match.end() for match in _BULLET.finditer(text) if "•" in text)
    marks = [match.end() for match in _EMOJI_STOP.finditer(text)]
    if not has_stops(text):
        marks += (match.end() for match in _SPACE_AS_STOP.finditer(text))
    done = 0
    for end in sorted(marks):
        if len(text[max(done, end - 40) : end].rpartition("\n")[2].strip()) >= _LEAST_PIECE:
            yield (done := end)
    if not (marks or has_stops(text) or "•" in text):
        for line in re.finditer(r".+", text):
            yield from _pauses(text, *line.span())


def _pauses(text: str, start: int, end: int) -> Iterator[int]:
    while end - start > 2 * _SPOKEN_PIECE:
        window = start + _SPOKEN_PIECE // 2, start + _SPOKEN_PIECE * 3 // 2
        pause = _CLAUSE_END.search(text, *window) or _CONJUNCTION.search(text, *window)
        start = pause.end() if pause else text.rfind(" ", *window) + 1 or window[1]
        yield start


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
