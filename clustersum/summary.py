"""The result for one document. Its fields have the names of the job's columns."""

from dataclasses import dataclass, field

import numpy as np

from clustersum.highlight import highlight


@dataclass(frozen=True, slots=True)
class Sentence:
    index: int
    start: int
    end: int
    text: str
    cluster: int
    score: float
    source: int = 0  # which text of a group the offsets refer to


@dataclass
class Summary:
    status: str
    detail: str | None = None
    summary: str | None = None
    sentences: list[Sentence] = field(default_factory=list)
    sentence_count: int | None = None
    keywords: list[list[str]] | None = None
    relevance: float | None = None
    parts: list[str] = field(default_factory=list, repr=False, compare=False)  # of `summary`
    sentence_vectors: np.ndarray | None = field(default=None, repr=False, compare=False)
    summary_vector: np.ndarray | None = field(default=None, repr=False, compare=False)
    document_vector: np.ndarray | None = field(default=None, repr=False, compare=False)
    document: str | None = field(default=None, repr=False, compare=False)

    def __str__(self) -> str:
        return self.summary or ""

    def _repr_html_(self) -> str | None:
        if self.status != "ok" or self.document is None:
            return None  # a notebook then shows the plain form
        spans = [(s.start, s.end, s.cluster) for s in self.sentences]
        return f'<div style="white-space:pre-wrap">{highlight(self.document, spans)}</div>'
