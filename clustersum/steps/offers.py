"""What each text offers for its summary: a choice, a wide shortlist, or all its sentences."""

from collections.abc import Callable, Iterator
from itertools import count, islice
from typing import NamedTuple

import numpy as np

from clustersum.salience.features import Features
from clustersum.salience.query import Query
from clustersum.selection.length import MOST_BY_DEFAULT
from clustersum.settings import Settings
from clustersum.steps.candidates import (
    Ranked,
    Shortlisted,
)
from clustersum.steps.choose import choose
from clustersum.steps.resources import Resources
from clustersum.steps.wide import Wanted, wide_shortlists
from clustersum.text.document import Document
from clustersum.text.words import is_chinese

_MIXED = 0.25  # the lesser script's share of the sentences


class Source(NamedTuple):
    number: int  # in its group
    document: Document
    allowed: np.ndarray


class Case(NamedTuple):
    listed: Shortlisted  # to be filled in
    sources: list[Source]
    query: str


class Offer(NamedTuple):
    """What one source gives."""

    ranked: Ranked
    scores: np.ndarray
    features: Features | None = None  # of all the batch's documents
    number: int = 0  # among them


Offers = Iterator[tuple[list[Offer], Query | None]]


def offering_for(case: Case, settings: Settings) -> Callable[[list[Case], Resources], Offers]:
    if settings.pick != "salience":
        return _everything
    mixed = settings.encoder != "static" and _is_mixed(case.sources[0].document)
    return _wide if case.query or len(case.sources) > 1 or mixed else _chosen


def _chosen(cases: list[Case], resources: Resources) -> Offers:
    features = resources.describe([case.sources[0].document for case in cases])
    salience = resources.salience.score(features)
    allowed = np.concatenate([case.sources[0].allowed for case in cases])
    choices = choose(features, salience, allowed, [case.listed.most for case in cases], resources)
    for number, (case, choice) in enumerate(zip(cases, choices, strict=True)):
        case.listed.count, case.listed.clustered = choice.taken, choice.clustered
        scores = salience.scores[features.bag.texts.of(number)]
        ranked = {row: {"distinct": row in choice.distinct} for row in choice.rows}
        yield [Offer(ranked, scores, features, number)], None


def _wide(cases: list[Case], resources: Resources) -> Offers:
    settings, numbers = resources.settings, count()
    features = resources.describe([source.document for case in cases for source in case.sources])
    salience = resources.salience.score(features)
    asked = {case.query for case in cases if case.query}
    queries = {q: Query.of(q, resources.salience.profile, resources.model.static) for q in asked}
    wanted = []
    for listed, sources, query in cases:
        own = list(islice(numbers, len(sources)))
        if settings.sentences == "auto" and len(own) == 1:
            alone = features.only(own[0]), salience.only(features, own[0])
            [choice] = choose(*alone, sources[0].allowed, [listed.most], resources)
            listed.most = 1 if choice.clustered else choice.taken
        elif settings.sentences == "auto":
            listed.most, listed.clustered = min(listed.most, MOST_BY_DEFAULT), True
        listed.wide, listed.count = True, listed.most
        allowed = [source.allowed for source in sources]
        wanted.append(Wanted(own, allowed, listed.most, queries.get(query)))
    ranked = wide_shortlists(features, salience, wanted, resources)
    for one in wanted:
        scores = (salience.scores[features.bag.texts.of(n)] for n in one.documents)
        pairs = zip(one.documents, scores, strict=True)
        yield [Offer(ranked[n], own, features, n) for n, own in pairs], one.query


def _everything(cases: list[Case], resources: Resources) -> Offers:
    settings, numbers = resources.settings, count()
    documents = [source.document for case in cases for source in case.sources]
    described = settings.encoder == "static" or settings.keywords
    features = resources.describe(documents) if described else None
    for listed, sources, _ in cases:
        offered = zip(_all_allowed(sources, listed, resources), sources, strict=True)
        yield (
            [Offer(rows, np.zeros(len(s.allowed)), features, next(numbers)) for rows, s in offered],
            None,
        )


def _is_mixed(document: Document) -> bool:
    """Such a text may say a thing in both languages, which only the transformer sees."""
    if document.source.isascii():
        return False
    share = sum(map(is_chinese, document.texts)) / len(document.texts)
    return _MIXED <= share <= 1 - _MIXED


def _all_allowed(sources: list[Source], listed: Shortlisted, resources: Resources) -> list[Ranked]:
    settings, budget = resources.settings, resources.budget
    allowed, most = np.concatenate([source.allowed for source in sources]), listed.most
    if budget:
        costs = budget.costs([s.document.read(n) for s in sources for n in range(len(s.allowed))])
        fits = allowed & (costs <= budget.limits).all(axis=1)
        if fits.any():
            fits[allowed.argmax()] |= settings.keep_first
            allowed = fits
        most = min(most, max(1, int(budget.room(costs[allowed]) + 1e-9)))
    listed.count, listed.clustered = min(most, int(allowed.sum())), settings.sentences == "auto"
    own = np.split(allowed, np.cumsum([len(source.allowed) for source in sources[:-1]], dtype=int))
    return [{row: {} for row in rows.nonzero()[0].tolist()} for rows in own]
