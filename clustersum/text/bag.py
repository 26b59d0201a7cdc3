"""Which words stand in which sentences."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
from scipy.sparse import csr_array

from clustersum.memo import Memo
from clustersum.text.words import terms


def _singular(word: str) -> str:
    if len(word) < 4 or word[-1] != "s" or word[-2] in "siu" or word in _NOT_PLURAL:
        return word
    return word[:-3] + "y" if word.endswith("ies") and len(word) > 4 else word[:-1]


_NOT_PLURAL = frozenset({"news", "does", "series", "species", "always", "perhaps", "whereas"})
_SINGULARS = Memo(_singular)


def stems(normalized: str) -> list[str]:
    words = terms(normalized)
    has_plural = "s" in normalized or "S" in normalized  # most Chinese needs no look-up
    return list(map(_SINGULARS.__getitem__, words)) if has_plural else words


class Bag:
    """A sparse table of counts. Entries run by sentence; words are numbered as they appear."""

    def __init__(self, normalized: Sequence[str]) -> None:
        self.sentences = [stems(sentence) or [""] for sentence in normalized]
        running = list(chain.from_iterable(self.sentences))
        self.words = list(dict.fromkeys(running))
        self.numbers = dict(zip(self.words, range(len(self.words)), strict=True))
        self.size = len(normalized)
        self.running = np.fromiter(map(self.numbers.__getitem__, running), np.int64, len(running))
        rows = np.arange(self.size).repeat(list(map(len, self.sentences)))
        cells, self.counts = np.unique(rows * len(self.words) + self.running, return_counts=True)
        self.rows, self.columns = np.divmod(cells, len(self.words))
        self.starts = self.rows.searchsorted(np.arange(self.size + 1))

    def matrix(self, values: np.ndarray) -> csr_array:
        shape = (self.size, len(self.words))
        return csr_array((values.astype(np.float32), self.columns, self.starts), shape=shape)

    def by_sentence(self, values: np.ndarray) -> np.ndarray:
        """Sum within each sentence; the last axis runs over the entries."""
        return np.add.reduceat(values, self.starts[:-1], axis=-1)

    def by_word(self, values: np.ndarray | None = None) -> np.ndarray:
        return np.bincount(self.columns, values, len(self.words))
