"""Step one: a document's or a group's best sentences, and whether they need vectors."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from clustersum.salience.query import Query
from clustersum.segments import batches
from clustersum.selection.budget import Budget
from clustersum.selection.keywords import weigh_words, words_around
from clustersum.selection.length import eligible
from clustersum.settings import Settings
from clustersum.steps.candidates import (
    BATCH_SIZE,
    QUERY,
    Candidate,
    Request,
    Shortlisted,
    failure_detail,
    size_of,
)
from clustersum.steps.offers import Case, Offer, Source, offering_for
from clustersum.steps.resources import Resources
from clustersum.text.document import Rejected, read_document, short_text
from clustersum.text.group import Group, read_group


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
                kinds[offering_for(case, resources.settings)].append(case)
        for offer, own in kinds.items():
            for case, (offers, query) in zip(own, offer(own, resources), strict=True):
                _fill(case.listed, case.sources, offers, query, resources, list_all)
        return [case.listed for case in cases]
    except Exception as error:
        failed = Shortlisted("failed", failure_detail("shortlist", error))
    if len(requests) == 1:
        return [failed]
    return [_guarded([request], resources, list_all)[0] for request in requests]


def _read(request: Request, settings: Settings) -> Case:
    reading = settings.unit == "clause", settings.verbatim
    query = short_text(request.query) or short_text(settings.query)
    try:
        if request.grouped:
            group = read_group(request.texts, request.titles, query, *reading)
        else:
            group = Group({0: read_document(request.texts[0], request.titles[0], *reading)}, None)
    except Rejected as rejection:
        count = 0 if rejection.status == "empty" else None
        return Case(Shortlisted(rejection.status, rejection.detail, count), [], query)
    documents = list(group.documents.values())
    allowed, most = eligible(documents, settings)
    sources = map(Source, group.documents, documents, allowed)
    listed = Shortlisted("ok", group.detail, sum(d.sentence_count for d in documents), most, most)
    return Case(listed, [source for source in sources if source.allowed.any()], query)


def _fill(
    listed: Shortlisted,
    sources: list[Source],
    offers: list[Offer],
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


def _candidates(
    source: Source, rows: list[int], offer: Offer, first_rank: int, resources: Resources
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


def _candidate(source: Source, row: int, budget: Budget, fields: dict[str, Any]) -> Candidate:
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
