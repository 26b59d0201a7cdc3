"""Chooses a whole summary, and the runners-up that may replace a paraphrase in it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from clustersum.salience.features import Features
from clustersum.salience.merits import Salience
from clustersum.salience.shortlist import MOST_CONTENDERS, contenders, without_furniture
from clustersum.salience.topics import Topics, find_topics
from clustersum.selection.budget import UNLIMITED, Budget
from clustersum.selection.search import best_set, longest_run, topped_up, worth_of
from clustersum.steps.options import options_of, room_in
from clustersum.steps.resources import Resources
from clustersum.text.words import HAS_HAN

_TO_CLUSTER = 40
_RUNNERS_UP, _OF_A_TOPIC = 2, 6
_ALIKE = 0.65  # below this cosine of static vectors, two sentences are hardly ever paraphrases
_LEAST_SHARED = 0.02  # of the rarer words; a news article has five to ten times that


class Choice(NamedTuple):
    rows: list[int]  # best first
    taken: int  # how many of them the summary takes; the rest are runners-up
    clustered: bool = False  # whether clusters must decide that instead


def choose(
    features: Features, salience: Salience, allowed: np.ndarray, most: int, resources: Resources
) -> Choice:
    settings, budget = resources.settings, resources.budget
    first = int(allowed.argmax()) if settings.keep_first else None
    exact = isinstance(settings.sentences, int)
    allowed = without_furniture(allowed, salience, most if exact and not budget else 1)
    if first is not None:
        allowed[first] = True
    auto, room = settings.sentences == "auto", room_in(budget, features.document.texts, most)
    topics = find_topics(features, None if auto else room)
    chooser = _Chooser(features, salience, topics, resources.salience.choice)
    if auto:
        return chooser.one_for_each_topic(allowed, first)
    if not budget and most > 1 and _is_a_list(features):
        return Choice(allowed.nonzero()[0].tolist(), min(most, int(allowed.sum())), clustered=True)
    rows = contenders(features, salience, topics, allowed, room)
    if len(rows) <= MOST_CONTENDERS:
        return chooser.among(rows, most, first, budget)
    picks = chooser.stretch_by_stretch(rows, min(room, len(rows)), first)
    spare = sorted(set(rows.tolist()) - set(picks), key=lambda row: -salience.scores[row])
    order = [*picks, *spare] if budget else picks
    return Choice(order, min(most, len(order)))


@dataclass(frozen=True)
class _Chooser:
    features: Features
    salience: Salience
    topics: Topics
    weights: np.ndarray

    def among(self, rows: np.ndarray, most: int, first: int | None, budget: Budget) -> Choice:
        options = options_of(self.features, self.salience, self.topics, rows, budget)
        worth, pairs = options.weighed(self.weights)
        forced = [] if first is None else [int(rows.searchsorted(first))]
        picks = best_set(worth, pairs, options.costs, budget.limits, most, forced)
        run = longest_run(options.terms.opening, options.costs, budget.limits, most)
        if len(run) > 1 and (budget or len(run) == len(picks)) and set(forced) <= set(run):
            bonus = options.terms.opening_bonus(self.weights)
            if worth_of(run, worth, pairs) + bonus > worth_of(picks, worth, pairs):
                picks = run
        gains = (worth + pairs[picks].sum(axis=0)).round(6)
        others = [n for n in (-gains).argsort(kind="stable").tolist() if n not in picks]
        safe = options.safe_beside(picks)
        if budget:
            sound = safe & ~options.scraps
            picks = topped_up(picks, others, sound, options.costs, budget.limits)[:most]
        picks.sort(key=lambda place: (place not in forced, -gains[place]))
        in_doubt = len(picks) > 1 and _may_repeat(self.features, rows[picks])
        runners = [n for n in others if safe[n] and n not in picks][: _RUNNERS_UP * in_doubt]
        return Choice(rows[[*picks, *runners]].tolist(), len(picks))

    def stretch_by_stretch(self, rows: np.ndarray, count: int, first: int | None) -> list[int]:
        stretches, picks = np.array_split(rows, -(-len(rows) // MOST_CONTENDERS)), list[int]()
        for number, stretch in enumerate(stretches):
            due = round(count * (number + 1) / len(stretches)) - len(picks)
            found = self.among(stretch, due, None if number else first, UNLIMITED)
            picks += found.rows[: found.taken]
        return picks

    def one_for_each_topic(self, allowed: np.ndarray, first: int | None) -> Choice:
        """Topics that are passages are known by now. Those that alternate are left to clusters."""
        order = (-self.salience.scores.round(5)).argsort(kind="stable")
        order, labels = order[allowed[order]], self.topics.labels
        picks = [] if first is None else [first]
        if len(self.topics.certainty) == 1:
            rows = list(dict.fromkeys([*picks, *order[:_TO_CLUSTER].tolist()]))
            return Choice(rows, len(rows), clustered=True)
        for topic in (-np.bincount(labels, self.features.lengths)).argsort(kind="stable").tolist():
            own = order[labels[order] == topic]
            if len(own) and (first is None or labels[first] != topic):
                opening = np.sort(own[self.features.real[own]])[:1]
                picks += self.among(np.union1d(own[:_OF_A_TOPIC], opening), 1, None, UNLIMITED).rows
        return Choice(picks, len(picks))


def _is_a_list(features: Features) -> bool:
    """Whether its sentences share next to no words, so that only their meaning can group them."""
    counts = features.sentence_counts[features.rarity > 1]
    few_shared = (counts > 1).sum() <= _LEAST_SHARED * len(counts)
    return 5 < features.bag.size <= _TO_CLUSTER and few_shared


def _may_repeat(features: Features, rows: np.ndarray) -> bool:
    """Static vectors cannot tell a translation, so two scripts are always in doubt."""
    vectors = features.sketch[rows]
    scripts = {bool(HAS_HAN.search(features.document.texts[row])) for row in rows.tolist()}
    return len(scripts) > 1 or bool((np.triu(vectors @ vectors.T, 1) > _ALIKE).any())
