"""Step one: a document's or a group's best sentences, and whether they need vectors."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import count, islice
from typing import Any, NamedTuple

import numpy as np

from clustersum.salience.features import Features
from clustersum.salience.query import Query
from clustersum.segments import batches
from clustersum.selection.budget import Budget
from clustersum.selection.keywords import weigh_words, words_around
from clustersum.selection.length import MOST_BY_DEFAULT, eligible
from clustersum.settings import Settings
from clustersum.steps.candidates import (
    BATCH_SIZE,
    QUERY,
    Candidate,
    Ranked,
    Request,
    Shortlisted,
    failure_detail,
    size_of,
)
from clustersum.steps.choose import choose
from clustersum.steps.resources import Resources
from clustersum.steps.wide import Wanted, wide_shortlists
from clustersum.text.document import Document, Rejected, read_document, short_text
from clustersum.text.group import Group, read_group
from clustersum.text.words import is_chinese

_MIXED = 0.25  # the lesser script's share of the sentences


class _Source(NamedTuple):
    number: int  # in its group
    document: Document
    allowed: np.ndarray


class _Case(NamedTuple):
    listed: Shortlisted  # to be filled in
    sources: list[_Source]
    query: str


class _Offer(NamedTuple):
    """What one source gives."""

    ranked: Ranked
    scores: np.ndarray
    features: Features | None = None  # of all the batch's documents
    number: int = 0  # among them


def shortlist(
    requests: Iterable[Request], resources: Resources, list_all: bool = False
) -> Iterator[Shortlisted]:
    """A document that cannot be summarized gets a status. Only a machine's fault is raised."""
    _ = resources.budget, resources.model.static  # to fail in loading is no document's fault
    list_all = list_all or "document" in resources.settings.vectors
    for batch in batches(requests, size_of, BATCH_SIZE):
        yield from _guarded(batch, resources, list_all)


def _guarded(requests: list[Request], resources: Resources, list_all: bool) -> list[Shortlisted]:
    try:
        cases = [_read(request, resources.settings) for request in requests]
        kinds = defaultdict(list)
        for case in cases:
            if case.sources:
                kinds[_kind(case, resources.settings)].append(case)
        for offer, own in kinds.items():
            for case, (offers, query) in zip(own, offer(own, resources), strict=True):
                _fill(case.listed, case.sources, offers, query, resources, list_all)
        return [case.listed for case in cases]
    except Exception as error:
        failed = Shortlisted("failed", failure_detail("shortlist", error))
    if len(requests) == 1:
        return [failed]
    return [_guarded([request], resources, list_all)[0] for request in requests]


def _read(request: Request, settings: Settings) -> _Case:
    reading = settings.unit == "clause", settings.verbatim
    query = short_text(request.query) or short_text(settings.query)
    try:
        if request.grouped:
            group = read_group(request.texts, request.titles, query, *reading)
        else:
            group = Group({0: read_document(request.texts[0], request.titles[0], *reading)}, None)
    except Rejected as rejection:
        count = 0 if rejection.status == "empty" else None
        return _Case(Shortlisted(rejection.status, rejection.detail, count), [], query)
    documents = list(group.documents.values())
    allowed, most = eligible(documents, settings)
    sources = map(_Source, group.documents, documents, allowed)
    listed = Shortlisted("ok", group.detail, sum(d.sentence_count for d in documents), most, most)
    return _Case(listed, [source for source in sources if source.allowed.any()], query)


_Offers = Iterator[tuple[list[_Offer], Query | None]]


def _kind(case: _Case, settings: Settings) -> Callable[[list[_Case], Resources], _Offers]:
    if settings.pick != "salience":
        return _everything
    mixed = settings.encoder != "static" and _is_mixed(case.sources[0].document)
    return _wide if case.query or len(case.sources) > 1 or mixed else _chosen


