"""The limits on a summary's length, in words, characters and tokens."""

from collections.abc import Callable, Sequence

import numpy as np

from clustersum.settings import Settings
from clustersum.text.shortening import shorten
from clustersum.text.words import count_words

Measure = Callable[[str], int]


class Budget:
    def __init__(self, settings: Settings, count_tokens: Measure | None = None) -> None:
        # Each limit, its measure, and what the space before a sentence adds.
        given: list[tuple[int | None, Measure | None, int]] = [
            (settings.max_words, count_words, 0),
            (settings.max_chars, len, 1),
            (settings.token_budget, count_tokens, 0),
        ]
        self._set = [(limit, count, gap) for limit, count, gap in given if limit and count]
        self.limits = np.array([limit + gap for limit, _, gap in self._set])

    def __bool__(self) -> bool:
        return bool(self._set)

    def costs(self, texts: Sequence[str]) -> np.ndarray:
        """A row for each text, and a column for each of `limits`."""
        rows = [[count(text) + gap for _, count, gap in self._set] for text in texts]
        return np.array(rows).reshape(len(texts), len(self._set))

    def room(self, costs: np.ndarray) -> float:
        """How many sentences of their mean cost the tightest limit holds."""
        return float((self.limits / costs.mean(axis=0).clip(1)).min())

    def fits(self, text: str) -> bool:
        return all(count(text) <= limit for limit, count, _ in self._set)

    def beginning(self, speaker: str, text: str) -> tuple[str, str]:
        """As much of a sentence as fits, with its speaker if that leaves enough room."""
        speaker = speaker if self.fits(speaker * 3) else ""
        return speaker, shorten(text, lambda head: self.fits(speaker + head))


UNLIMITED = Budget(Settings())
