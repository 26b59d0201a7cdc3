"""A wide shortlist, for a choice that only vectors can make: a group's, or one for a query."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from clustersum.salience.agreement import news_of
from clustersum.salience.features import Features
from clustersum.salience.merits import Salience
from clustersum.salience.query import Query, steering
from clustersum.salience.shortlist import MOST_CONTENDERS, contenders, without_furniture
from clustersum.salience.topics import Topics, find_topics, one_topic
from clustersum.steps.candidates import Ranked
from clustersum.steps.options import options_of, room_in
from clustersum.steps.resources import Resources
from clustersum.text.words import normalize

_SPARE = 3
_NAMING = 3  # sentences, as the budget may cut the name from one
_FOREIGN = 200  # only the transformer can match these to a query
_FEW_TEXTS = 3  # where there are more, a short summary needs little from each
# A long summary is read for its facts, so the words that the texts agree on count for more.
_AGREED, _SHORT, _LONG = 2.0, 4, 12  # their weight, and sentences


class Wanted(NamedTuple):
    """One summary."""

    documents: list[int]  # among those of the batch
    eligible: list[np.ndarray]
    most: int
    query: Query | None


class _Part(NamedTuple):
    rows: np.ndarray
    topics: Topics
    agreed: np.ndarray | float  # what each gains by what the group's other texts say
    query: Query | None


def wide_shortlists(
    features: Features, salience: Salience, wanted: list[Wanted], resources: Resources
) -> list[Ranked]:
    """For each document."""
    salience, budget = replace(salience, scores=salience.scores.copy()), resources.budget
    offers = [offer for one in wanted for offer in _offers(features, salience, one, resources)]
    few = {n: offer.rows for n, offer in enumerate(offers) if len(offer.rows) <= MOST_CONTENDERS}
    found = options_of(features, salience, [offer.topics for offer in offers], few, budget)
    weights, ranked = resources.salience.choice / resources.salience.unit(bool(budget)), []
    for number, (rows, _, agreed, query) in enumerate(offers):
        fields: dict[str, Any] = {}
        if number in few:
            options = next(found)
            worth, pairs = options.weighed(weights)
            fields["pairs"], read = list(map(bytes, pairs.astype(np.float32))), options.texts
            if budget:
                fields["sound"] = (options.safe_beside([]) & ~options.scraps()).tolist()
        else:
            worth = salience.scores[features.bag.texts.of(number)][rows]
            read = list(map(features.documents[number].read, rows.tolist()))
        fields["worth"] = (worth + agreed).round(6).tolist()
        if query:
            mentions = query.mentions(list(map(normalize, read)))
            fields["coverage"] = query.coverage(mentions).tolist()
            fields["naming"] = query.naming(mentions).tolist()
        cells = (dict(zip(fields, own, strict=True)) for own in zip(*fields.values(), strict=True))
        ranked.append(dict(zip(rows.tolist(), cells, strict=True)))
    return ranked


def _offers(
    batch: Features, scored: Salience, wanted: Wanted, resources: Resources
) -> Iterator[_Part]:
    """For each of its documents. Adds what the query gives to the scores."""
    settings, budget, (numbers, eligible, most, query) = (
        resources.settings,
        resources.budget,
        wanted,
    )
    described, saliences = list(map(batch.only, numbers)), [scored.only(batch, n) for n in numbers]
    room = room_in(budget, [text for own in described for text in own.document.texts], most)
    exact = isinstance(settings.sentences, int) and not budget
    share = exact * room / sum(own.sum() for own in eligible)
    allowed, needed = [], []
    for features, salience, own in zip(described, saliences, eligible, strict=True):
        least = max(1, math.ceil(share * own.sum()))
        allowed.append(without_furniture(features, salience, own, least))
        needed.append([int(own.argmax())] * settings.keep_first)
        if query:
            mentions = query.mentions_in(features)
            salience.scores[:] += steering(query, features, mentions)
            needed[-1] += _for_query(query, features, salience, own, mentions, resources)
    if len(numbers) == 1:  # an answer may well lie in one passage
        topics = [one_topic(len(allowed[0]))] if query else find_topics(described[0], [room])
        [rows] = contenders(described[0], saliences[0], topics, allowed[0], [room])
        yield _Part(np.union1d(rows, np.array(needed[0], int)), topics[0], 0, query)
        return
    weight = _AGREED * np.interp(room, (_SHORT, _LONG), (0, 1))
    long, mixed = room > _SHORT, len(set(batch.unspaced[numbers])) > 1  # half may be translations
    news = news_of(described, saliences, allowed, room + _SPARE * (long or mixed))
    each = 2 if long or len(numbers) <= _FEW_TEXTS else 1
    for n, features in enumerate(described):
        taken = np.isfinite(news[n])
        for merits in (saliences[n].scores.round(5), features.real):  # its best, and its opening
            best = np.where(allowed[n], -1.0 * merits, np.inf).argsort(kind="stable")[:each]
            taken[[*best[allowed[n][best]], *needed[n]]] = True
        rows = taken.nonzero()[0]
        sizes = features.lengths[rows] / features.usual_words if budget else 1
        yield _Part(rows, one_topic(len(taken)), weight * news[n][rows].clip(0) * sizes, query)


def _for_query(
    query: Query,
    features: Features,
    salience: Salience,
    allowed: np.ndarray,
    mentions: np.ndarray,
    resources: Resources,
) -> list[int]:
    """The sentences that name most of it or cover most of it, and those in another language."""
    naming, coverage = query.naming(mentions) * allowed, query.coverage(mentions) * allowed
    order = np.lexsort((-salience.scores.round(5), salience.furniture, -naming))
    rows = [row for row in order[:_NAMING].tolist() if naming[row]]
    rows += [int(coverage.argmax())] * bool(coverage.any())
    if resources.settings.encoder != "static":
        foreign = query.is_foreign_to(features.document.texts) & allowed & ~salience.furniture
        rows += order[foreign[order]][:_FOREIGN].tolist()
    return rows
