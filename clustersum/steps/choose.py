"""Chooses a whole summary, and the runners-up that may replace a paraphrase in it."""

from typing import NamedTuple

import numpy as np

from clustersum.salience.features import Features
from clustersum.salience.merits import Salience
from clustersum.salience.shortlist import contenders
from clustersum.salience.topics import Topics, find_topics
from clustersum.selection.budget import UNLIMITED, Budget
from clustersum.selection.search import best_set
from clustersum.steps.options import options_of, room_in
from clustersum.steps.resources import Resources
from clustersum.text.flaws import FLAWS
from clustersum.text.words import HAS_HAN

_MOST_CONTENDERS = 400  # more are searched stretch by stretch, so that time stays linear
_TO_CLUSTER = 40
_RUNNERS_UP = 2
_ALIKE = 0.55  # below this cosine of static vectors, two sentences are hardly ever paraphrases
_SCRAPPY = [FLAWS.index(flaw) for flaw in ("stray_quote", "question", "fragment")]
_LEAST_SHARED = 0.02  # of the rarer words; a news article has five to ten times that
_WELL_USED = 0.75  # of a budget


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
    if (allowed & ~salience.furniture).sum() >= (most if exact and not budget else 1):
        allowed = allowed & ~salience.furniture  # only an exact number is worth a byline
    if first is not None:
        allowed[first] = True
    auto = settings.sentences == "auto"
    room = room_in(budget, features.document.texts, most)
    topics = find_topics(features, None if auto else room)
    if auto:
        return _one_for_each_topic(features, salience, topics, allowed, first, most, resources)
    if not budget and most > 1 and _is_a_list(features):
        return Choice(allowed.nonzero()[0].tolist(), min(most, int(allowed.sum())), clustered=True)
    rows = contenders(features, salience, topics, allowed, room)
    stretches = np.array_split(rows, -(-len(rows) // _MOST_CONTENDERS))
    if len(stretches) == 1:
        return _among(features, salience, topics, rows, most, first, budget, resources)
    picks: list[int] = []
    for number, stretch in enumerate(stretches):
        due = min(
            len(stretch), round(min(room, len(rows)) * (number + 1) / len(stretches)) - len(picks)
        )
        found = _among(
            features,
            salience,
            topics,
            stretch,
            due,
            None if number else first,
            UNLIMITED,
            resources,
        )
        picks += found.rows[: found.taken]
    spare = sorted(set(rows.tolist()) - set(picks), key=lambda row: -salience.scores[row])
    order = [*picks, *spare] if budget else picks
    return Choice(order, min(most, len(order)))


def _among(
    features: Features,
    salience: Salience,
    topics: Topics,
    rows: np.ndarray,
    most: int,
    first: int | None,
    budget: Budget,
    resources: Resources,
) -> Choice:
    options = options_of(features, salience, topics, rows, budget)
    worth, pairs = options.terms.weighed(resources.salience.choice)
    if salience.furniture[rows].any():
        worth = worth - salience.furniture[rows] * 2 * (np.abs(worth).max() + np.abs(pairs).sum())
    forced = None if first is None else int(rows.searchsorted(first))
    picks = best_set(worth, pairs, options.costs, budget.limits, most, forced)
    gains = worth + pairs[picks].sum(axis=0)
    others = [
        place for place in (-gains.round(6)).argsort(kind="stable").tolist() if place not in picks
    ]
    if budget:
        # The model weighs a sentence against others, but a generous budget is there to be used.
        sound = ~features.flaws[rows][:, _SCRAPPY].any(axis=1)
        generous = bool((options.costs.sum(axis=0) <= budget.limits).all())
        for place in [place for place in others if sound[place] or generous]:
            spent = options.costs[picks].sum(axis=0)
            wanting = generous or (spent < _WELL_USED * budget.limits).all()
            if (
                len(picks) < most
                and wanting
                and (spent + options.costs[place] <= budget.limits).all()
            ):
                picks.append(place)
                others.remove(place)
    picks.sort(key=lambda place: (place != forced, -round(gains[place], 6)))
    chosen = rows[picks]
    runners = [row for row in rows[others].tolist() if not salience.furniture[row]]
    in_doubt = len(picks) > 1 and _may_repeat(features, chosen)
    return Choice([*chosen.tolist(), *runners[: _RUNNERS_UP * in_doubt]], len(picks))


def _is_a_list(features: Features) -> bool:
    """Whether its sentences share next to no words, so that only their meaning can group them."""
    counts = features.sentence_counts[features.rarity > 1]
    return 5 < features.bag.size <= _TO_CLUSTER and (counts > 1).sum() <= _LEAST_SHARED * len(
        counts
    )


def _may_repeat(features: Features, rows: np.ndarray) -> bool:
    """Static vectors cannot tell a translation, so two scripts are always in doubt."""
    vectors = features.sketch[rows]
    scripts = {bool(HAS_HAN.search(features.document.texts[row])) for row in rows.tolist()}
    return len(scripts) > 1 or bool((np.triu(vectors @ vectors.T, 1) > _ALIKE).any())


def _one_for_each_topic(
    features: Features,
    salience: Salience,
    topics: Topics,
    allowed: np.ndarray,
    first: int | None,
    most: int,
    resources: Resources,
) -> Choice:
    """Topics that are passages are known by now. Those that alternate are left to clusters."""
    order = (-salience.scores.round(5)).argsort(kind="stable")
    order = order[allowed[order]]
    kept = [] if first is None else [first]
    if len(topics.certainty) == 1:
        rows = list(dict.fromkeys([*kept, *order[:_TO_CLUSTER].tolist()]))
        return Choice(rows, min(most, len(rows)), clustered=True)
    picks = list(kept)
    for topic in (-np.bincount(topics.labels, features.lengths)).argsort(kind="stable").tolist():
        own = np.sort(order[topics.labels[order] == topic])
        if len(own) and not (kept and topics.labels[first] == topic):
            best = np.union1d(
                order[topics.labels[order] == topic][: _RUNNERS_UP * 3], own[features.real[own]][:1]
            )
            picks += _among(features, salience, topics, best, 1, None, UNLIMITED, resources).rows[
                :1
            ]
    return Choice(picks, len(picks))
