"""What one document's summary is chosen from. Choosing and fitting both start here."""

from dataclasses import dataclass

import numpy as np

from clustersum.salience.features import Features
from clustersum.salience.merits import Salience
from clustersum.salience.terms import Terms, terms_of
from clustersum.salience.topics import Topics
from clustersum.selection.budget import Budget
from clustersum.text.flaws import FLAWS
from clustersum.text.words import count_words

_SAMPLE = 50
_SCRAPPY = [FLAWS.index(flaw) for flaw in ("stray_quote", "question", "fragment")]


@dataclass(frozen=True)
class Options:
    rows: np.ndarray
    texts: list[str]  # as they would be read: with the speaker, and shortened if need be
    costs: np.ndarray
    terms: Terms
    furniture: np.ndarray
    scraps: np.ndarray

    def weighed(self, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each one's worth alone, and what each pair adds. Furniture comes last in any case."""
        worth, pairs = self.terms.weighed(weights)
        if self.furniture.any():
            worth = worth - self.furniture * 2 * (np.abs(worth).max() + np.abs(pairs).sum())
        return worth, pairs

    def safe_beside(self, picks: list[int]) -> np.ndarray:
        return ~self.furniture & ~self.terms.unmet("splice", picks)


def options_of(
    features: Features, salience: Salience, topics: Topics, rows: np.ndarray, budget: Budget
) -> Options:
    document = features.document
    texts, beginnings = [document.read(row) for row in rows.tolist()], {}
    costs = budget.costs(texts)
    room = budget.room(costs) if budget else None
    for place in np.flatnonzero((costs > budget.limits).any(axis=1)).tolist():
        row = int(rows[place])
        speaker, text = budget.beginning(document.speakers[row], document.texts[row])
        beginnings[row], texts[place] = (text, count_words(speaker + text)), speaker + text
        # A cut sentence stands alone: nothing can follow its open end.
        costs[place] = budget.limits if text else 2 * budget.limits
    terms = terms_of(features, salience, topics, rows, beginnings, room)
    scraps = features.flaws[rows][:, _SCRAPPY].any(axis=1)
    if 2 * scraps.sum() >= len(rows):  # talk is made of questions and fragments
        scraps = features.lengths[rows] < np.median(features.lengths) + 0.5
    return Options(rows, texts, costs, terms, salience.furniture[rows], scraps)


def room_in(budget: Budget, texts: list[str], most: int) -> int:
    """About how many of these sentences a summary holds."""
    if not budget:
        return most
    return int(min(most, budget.room(budget.costs(texts[:: 1 + len(texts) // _SAMPLE])) + 1))
