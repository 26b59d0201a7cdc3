"""Chooses the few sentences worth embedding: salient, unlike each other, from every topic."""

import math
from dataclasses import dataclass

import numpy as np

from clustersum.salience.features import Features
from clustersum.salience.model import PENALTIES, Salience
from clustersum.salience.topics import Topics, later_openings
from clustersum.text.flaws import FLAWS

_REPETITION = 1.2  # the cost of saying only what has been said
_FILLING = 0.5
_LIKENESS = 0.1  # the cost of pointing the same way as a listed sentence
_NEW_TOPIC = 3.0  # the worth of opening a topic, unless it is a very small part of the document
_SCRAP = -0.4  # a sentence that scores lower is not worth adding just to fill a budget
_SCRAPPY = [FLAWS.index(flaw) for flaw in ("stray_quote", "question", "fragment")]
_OPENING = 0.8  # the lead of a later story counts much like the first one
_RUNNERS_UP = 1 / 3  # for each place in the summary
# This far behind every pick, a sentence wins a cluster only if two picks say much the same.
_OUT_OF_REACH = 0.3
_MOST_ROUNDS = 50  # a long list takes several sentences in a round, to stay linear


@dataclass
class Shortlist:
    priorities: dict[int, float]  # a sentence's score, given those listed before it
    count: int  # how many the summary takes


def list_best(
    features: Features,
    salience: Salience,
    topics: Topics,
    allowed: np.ndarray,
    count: int,
    budget: float,
    first: int | None,
    to_budget: bool,
    least: int,
) -> Shortlist:
    """List a whole summary, then runners-up for the clustering to consider."""
    lengths = features.lengths
    expected = int(min(count, budget / max(1, lengths.sum() / len(lengths)) + 1))
    # Scores are per word. A long sentence earns them on more of the budget, and wastes less.
    ranking = _Ranking(
        features, salience, topics, expected, _FILLING * (lengths / budget).clip(0, 1)
    )
    step = 1 + expected // _MOST_ROUNDS
    room = budget
    worthwhile = (salience.scores > _SCRAP) & ~features.flaws[:, _SCRAPPY].any(axis=1)
    if first is not None:
        ranking.add([first], ranking.gains())
        room -= lengths[first]
    while len(ranking.listed) < count:
        fits = allowed & (lengths <= room) if room < np.inf else allowed
        if to_budget and room <= budget / 2:
            fits = fits & worthwhile
        rows, gains = ranking.best(fits, min(step, count - len(ranking.listed)))
        rows = rows[lengths[rows].cumsum() <= room]
        if not len(rows):
            break
        ranking.add(rows.tolist(), gains)
        room -= lengths[rows].sum()

    taken = len(ranking.listed)
    # One cluster gives the best sentence whatever the vectors say, so it needs no runner-up.
    wanted = max(taken + math.ceil(taken * _RUNNERS_UP) * (taken > 1), least)
    reach = np.inf if least else _OUT_OF_REACH + ranking.closest
    floor = min(ranking.listed.values()) - reach
    runners = allowed & (lengths <= budget) & ~salience.furniture
    if to_budget:
        runners &= worthwhile
    while len(ranking.listed) < wanted:
        rows, gains = ranking.best(runners, min(step, wanted - len(ranking.listed)))
        rows = rows[gains[rows] > floor]
        if not len(rows):
            break
        ranking.add(rows.tolist(), gains)
    return Shortlist(ranking.listed, taken)


class _Ranking:
    def __init__(
        self,
        features: Features,
        salience: Salience,
        topics: Topics,
        count: int,
        bonus: np.ndarray,
    ) -> None:
        self.listed: dict[int, float] = {}
        self.closest = 0.0  # the likeness of the two most alike among them
        self._bag = bag = features.bag
        self._scores = salience.scores + bonus + _OPENING * later_openings(features, topics)
        self._free = np.ones(bag.size, bool)
        values = salience.word_values[bag.columns]
        self._shares = values * (_REPETITION / (bag.by_sentence(values) + 1e-9))[bag.rows]
        self._said = np.zeros(len(bag.words))
        self._leans = features.flaws[:, FLAWS.index("leans")]
        self._directions = features.directions
        self._likeness = np.zeros(bag.size, np.float32)
        self._topics = topics.labels
        share = np.bincount(topics.labels, features.lengths) / max(1, features.lengths.sum())
        self._unopened = _NEW_TOPIC * topics.certainty * np.minimum(1, 2 * share * count)

    def gains(self) -> np.ndarray:
        gains = self._scores + self._unopened[self._topics]
        if self.listed:
            gains -= self._bag.by_sentence(self._shares * self._said[self._bag.columns])
            gains -= _LIKENESS * self._likeness
        return gains.round(5)  # so that position, not rounding, breaks a tie

    def best(self, among: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        gains = self.gains()
        rows = (among & self._free).nonzero()[0]
        return rows[(-gains[rows]).argsort(kind="stable")[:count]], gains

    def add(self, rows: list[int], gains: np.ndarray) -> None:
        bag = self._bag
        for row in rows:
            self.listed[row] = float(gains[row])
            self.closest = max(self.closest, float(self._likeness[row]))
            self._free[row] = False
            self._said[bag.columns[bag.starts[row] : bag.starts[row + 1]]] = 1
            self._unopened[self._topics[row]] = 0
            if row + 1 < bag.size and self._leans[row + 1]:  # what it leans on is now there
                self._scores[row + 1] += PENALTIES["leans"]
        alike = self._directions @ self._directions[rows[:100]].T
        np.maximum(self._likeness, alike.max(axis=1), out=self._likeness)
