"""A checked document, cut into distinct sentences."""

import re
from bisect import bisect_right
from dataclasses import dataclass, field
from typing import NamedTuple

from clustersum.settings import MAX_DOCUMENT_CHARACTERS
from clustersum.text.courtesy import is_courtesy
from clustersum.text.markup.view import BREAK, View
from clustersum.text.prose import read_prose
from clustersum.text.sentences import split_sentences
from clustersum.text.words import count_words, identity, normalize, tidy

_SURROGATE = re.compile("[\ud800-\udfff]")
_MOST_UNDECODED = 0.1
_MOST_NUL = 0.4


class Rejected(Exception):
    def __init__(self, status: str, detail: str) -> None:
        self.status = status
        self.detail = detail


class Place(NamedTuple):
    position: int  # among all the document's sentences
    start: int
    end: int


@dataclass
class Document:
    """Parallel lists with one entry for the first occurrence of each sentence."""

    source: str
    view: View
    title: str
    conversational: bool
    sentence_count: int = 0  # repeats included
    places: list[Place] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)  # as they are read, without the speaker
    speakers: list[str] = field(default_factory=list)  # such as "Ana: ", or nothing
    normalized: list[str] = field(default_factory=list)
    words: list[int] = field(default_factory=list)  # with the speaker's name
    opens_paragraph: list[bool] = field(default_factory=list)
    courtesies: list[bool] = field(default_factory=list)
    starts_in_view: list[int] = field(default_factory=list)

    def read(self, row: int) -> str:
        return self.speakers[row] + self.texts[row]

    def verbatim(self, row: int) -> str:
        _, start, end = self.places[row]
        return self.source[start:end]

    def end_of(self, row: int, beginning: str) -> int:
        """Where in the source a beginning of this sentence's text ends."""
        start = end = self.starts_in_view[row]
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
    document = Document(text, view, short_text(title), conversational)
    prose, starts, previous_end = view.text, [turn.start for turn in turns], 0
    turn, speaker, seen = 0, "", set[str]()
    for start, end in split_sentences(prose, clauses, speakers=not verbatim):
        sentence, span = tidy(prose[start:end]), view.origin(start, end)
        normalized = sentence if sentence.isascii() else normalize(sentence)
        gap = prose[previous_end:start]
        opens = not previous_end or "\n" in gap or BREAK in gap
        if turns and (reached := bisect_right(starts, span[0])) > turn:
            turn, speaker = reached, turns[reached - 1].label
        elif opens and turn and not turns[turn - 1].lasting:
            speaker = ""
        if (key := identity(normalized)) not in seen:
            seen.add(key)
            document.places.append(Place(document.sentence_count, *span))
            document.texts.append(sentence)
            document.speakers.append(speaker)
            document.normalized.append(normalized)
            document.words.append(count_words(speaker + sentence))
            document.opens_paragraph.append(opens)
            document.courtesies.append(conversational and is_courtesy(normalized))
            document.starts_in_view.append(start)
        document.sentence_count += 1
        previous_end = end
    if not document.texts:
        raise Rejected("empty", "the text has no words")
    return document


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