def _chosen(cases: list[_Case], resources: Resources) -> _Offers:
    features = resources.describe([case.sources[0].document for case in cases])
    salience = resources.salience.score(features)
    allowed = np.concatenate([case.sources[0].allowed for case in cases])
    choices = choose(features, salience, allowed, [case.listed.most for case in cases], resources)
    for number, (case, choice) in enumerate(zip(cases, choices, strict=True)):
        case.listed.count, case.listed.clustered = choice.taken, choice.clustered
        scores = salience.scores[features.bag.texts.of(number)]
        ranked = {row: {"distinct": row in choice.distinct} for row in choice.rows}
        yield [_Offer(ranked, scores, features, number)], None


def _wide(cases: list[_Case], resources: Resources) -> _Offers:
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
        yield [_Offer(ranked[n], own, features, n) for n, own in pairs], one.query


def _everything(cases: list[_Case], resources: Resources) -> _Offers:
    settings, numbers = resources.settings, count()
    documents = [source.document for case in cases for source in case.sources]
    described = settings.encoder == "static" or settings.keywords
    features = resources.describe(documents) if described else None
    for listed, sources, _ in cases:
        offered = zip(_all_allowed(sources, listed, resources), sources, strict=True)
        yield (
            [
                _Offer(rows, np.zeros(len(s.allowed)), features, next(numbers))
                for rows, s in offered
            ],
            None,
        )


def _fill(
    listed: Shortlisted,
    sources: list[_Source],
    offers: list[_Offer],
    query: Query | None,
    resources: Resources,
    list_all: bool,
) -> None:
    settings, ranked, sketches = resources.settings, 0, []
    embed = listed.count < sum(len(offer.ranked) for offer in offers)
    embed = embed or listed.clustered or listed.wide or list_all or bool(settings.vectors)
    static = embed and settings.encoder == "static"
    for source, offer in zip(sources, offers, strict=True):
        rows = list(range(len(offer.scores))) if list_all else sorted(offer.ranked)
        listed.candidates += _candidates(source, rows, offer, ranked, resources)
        if static and offer.features:
            sketches.append(offer.features.sketch[offer.features.bag.texts.of(offer.number)][rows])
        ranked += len(offer.ranked)
    if embed and not (static or list_all or settings.vectors):
        listed.candidates = [c._replace(skipped=c.distinct) for c in listed.candidates]
    if query:
        listed.candidates.append(Candidate(QUERY, 0, 0, query.text))
        sketches.append(query.vector[None])
    if static:
        listed.vectors = np.concatenate(sketches).astype(np.float16)
    listed.embed = embed and not static


def _is_mixed(document: Document) -> bool:
    """Such a text may say a thing in both languages, which only the transformer sees."""
    if document.source.isascii():
        return False
    share = sum(map(is_chinese, document.texts)) / len(document.texts)
    return _MIXED <= share <= 1 - _MIXED


def _all_allowed(sources: list[_Source], listed: Shortlisted, resources: Resources) -> list[Ranked]:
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


def _candidates(
    source: _Source, rows: list[int], offer: _Offer, first_rank: int, resources: Resources
) -> list[Candidate]:
    settings, places = resources.settings, {row: n for n, row in enumerate(offer.ranked)}
    words = words_around if settings.pick == "salience" else weigh_words
    features = offer.features.only(offer.number) if offer.features and settings.keywords else None
    candidates = []
    for row, score in zip(rows, offer.scores[rows].tolist(), strict=True):
        fields: dict[str, Any] = {"score": round(score, 4)}
        if row in places:
            fields |= offer.ranked[row] | {"rank": first_rank + places[row]}
            if features:
                fields["keywords"] = words(features, row)
        candidates.append(_candidate(source, row, resources.budget, fields))
    return candidates


def _candidate(source: _Source, row: int, budget: Budget, fields: dict[str, Any]) -> Candidate:
    document = source.document
    text, speaker, (start, end) = document.texts[row], document.speakers[row], document.origin(row)
    if budget and not budget.fits(speaker + text):
        speaker, beginning = budget.beginning(speaker, text)
        fields |= {"shortened": len(beginning), "shortened_end": document.end_of(row, beginning)}
    written = document.source[start:end]
    return Candidate(
        document.positions[row], start, end, text, speaker, None if written == text else written,
        source.number, document.sentence_count, **fields,
    )  # fmt: skip
