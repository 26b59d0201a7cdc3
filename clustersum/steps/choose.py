"""Chooses a whole summary, and the runners-up that may replace a paraphrase in it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from clustersum.salience.features import Features
from clustersum.salience.merits import Salience
from clustersum.salience.shortlist import MOST_CONTENDERS, contenders, without_furniture
from clustersum.salience.terms import TIES
from clustersum.salience.topics import Topics, find_topics
from clustersum.selection.budget import UNLIMITED, Budget
from clustersum.selection.search import best_set, longest_run, topped_up, worth_of
from clustersum.steps.options import Options, options_of, room_in
from clustersum.steps.resources import Resources
from clustersum.text.patterns import flags
from clustersum.text.words import HAS_HAN

_TO_CLUSTER = 40
_RUNNERS_UP, _OF_A_TOPIC = 2, 6
# Two sentences are hardly ever paraphrases where the cosine of their static vectors, plus this
# share of what they have in common beyond their document's subject, is below _ALIKE.
_OVERLAP, _ALIKE = 0.4, 0.86
_REPEAT, _LIKENESS = TIES.index("repeat"), TIES.index("likeness")
_LEAST_SHARED = 0.02  # of the rarer words; a news article has five to ten times that


class Choice(NamedTuple):
    rows: list[int]  # best first
    taken: int  # how many of them the summary takes; the rest are runners-up
    clustered: bool = False  # whether clusters must decide that instead
    distinct: Sequence[int] = ()  # rows that are surely like no other, and need no vector


def choose(
    features: Features,
    salience: Salience,
    eligible: np.ndarray,
    mosts: list[int],
    resources: Resources,
) -> list[Choice]:
    """For each document."""
    settings, budget, texts = resources.settings, resources.budget, features.bag.texts
    exact, auto = isinstance(settings.sentences, int) and not budget, settings.sentences == "auto"
    allowed = without_furniture(features, salience, eligible, np.array(mosts) if exact else 1)
    forced = eligible & (texts.before(eligible) == 0) & settings.keep_first
    allowed |= forced
    rooms = [
        room_in(budget, d.texts, most) for d, most in zip(features.documents, mosts, strict=True)
    ]
    topics = find_topics(features, None if auto else rooms)
    offered = contenders(features, salience, topics, allowed, rooms)
    firsts = [[row] for row in texts.place[forced].tolist()] or [[]] * len(mosts)
    choices, usual, lists = {}, {}, _are_lists(features).tolist()
    for n, (rows, most) in enumerate(zip(offered, mosts, strict=True)):
        own = allowed[texts.of(n)]
        if lists[n] and most > 1 and not (auto or budget):
            choices[n] = Choice(
                own.nonzero()[0].tolist(), min(most, int(own.sum())), clustered=True
            )
        elif auto or len(rows) > MOST_CONTENDERS:
            alone = _Alone(features.only(n), salience.only(features, n), topics[n], resources)
            choices[n] = (
                alone.one_for_each_topic(own, firsts[n])
                if auto
                else alone.stretch_by_stretch(rows, rooms[n], most, firsts[n])
            )
        else:
            usual[n] = rows
    weights = resources.salience.choice
    for n, options in zip(
        usual, options_of(features, salience, topics, usual, budget), strict=True
    ):
        picks, others = _best(options, weights, mosts[n], firsts[n], budget)
        choices[n] = _with_runners_up(features, texts.starts[n], options, picks, others)
    return [choices[n] for n in range(len(mosts))]


def _best(
    options: Options, weights: np.ndarray, most: int, first: list[int], budget: Budget
) -> tuple[list[int], list[int]]:
    """The places of the picks and of the others, the best first."""
    worth, pairs = options.weighed(weights)
    forced = [int(options.rows.searchsorted(row)) for row in first]
    picks = best_set(worth, pairs, options.costs, budget.limits, most, forced)
    run = longest_run(options.terms.opening, options.costs, budget.limits, most)
    if (
        run != picks
        and len(run) > 1
        and (budget or len(run) == len(picks))
        and set(forced) <= set(run)
    ):
        bonus = options.terms.opening_bonus(weights)
        if worth_of(run, worth, pairs) + bonus > worth_of(picks, worth, pairs):
            picks = run
    order = (-(worth + pairs[picks].sum(axis=0)).round(6)).argsort(kind="stable").tolist()
    if budget:
        sound = options.safe_beside(picks) & ~options.scraps()
        others = [place for place in order if place not in picks]
        picks = topped_up(picks, others, sound, options.costs, budget.limits)[:most]
    ranked = [place for place in dict.fromkeys([*forced, *order]) if place in picks]
    return ranked, [place for place in order if place not in picks]


@dataclass(frozen=True)
class _Alone:
    """One document that takes several searches."""

    features: Features
    salience: Salience
    topics: Topics
    resources: Resources

    def stretch_by_stretch(
        self, rows: np.ndarray, room: int, most: int, first: list[int]
    ) -> Choice:
        stretches, picks = np.array_split(rows, -(-len(rows) // MOST_CONTENDERS)), list[int]()
        for number, stretch in enumerate(stretches):
            due = round(min(room, len(rows)) * (number + 1) / len(stretches)) - len(picks)
            picks += self._among(stretch, due, [] if number else first)
        if self.resources.budget:
            spare = set(rows.tolist()) - set(picks)
            picks += sorted(spare, key=lambda row: (-round(self.salience.scores[row], 5), row))
        return Choice(picks, min(most, len(picks)))

    def one_for_each_topic(self, allowed: np.ndarray, first: list[int]) -> Choice:
        """Topics that are passages are known by now. Those that alternate are left to clusters."""
        order = (-self.salience.scores.round(5)).argsort(kind="stable")
        order, labels, picks = order[allowed[order]], self.topics.labels, list(first)
        if len(self.topics.certainty) == 1:
            rows = list(dict.fromkeys([*picks, *order[:_TO_CLUSTER].tolist()]))
            return Choice(rows, len(rows), clustered=True)
        for topic in (-np.bincount(labels, self.features.lengths)).argsort(kind="stable").tolist():
            own = order[labels[order] == topic]
            if len(own) and topic not in labels[first]:
                opening = np.sort(own[self.features.real[own]])[:1]
                picks += self._among(np.union1d(own[:_OF_A_TOPIC], opening), 1, [])
        return Choice(picks, len(picks))

    def _among(self, rows: np.ndarray, count: int, first: list[int]) -> list[int]:
        [options] = options_of(self.features, self.salience, [self.topics], {0: rows}, UNLIMITED)
        picks, _ = _best(options, self.resources.salience.choice, count, first, UNLIMITED)
        return rows[picks].tolist()


def _are_lists(features: Features) -> np.ndarray:
    """Whether its sentences share next to no words, so that only their meaning can group them."""
    words, sizes, rare = features.bag.own_words, features.bag.texts.sizes, features.rarity > 1
    few_shared = words.sum(rare & (features.sentence_counts > 1)) <= _LEAST_SHARED * words.sum(rare)
    return few_shared & (sizes > 5) & (sizes <= _TO_CLUSTER)


def _with_runners_up(
    features: Features, start: int, options: Options, picks: list[int], others: list[int]
) -> Choice:
    """Only where two picks may say the same. Static vectors cannot tell a translation."""
    vectors, ties = features.sketch[options.rows + start], options.terms.ties
    overlap = np.sqrt(np.maximum(ties[_REPEAT], ties[_LIKENESS]))
    alike = vectors @ vectors.T + _OVERLAP * (overlap + overlap.T) > _ALIKE
    han = flags(HAS_HAN.search, options.texts)
    alike |= han[:, None] != han
    alike.flat[:: len(han) + 1] = False
    if not alike[picks][:, picks].any():
        return Choice(options.rows[picks].tolist(), len(picks))
    safe = options.safe_beside(picks)
    listed = [*picks, *[place for place in others if safe[place]][:_RUNNERS_UP]]
    distinct = options.rows[listed][~alike[listed][:, listed].any(axis=1)]
    return Choice(options.rows[listed].tolist(), len(picks), distinct=distinct.tolist())
