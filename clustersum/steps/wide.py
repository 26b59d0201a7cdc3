"""A wide shortlist, for a choice that only vectors can make: a group's, or one for a query."""

import math
from dataclasses import replace
from typing import Any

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

_WIDTH, _SPARE = 1.5, 3  # so many for each pick, and so many more
_OF_EACH_TEXT = 2  # its most salient, by which a point's sources are counted
_NAMING = 3  # sentences, as the budget may cut the name from one
_FOREIGN = 200  # only the transformer can match these to a query
_AGREED = 1.0


def wide_shortlist(
    described: list[Features],
    saliences: list[Salience],
    eligible: list[np.ndarray],
    most: int,
    query: Query | None,
    resources: Resources,
) -> list[Ranked]:
    """For each text."""
    settings, budget = resources.settings, resources.budget
    room = room_in(budget, [text for f in described for text in f.document.texts], most)
    share = (
        room / sum(own.sum() for own in eligible)
        if isinstance(settings.sentences, int) and not budget
        else 0
    )
    allowed = [
        without_furniture(own, salience, max(1, math.ceil(share * own.sum())))
        for own, salience in zip(eligible, saliences, strict=True)
    ]
    needed = [[int(own.argmax())] * settings.keep_first for own in eligible]
    if query:
        saliences = list(saliences)
        for number, (features, salience) in enumerate(zip(described, saliences, strict=True)):
            mentions = query.mentions_in(features)
            saliences[number] = salience = replace(
                salience, scores=salience.scores + steering(query, features, mentions)
            )
            needed[number] += _for_query(
                query, features, salience, eligible[number], mentions, resources
            )
    count = int(_WIDTH * room + _SPARE)
    news = news_of(described, saliences, allowed, count) if len(described) > 1 else None
    ranked = []
    for number, (features, salience) in enumerate(zip(described, saliences, strict=True)):
        # An answer may well lie in one passage, and a group's texts are its topics.
        topics = one_topic(features.bag.size) if query or news else find_topics(features, room)
        if news:
            own = np.isfinite(news[number])
            best = np.where(allowed[number], -salience.scores.round(5), np.inf).argsort(
                kind="stable"
            )
            own[best[: min(_OF_EACH_TEXT, allowed[number].sum())]] = True
            rows = own.nonzero()[0]
        else:
            rows = contenders(features, salience, topics, allowed[number], room)
        rows = np.union1d(rows, np.array(needed[number], int))
        terms, read = _terms(features, salience, topics, rows, resources)
        if news:
            size = (features.lengths[rows] / features.usual_words) if budget else 1
            terms["worth"] = terms["worth"] + _AGREED * news[number][rows].clip(0) * size
        if query:
            mentions = query.mentions(read)
            terms |= {"coverage": query.coverage(mentions), "naming": query.naming(mentions)}
        cells = {
            name: values if name == "pairs" else values.tolist() for name, values in terms.items()
        }
        ranked.append(
            {row: {name: cells[name][n] for name in cells} for n, row in enumerate(rows.tolist())}
        )
    return ranked


def _terms(
    features: Features, salience: Salience, topics: Topics, rows: np.ndarray, resources: Resources
) -> tuple[dict[str, Any], list[str]]:
    """Fields of these rows' Candidates, and their texts as they would be read."""
    if len(rows) > MOST_CONTENDERS:
        return {"worth": salience.scores[rows]}, [features.document.normalized[row] for row in rows]
    options, model = (
        options_of(features, salience, topics, rows, resources.budget),
        resources.salience,
    )
    worth, pairs = options.weighed(model.choice / model.unit(bool(resources.budget)))
    sound = options.safe_beside([]) & ~options.scraps
    packed = [own.tobytes() for own in pairs.astype(np.float32)]
    return {"worth": worth, "pairs": packed, "sound": sound}, list(map(normalize, options.texts))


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
