"""Which words stand in which sentences."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import count, pairwise

import numpy as np
from scipy.sparse import csr_array

from clustersum.memo import Memo
from clustersum.segments import Segments
from clustersum.text.patterns import ARROW_FROM
from clustersum.text.words import spaced_terms, terms

_BITS = 28  # for a word's place, so that two numbers sort as one
_MASK = (1 << _BITS) - 1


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
    """A sparse table of counts, of one text or several. Its entries run by sentence.

    Each text has its own words, numbered as they appear. `spelled` leads to `vocabulary`.
    """

    def __init__(self, normalized: Sequence[str], sizes: Sequence[int] | None = None) -> None:
        """`sizes` are the texts' numbers of sentences."""
        self.size, self.texts = len(normalized), Segments(sizes or [len(normalized)])
        written, forms, self._lengths = _cut(normalized)
        rows, singulars = np.arange(self.size).repeat(self._lengths), _numbering()
        spelled = np.array([singulars[_SINGULARS[word]] for word in written])[forms]
        self.vocabulary = dict(singulars)

        # One sort brings together the places of each text's word, the first one first.
        owners, places = self.texts.owner[rows], np.arange(len(rows))
        keys = np.sort((owners * len(singulars) + spelled) << _BITS | places)
        places, fresh = keys & _MASK, np.diff(keys >> _BITS, prepend=-1) != 0
        is_first = np.zeros(len(rows), bool)
        is_first[places[fresh]] = True
        self.running = np.empty(len(rows), np.intp)
        self.running[places] = (is_first.cumsum() - 1)[places[fresh]][fresh.cumsum() - 1]
        self.spelled, self.own_words = spelled[is_first], Segments(np.bincount(owners[is_first]))

        cells, self.counts = np.unique(rows << _BITS | self.running, return_counts=True)
        self.rows, self.columns = cells >> _BITS, cells & _MASK
        self.starts = self.rows.searchsorted(np.arange(self.size + 1))

    def only(self, text: int) -> "Bag":
        """As if that text had been alone, but for its vocabulary."""
        own, rows, words = Bag.__new__(Bag), self.texts.of(text), self.own_words.of(text)
        entries, ends = self.entries_of(text), self.ends
        own.size, own._lengths = rows.stop - rows.start, self._lengths[rows]
        own.texts, own.own_words = Segments([own.size]), Segments([words.stop - words.start])
        own.vocabulary, own.spellings = self.vocabulary, self.spellings
        own.spelled, own.counts = self.spelled[words], self.counts[entries]
        own.running = self.running[ends[rows.start] : ends[rows.stop]] - words.start
        own.rows, own.columns = self.rows[entries] - rows.start, self.columns[entries] - words.start
        own.starts = self.starts[rows.start : rows.stop + 1] - entries.start
        return own

    def entries_of(self, text: int) -> slice:
        rows = self.texts.of(text)
        return slice(self.starts[rows.start], self.starts[rows.stop])

    @cached_property
    def spellings(self) -> list[str]:
        return list(self.vocabulary)

    @cached_property
    def words(self) -> list[str]:
        return list(map(self.spellings.__getitem__, self.spelled.tolist()))

    @cached_property
    def numbers(self) -> dict[str, int]:
        """Of one text's words."""
        return {word: number for number, word in enumerate(self.words)}

    @cached_property
    def sentences(self) -> list[list[str]]:
        running = list(map(self.words.__getitem__, self.running.tolist()))
        return [running[start:end] for start, end in pairwise(self.ends)]

    @cached_property
    def ends(self) -> list[int]:
        """Where each sentence starts in `running`, and where the last one ends."""
        return [0, *self._lengths.cumsum().tolist()]

    def having(self, words: Iterable[str]) -> np.ndarray:
        """Whether each sentence has any of these words."""
        wanted = np.zeros(len(self.vocabulary), bool)
        wanted[[self.vocabulary[word] for word in words if word in self.vocabulary]] = True
        return self.by_sentence(wanted[self.spelled][self.columns]) > 0

    def matrix(self, values: np.ndarray) -> csr_array:
        """Sentences by `spellings`."""
        cells = values.astype(np.float32), self.spelled[self.columns], self.starts
        return csr_array(cells, shape=(self.size, len(self.vocabulary)))

    def by_sentence(self, values: np.ndarray) -> np.ndarray:
        """Sum within each sentence; the last axis runs over the entries."""
        return np.add.reduceat(values, self.starts[:-1], axis=-1)

    def by_word(self, values: np.ndarray | None = None) -> np.ndarray:
        return np.bincount(self.columns, values, len(self.spelled))

    def entries_by_word(self) -> np.ndarray:
        """The entries again, ordered by word and then by sentence."""
        return np.sort(self.columns << _BITS | np.arange(len(self.columns))) & _MASK


def _numbering() -> dict[str, int]:
    return defaultdict(count().__next__)


def _cut(normalized: Sequence[str]) -> tuple[list[str], np.ndarray, np.ndarray]:
    """The distinct terms, the number of each running one, and how many each sentence has."""
    spaced = list(map(spaced_terms, normalized))
    if len(spaced) < ARROW_FROM:
        sentences, numbers = [own.split() or [b""] for own in spaced], _numbering()
        forms = np.array([numbers[term.decode()] for own in sentences for term in own])
        return list(numbers), forms, np.array(list(map(len, sentences)))
    import pyarrow as pa
    import pyarrow.compute as pc

    lists = pc.ascii_split_whitespace(pc.ascii_trim_whitespace(pa.array(spaced, pa.string())))
    coded = lists.flatten().dictionary_encode()
    return coded.dictionary.to_pylist(), coded.indices.to_numpy(), lists.value_lengths().to_numpy()
