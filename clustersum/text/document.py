"""A checked document, cut into distinct sentences."""

import re
from bisect import bisect_right
from collections.abc import Sequence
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
    source: int  # which text of a group
    start: int
    end: int


@dataclass
class Document:
    """Parallel lists with one entry for the first occurrence of each sentence."""

    title: str = ""
    sentence_count: int = 0  # repeats included
    conversational: bool = False
    skipped: str | None = None  # which texts of a group could not be read
    places: list[Place] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)  # as they are read, without the speaker
    speakers: list[str] = field(default_factory=list)  # such as "Ana: ", or nothing
    normalized: list[str] = field(default_factory=list)
    words: list[int] = field(default_factory=list)  # with the speaker's name
    opens_paragraph: list[bool] = field(default_factory=list)
    courtesies: list[bool] = field(default_factory=list)
    sources: dict[int, str] = field(default_factory=dict)
    _in_view: list[tuple[View, int]] = field(default_factory=list)

    def read(self, row: int) -> str:
        return self.speakers[row] + self.texts[row]

    def verbatim(self, row: int) -> str:
        _, source, start, end = self.places[row]
        return self.sources[source][start:end]

    def end_of(self, row: int, beginning: str) -> int:
        """Where in its source a beginning of this sentence's text ends."""
        view, start = self._in_view[row]
        end = start
        for char in beginning.replace(" ", ""):
            end = view.text.index(char, end) + 1
        return view.origin(start, end)[1]

    def add(self, source: int, text: str, clauses: bool, verbatim: bool, seen: set[str]) -> None:
        self.sources[source] = text
        view, turns, conversational = read_prose(text, verbatim)
        self.conversational |= conversational
        prose, starts, previous_end = view.text, [turn.start for turn in turns], 0
        turn, speaker = 0, ""
        for start, end in split_sentences(prose, clauses, speakers=not verbatim):
            sentence, span = tidy(prose[start:end]), view.origin(start, end)
            normalized, gap = (
                sentence if sentence.isascii() else normalize(sentence),
                prose[previous_end:start],
            )
            opens = not previous_end or "\n" in gap or BREAK in gap
            if turns and (reached := bisect_right(starts, span[0])) > turn:
                turn, speaker = reached, turns[reached - 1].label
            elif opens and turn and not turns[turn - 1].lasting:
                speaker = ""
            if (key := identity(normalized)) not in seen:
                seen.add(key)
                self.places.append(Place(self.sentence_count, source, *span))
                self.texts.append(sentence)
                self.speakers.append(speaker)
                self.normalized.append(normalized)
                self.words.append(count_words(speaker + sentence))
                self.opens_paragraph.append(opens)
                self.courtesies.append(conversational and is_courtesy(normalized))
                self._in_view.append((view, start))
            self.sentence_count += 1
            previous_end = end


def read_document(
    sources: Sequence[object], title: object = None, clauses: bool = False, verbatim: bool = False
) -> Document:
    """One document from one text, or from the several texts of a group."""
    texts, rejections = {}, []
    for number, source in enumerate(sources):
        try:
            texts[number] = _checked(source)
        except Rejected as rejection:
            rejections.append(rejection)
    length = sum(map(len, texts.values()))
    if length > MAX_DOCUMENT_CHARACTERS:
        raise too_long()

    if isinstance(title, bytes):
        title = title.decode(errors="ignore")
    document = Document(
        normalize(_SURROGATE.sub("", title[:500])) if isinstance(title, str) else ""
    )
    seen: set[str] = set()
    for number, text in texts.items():
        document.add(number, text, clauses, verbatim, seen)
    if not document.texts:
        raise rejections[0] if rejections else Rejected("empty", "the text has no words")
    if rejections:
        document.skipped = (
            f"left out {len(rejections)} of {len(sources)} texts: {rejections[0].detail}"
        )
    return document


def too_long() -> Rejected:
    return Rejected("too_long", f"the text has over {MAX_DOCUMENT_CHARACTERS:,} characters")


def _checked(source: object) -> str:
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
