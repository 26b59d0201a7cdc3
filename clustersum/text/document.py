"""A checked document, cut into distinct sentences."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from operator import add
from typing import Any

from clustersum.settings import MAX_DOCUMENT_CHARACTERS
from clustersum.text.courtesy import is_courtesy
from clustersum.text.markup.turns import Turn
from clustersum.text.markup.view import BREAK, View
from clustersum.text.prose import read_prose
from clustersum.text.sentences import Span, split_sentences
from clustersum.text.words import count_words, identity, normalize, tidy

_SURROGATE = re.compile("[\ud800-\udfff]")
_MOST_UNDECODED = 0.1
_MOST_NUL = 0.4


class Rejected(Exception):
    def __init__(self, status: str, detail: str) -> None:
        self.status = status
        self.detail = detail


@dataclass
class Document:
    """Parallel lists with one entry for the first occurrence of each sentence."""

    source: str
    view: View
    title: str
    conversational: bool
    sentence_count: int  # repeats included
    positions: list[int]  # among all of them
    spans: list[Span]  # in the view
    texts: list[str]  # as they are read, without the speaker
    speakers: list[str]  # such as "Ana: ", or nothing
    normalized: list[str]
    identities: list[str]
    words: list[int]  # with the speaker's name
    opens_paragraph: list[bool]
    courtesies: list[bool]

    def origin(self, row: int) -> Span:
        """In the source."""
        return self.view.origin(*self.spans[row])

    def read(self, row: int) -> str:
        return self.speakers[row] + self.texts[row]

    def end_of(self, row: int, beginning: str) -> int:
        """Where in the source a beginning of this sentence's text ends."""
        start = end = self.spans[row][0]
        for char in beginning.replace(" ", ""):
            end = self.view.text.index(char, end) + 1
        return self.view.origin(start, end)[1]


def read_document(
    source: object, title: object = None, clauses: bool = False, verbatim: bool = False
) -> Document:
    text = checked(source)
    if len(text) > MAX_DOCUMENT_CHARACTERS:
        raise too_long()
    view, turns, conversational = read_prose(text, verbatim)
    prose = view.text
    if not (spans := split_sentences(prose, clauses, speakers=not verbatim)):
        raise Rejected("empty", "the text has no words")
    texts = [tidy(prose[start:end]) for start, end in spans]
    normalized = [own if own.isascii() else normalize(own) for own in texts]
    identities, lines = list(map(identity, normalized)), prose.replace(BREAK, "\n")
    opens = [True, *("\n" in lines[one[1] : other[0]] for one, other in pairwise(spans))]
    speakers = _speakers(view, spans, opens, turns) if turns else [""] * len(spans)
    read = map(add, speakers, texts)  # tidy, so that its spaces count its words
    words = [own.count(" ") + 1 if own.isascii() else count_words(own) for own in read]
    courtesies = list(map(is_courtesy, normalized)) if conversational else [False] * len(spans)
    rows = list(range(len(spans)))
    columns: list[Any] = [spans, texts, speakers, normalized, identities, words, opens, courtesies]
    if len(set(identities)) < len(spans):
        rows = sorted(dict(zip(identities[::-1], rows[::-1], strict=True)).values())
        columns = [[column[row] for row in rows] for column in columns]
    return Document(text, view, short_text(title), conversational, len(spans), rows, *columns)


def joined(documents: Sequence[Document], name: str) -> list[Any]:
    """One of their lists, end to end."""
    return list(chain.from_iterable(getattr(document, name) for document in documents))


def _speakers(view: View, spans: list[Span], opens: list[bool], turns: list[Turn]) -> list[str]:
    starts, turn, speaker, found = [turn.start for turn in turns], 0, "", []
    for span, opening in zip(spans, opens, strict=True):
        if (reached := bisect_right(starts, view.origin(*span)[0])) > turn:
            turn, speaker = reached, turns[reached - 1].label
        elif opening and turn and not turns[turn - 1].lasting:
            speaker = ""
        found.append(speaker)
    return found


def short_text(value: object) -> str:
    """A title or a query, normalized. Anything but text counts as none."""
    text = value.decode(errors="ignore") if isinstance(value, bytes) else value
    return normalize(_SURROGATE.sub("", text[:500])).strip() if isinstance(text, str) else ""


def too_long() -> Rejected:
    return Rejected("too_long", f"the text has over {MAX_DOCUMENT_CHARACTERS:,} characters")


def checked(source: object) -> str:
    if source is None:
        return ""
    if isinstance(source, bytes):
        try:
            source = source.decode()
        except UnicodeDecodeError as error:
            raise Rejected("invalid_text", f"byte {error.start} is not valid UTF-8") from None
    if not isinstance(source, str):
        raise Rejected("invalid_text", f"the value is of type {type(source).__name__}, not text")
    if source.count("\0") > _MOST_NUL * len(source) > 4:
        raise Rejected("invalid_text", "much of the text is NUL; it may be UTF-16")
    if not source.isascii():
        try:
            source.encode()
        except UnicodeEncodeError as error:
            raise Rejected("invalid_text", f"character {error.start} is half a pair") from None
        if source.count("\ufffd") > _MOST_UNDECODED * len(source):
            raise Rejected("invalid_text", "much of the text is U+FFFD; check its encoding")
    return source
