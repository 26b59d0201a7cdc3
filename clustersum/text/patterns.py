"""Tests many sentences against a pattern at once."""

import re
from collections.abc import Callable, Sequence
from itertools import repeat

import numpy as np

ARROW_FROM = 200  # sentences; fewer repay neither loading Arrow nor its compiling of a pattern


def flags(test: Callable[[str], object], texts: Sequence[str]) -> np.ndarray:
    return np.fromiter(map(bool, map(test, texts)), bool, len(texts))


def counts(part: str, texts: Sequence[str]) -> np.ndarray:
    return np.fromiter(map(str.count, texts, repeat(part)), int, len(texts))


class Cue:
    """A pattern that both Python and Arrow's RE2 read alike. RE2 searches ten times as fast."""

    def __init__(self, pattern: str) -> None:
        self.search, self._pattern = re.compile(pattern, re.ASCII).search, pattern

    def found_in(self, texts: Sequence[str]) -> np.ndarray:
        if len(texts) < ARROW_FROM:
            return flags(self.search, texts)
        import pyarrow as pa
        import pyarrow.compute as pc

        found = pc.match_substring_regex(pa.array(texts, pa.string()), self._pattern)
        return found.to_numpy(zero_copy_only=False)
