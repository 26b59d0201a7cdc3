"""Sentence vectors without a transformer: the token table, weighted by rarity and centred."""

from collections.abc import Sequence
from itertools import chain, islice

import numpy as np
from scipy.sparse import csr_array

from clustersum.encoding.table import TokenTable

_MOST_DIMENSIONS = 192  # more pick no better sentences, and halve the words that the cache holds
_CACHE_BYTES = 32_000_000
_WORDS_AT_ONCE, _ROWS_AT_ONCE, _NEW_AT_ONCE = 30_000, 500, 2000


class StaticEncoder:
    """Tokenizes each distinct word once per process, as the tokenizer is the main cost."""

    def __init__(self, table: TokenTable) -> None:
        self._table = table
        self._width = min(_MOST_DIMENSIONS, len(table.centre))
        self._known: dict[str, bytes] = {}

    def encode(self, counts: csr_array, words: Sequence[str]) -> np.ndarray:
        """One vector for each row of `counts`, whose columns are `words`."""
        if len(words) <= _WORDS_AT_ONCE:
            return counts @ self._word_vectors(words)
        # By rows, as a row's sum must not depend on how the columns were cut.
        vectors = []
        for start in range(0, counts.shape[0], _ROWS_AT_ONCE):
            rows = counts[start : start + _ROWS_AT_ONCE]
            used, columns = np.unique(rows.indices, return_inverse=True)
            rows = csr_array((rows.data, columns, rows.indptr), (rows.shape[0], len(used)))
            vectors.append(rows @ self._word_vectors([words[n] for n in used.tolist()]))
        return np.concatenate(vectors)

    def _word_vectors(self, words: Sequence[str]) -> np.ndarray:
        if len(self._known) * self._width * 2 > _CACHE_BYTES:
            # Common words came early, so the first half is the one to keep.
            self._known = dict(islice(self._known.items(), len(self._known) // 2))
        known = self._known
        new = [word for word in words if word not in known]
        for start in range(0, len(new), _NEW_AT_ONCE):
            block = new[start : start + _NEW_AT_ONCE]
            known.update(
                zip(
                    block,
                    map(np.ndarray.tobytes, self._compute(block).astype(np.float16)),
                    strict=True,
                )
            )
        packed = np.frombuffer(b"".join(map(known.__getitem__, words)), np.float16)
        return packed.astype(np.float32).reshape(len(words), self._width)

    def _compute(self, words: list[str]) -> np.ndarray:
        table = self._table
        encodings = table.tokenizer.encode_batch_fast(words, add_special_tokens=False)
        tokens = [encoding.ids[:16] or [0] for encoding in encodings]
        ids = np.fromiter(chain.from_iterable(tokens), np.intp)
        starts = np.cumsum([0, *map(len, tokens)])
        weights = csr_array((table.weights[ids], np.arange(len(ids)), starts))
        return weights @ (table.lookup(ids, self._width) - table.centre[: self._width])
