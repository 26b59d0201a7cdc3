"""Whether the documents of a block tell one event, and whether they are copies."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

ONE_STORY = 0.26  # the mean likeness from which two clusters merge
_MEANING = 0.2  # the transformer's share of the likeness within a language
_TRANSLATION = 0.65  # across languages, this cosine alone makes a story
_WORDS_ALONE = 0.23  # and without the transformer, this cosine of words
_MOST_WORDS = 256
_COPIED, _LEAST_OVERLAP = 0.7, 0.3  # of the shorter text's phrases, and of both texts'
TABLES, _AXES = 8, 64


@dataclass(frozen=True)
class Clusters:
    """The means of their documents. A product of two means is the mean of their pairs' products."""

    words: csr_array  # TF-IDF
    vocabulary: np.ndarray  # the hash of each column's word
    vectors: np.ndarray | None
    chinese: np.ndarray  # the share of the documents
    sizes: np.ndarray

    def likeness(self) -> np.ndarray:
        words = (self.words @ self.words.T).toarray()
        if self.vectors is None:
            return (words + (ONE_STORY - _WORDS_ALONE)).round(4)
        across = np.outer(self.chinese, 1 - self.chinese)
        across += across.T
        cosines = self.vectors @ self.vectors.T
        within = _MEANING * cosines
        meaning = within + across * (cosines + (ONE_STORY - _TRANSLATION) - within)
        return ((1 - _MEANING) * words + meaning).round(4)

    def take(self, rows: slice) -> "Clusters":
        vectors = None if self.vectors is None else self.vectors[rows]
        return Clusters(
            self.words[rows], self.vocabulary, vectors, self.chinese[rows], self.sizes[rows]
        )

    def merged(self, labels: np.ndarray) -> "Clusters":
        """Each label's row holds the mean of its members, and the other rows are empty."""
        sizes = np.bincount(labels, self.sizes, len(labels))
        shares = (self.sizes / sizes[labels]).astype(np.float32)
        means = csr_array((shares, (labels, np.arange(len(labels)))), (len(labels),) * 2)
        vectors = None if self.vectors is None else means @ self.vectors
        return Clusters(means @ self.words, self.vocabulary, vectors, means @ self.chinese, sizes)

    def heaviest_words(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Where each row starts; then the words and their weights, the heaviest of a row first."""
        starts, weights = self.words.indptr, self.words.data
        rows, words = (
            np.arange(len(starts) - 1).repeat(np.diff(starts)),
            self.vocabulary[self.words.indices],
        )
        order = np.lexsort((words, -weights, rows))
        order = order[np.arange(len(rows)) - starts[rows] < _MOST_WORDS]
        return rows[order].searchsorted(np.arange(len(starts))), words[order], weights[order]


def cells(vectors: np.ndarray) -> np.ndarray:
    """TABLES hashes of each vector, which near vectors often share: its longest random axis."""
    axes = (vectors @ _axes(vectors.shape[1])).reshape(len(vectors), TABLES, _AXES)
    return np.concatenate([axes, -axes], axis=2).round(6).argmax(axis=2) + 2 * _AXES * np.arange(
        TABLES
    )


@cache
def _axes(width: int) -> np.ndarray:
    return np.random.RandomState(0).standard_normal((width, TABLES * _AXES))


def originals(signatures: np.ndarray, phrases: np.ndarray) -> np.ndarray:
    """Whether each text is the longest among its near copies."""
    overlap = (signatures[:, None] == signatures).mean(axis=2)
    shared = overlap / (1 + overlap) * (phrases[:, None] + phrases)
    copies = (shared >= _COPIED * np.minimum(phrases[:, None], phrases)) & (
        overlap >= _LEAST_OVERLAP
    )
    order = (-phrases).argsort(kind="stable")
    labels = connected_components(copies, directed=False)[1]
    return np.isin(np.arange(len(order)), order[np.unique(labels[order], return_index=True)[1]])
