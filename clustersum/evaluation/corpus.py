"""Documents with reference summaries, read once for all methods."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from clustersum.evaluation.rouge import grams, tokenize
from clustersum.settings import Settings
from clustersum.text.bag import Bag
from clustersum.text.document import Document, Rejected, read_document
from clustersum.text.words import HAS_WORD


class Row(NamedTuple):
    text: bytes
    title: bytes | None
    reference: bytes | None
    query: bytes | None = None


@dataclass
class Example:
    text: str
    title: str | None
    reference: str
    document: Document
    corpus: int = 0  # which input it came from
    query: bytes | None = None
    weak: bool = False  # a title: it shows which words matter, but is no summary to match
    chosen: tuple[int, ...] = ()  # the rows that a reader took, the main one first
    graded: tuple[tuple[tuple[int, ...], float], ...] = ()  # summaries' rows, and a reader's grades

    @cached_property
    def bag(self) -> Bag:
        return Bag(self.document.normalized)

    @cached_property
    def overlaps(self) -> np.ndarray:
        """For each sentence, the words and word pairs it shares with the reference, per word.

        A sentence's own ROUGE would teach a model only to prefer long sentences.
        """
        wanted = grams(tokenize(self.reference))
        sentences = map(tokenize, self.document.normalized)
        return np.array(
            [(grams(tokens) & wanted).total() / (len(tokens) + 4) for tokens in sentences]
        )


def read_examples(rows: Iterable[Row], settings: Settings, corpus: int = 0) -> list[Example]:
    """A row with an unusable text or reference is left out."""
    examples = []
    for text, title, stored_reference, query in rows:
        try:
            document = read_document(text, title, settings.unit == "clause", settings.verbatim)
        except Rejected:
            continue
        reference = (stored_reference or b"").decode(errors="replace")
        if stored_reference is None or HAS_WORD.search(reference):
            examples.append(
                Example(text.decode(), document.title, reference, document, corpus, query)
            )
    return examples
