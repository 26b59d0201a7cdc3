"""Reads a bounded choice of a group's texts, the same in whatever order they come."""

import codecs
import hashlib
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from clustersum.settings import MAX_DOCUMENT_CHARACTERS
from clustersum.text.document import Document, Rejected, checked, read_document

MOST_TEXTS = 32
MOST_BYTES = 4 * MAX_DOCUMENT_CHARACTERS  # a text of more is over the limit in any script


class Group(NamedTuple):
    documents: dict[int, Document]  # by their place in the group, in the order of their hashes
    detail: str | None  # which texts were not read


def read_group(
    texts: Sequence[object], titles: Sequence[object], query: str, clauses: bool, verbatim: bool
) -> Group:
    """Those that hold the query go first, and then the least hashes, up to a document's limit."""
    documents, rejections, room = {}, [], MAX_DOCUMENT_CHARACTERS
    distinct = {_digest(text): number for number, text in reversed(list(enumerate(texts)))}
    order = [distinct[digest] for digest in sorted(distinct) if digest]
    if query:
        order.sort(key=lambda number: not _holds(texts[number], query))
    for number in order[:MOST_TEXTS]:
        try:
            text = checked(_beginning(texts[number]))[:room]
            documents[number] = read_document(text, titles[number], clauses, verbatim)
            room -= len(text)
        except Rejected as rejection:
            rejections += [rejection] * (rejection.status != "empty")
    if not documents:
        raise rejections[0] if rejections else Rejected("empty", "the text has no words")
    detail = None
    if not room or len(order) > MOST_TEXTS:
        detail = f"the group is large, so {len(documents)} of its {len(texts)} texts were read"
    elif rejections:
        detail = f"left out {len(rejections)} of {len(texts)} texts: {rejections[0].detail}"
    return Group(documents, detail)


def _holds(text: object, query: str) -> bool:
    decoded = text.decode(errors="replace") if isinstance(text, bytes) else str(text)
    return query.lower() in decoded.lower()


def _digest(text: object) -> bytes:
    if text is None:
        return b""
    whole = text if isinstance(text, bytes) else str(text).encode(errors="surrogatepass")
    return hashlib.sha256(whole[:MOST_BYTES]).digest()


def _beginning(text: object) -> object:
    """Spark cuts a huge text at MOST_BYTES, which may be within a character."""
    if isinstance(text, bytes) and len(text) >= MOST_BYTES:
        with suppress(UnicodeDecodeError):
            return codecs.getincrementaldecoder("utf-8")().decode(text[:MOST_BYTES])
    return text
