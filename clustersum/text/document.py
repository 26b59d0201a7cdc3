"""A checked document, cut into distinct sentences."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field

from clustersum.settings import MAX_DOCUMENT_CHARACTERS
from clustersum.text.furniture import markup_edges
from clustersum.text.sentences import split_sentences
from clustersum.text.words import count_words, identity, normalize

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

    title: str = ""
    sentence_count: int = 0  # repeats included
    skipped: str | None = None  # which texts of a group could not be read
    # index, source, start, end
    places: list[tuple[int, int, int, int]] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)
    normalized: list[str] = field(default_factory=list)
    words: list[int] = field(default_factory=list)
    opens_paragraph: list[bool] = field(default_factory=list)
    in_markup: list[bool] = field(default_factory=list)


def read_document(
    sources: Sequence[object], title: object = None, clauses: bool = False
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
    seen = set()
    for number, text in texts.items():
        previous_end, edges = 0, markup_edges(text)
        for start, end in split_sentences(text, clauses):
            sentence = text[start:end]
            normalized = normalize(sentence)
            key = identity(normalized)
            if key not in seen:
                seen.add(key)
                document.places.append((document.sentence_count, number, start, end))
                document.texts.append(sentence)
                document.normalized.append(normalized)
                document.words.append(count_words(sentence))
                document.opens_paragraph.append(
                    not previous_end or "\n" in text[previous_end:start]
                )
                document.in_markup.append(bisect_right(edges, start) % 2 == 1)
            document.sentence_count += 1
            previous_end = end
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
