"""What one document's summary is chosen from. Choosing and fitting both start here."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from clustersum.salience.features import Features
from clustersum.salience.merits import Salience
from clustersum.salience.terms import Offer, Terms, terms_of
from clustersum.salience.topics import Topics
from clustersum.segments import batches
from clustersum.selection.budget import Budget
from clustersum.text.document import Document
from clustersum.text.flaws import FLAWS
from clustersum.text.words import count_words

_SAMPLE, _MOST_PAIRS = 50, 50_000
_SCRAPPY = [FLAWS.index(flaw) for flaw in ("stray_quote", "question", "fragment")]


@dataclass(frozen=True)
class Options:
    rows: np.ndarray
    texts: list[str]  # as they would be read: with the speaker, and shortened if need be
    costs: np.ndarray
    terms: Terms
    furniture: np.ndarray
    flaws: np.ndarray  # of the whole document, as are the lengths
    lengths: np.ndarray

    def weighed(self, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each one's worth alone, and what each pair adds. Furniture comes last in any case."""
        worth, pairs = self.terms.weighed(weights)
        if self.furniture.any():
            worth = worth - self.furniture * 2 * (np.abs(worth).max() + np.abs(pairs).sum())
        return worth, pairs

    def safe_beside(self, picks: list[int]) -> np.ndarray:
        return ~self.furniture & ~self.terms.unmet("splice", picks)

    def scraps(self) -> np.ndarray:
        flawed = self.flaws[self.rows][:, _SCRAPPY].any(axis=1)
        if 2 * flawed.sum() >= len(self.rows):  # talk is made of questions and fragments
            return self.lengths[self.rows] < np.median(self.lengths) + 0.5
        return flawed


def options_of(
    features: Features,
    salience: Salience,
    topics: Sequence[Topics],
    offered: Mapping[int, np.ndarray],
    budget: Budget,
) -> Iterator[Options]:
    """`offered` has ascending rows for any of the documents."""
    for numbers in batches(offered, lambda number: len(offered[number]) ** 2, _MOST_PAIRS):
        offers, read = [], []
        for number in numbers:
            rows = offered[number]
            texts, costs, beginnings, room = _as_read(features.documents[number], rows, budget)
            offers.append(Offer(number, rows, topics[number], beginnings, room))
            read.append((rows, texts, costs))
        for number, own, terms in zip(
            numbers, read, terms_of(features, salience, offers), strict=True
        ):
            part = features.bag.texts.of(number)
            furniture = salience.furniture[part][offered[number]]
            yield Options(*own, terms, furniture, features.flaws[part], features.lengths[part])


def _as_read(
    document: Document, rows: np.ndarray, budget: Budget
) -> tuple[list[str], np.ndarray, dict[int, tuple[str, int]], float | None]:
    """Their texts and costs, the beginnings of those that exceed the budget, and its room."""
    texts, beginnings = list(map(document.read, rows.tolist())), {}
    if not budget:
        return texts, np.zeros((len(rows), 0)), {}, None
    costs = budget.costs(texts)
    room = budget.room(costs)
    for place in np.flatnonzero((costs > budget.limits).any(axis=1)).tolist():
        row = int(rows[place])
        speaker, text = budget.beginning(document.speakers[row], document.texts[row])
        beginnings[row], texts[place] = (text, count_words(speaker + text)), speaker + text
        # A cut sentence stands alone: nothing can follow its open end.
        costs[place] = budget.limits if text else 2 * budget.limits
    return texts, costs, beginnings, room


def room_in(budget: Budget, texts: list[str], most: int) -> int:
    """About how many of these sentences a summary holds."""
    if not budget:
        return most
    return int(min(most, budget.room(budget.costs(texts[:: 1 + len(texts) // _SAMPLE])) + 1))
