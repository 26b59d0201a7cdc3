"""Step one: a document's or a group's best sentences, and whether they need vectors."""

from typing import Any, NamedTuple

import numpy as np

from clustersum.salience.features import Features
from clustersum.salience.query import Query
from clustersum.selection.budget import Budget
from clustersum.selection.keywords import weigh_words, words_around
from clustersum.selection.length import MOST_BY_DEFAULT, eligible
from clustersum.steps.candidates import (
    QUERY,
    Candidate,
    Ranked,
    Request,
    Shortlisted,
    failure_detail,
)
from clustersum.steps.choose import choose
from clustersum.steps.resources import Resources
from clustersum.steps.wide import wide_shortlist
from clustersum.text.document import Document, Rejected, read_document, short_text
from clustersum.text.group import Group, read_group
from clustersum.text.words import is_chinese

_MIXED = 0.25  # the lesser script's share of the sentences


class _Source(NamedTuple):
    number: int
    document: Document
    allowed: np.ndarray
    features: Features | None


def shortlist(request: Request, resources: Resources, list_all: bool = False) -> Shortlisted:
    """A document that cannot be summarized gets a status. Only a machine's fault is raised."""
    settings, _ = resources.settings, resources.budget  # a bad tokenizer is no document's fault
    reading = settings.unit == "clause", settings.verbatim
    query = short_text(request.query) or short_text(settings.query)
    try:
        if request.grouped:
            group = read_group(request.texts, request.titles, query, *reading)
        else:
            group = Group({0: read_document(request.texts[0], request.titles[0], *reading)}, None)
        return _shortlisted(group, query, resources, list_all or "document" in settings.vectors)
    except Rejected as rejection:
        count = 0 if rejection.status == "empty" else None
        return Shortlisted(rejection.status, rejection.detail, count)
    except Exception as error:
        return Shortlisted("failed", failure_detail("shortlist", error))


def _shortlisted(group: Group, asked: str, resources: Resources, list_all: bool) -> Shortlisted:
    settings, documents = resources.settings, list(group.documents.values())
    static, salient = settings.encoder == "static", settings.pick == "salience"
    allowed, most = eligible(documents, settings)
    described = salient or static or settings.keywords
    sources = [
        _Source(number, document, own, resources.describe(document) if described else None)
        for (number, document), own in zip(group.documents.items(), allowed, strict=True)
        if own.any()
    ]
    listed = Shortlisted("ok", group.detail, sum(d.sentence_count for d in documents), most, most)
    query = Query.of(asked, resources.salience.profile, resources.model.static) if asked else None
    scores = [np.zeros(len(source.allowed)) for source in sources]
    if not salient:
        offers = _all_allowed(sources, listed, resources)
    elif query or len(sources) > 1 or (not static and _is_mixed(documents[0])):
        offers, scores = _wide(sources, query, listed, resources)
    else:
        features = sources[0].features
        assert features
        salience = resources.salience.score(features)
        choice = choose(features, salience, sources[0].allowed, most, resources)
        listed.count, listed.clustered = choice.taken, choice.clustered
        offers, scores = [{row: {} for row in choice.rows}], [salience.scores]

    sketches, ranked = [], 0
    for source, offered, own in zip(sources, offers, scores, strict=True):
        rows = list(range(len(own))) if list_all else sorted(offered)
        listed.candidates += _candidates(source, rows, offered, ranked, own, resources)
        sketches += [source.features.sketch[rows]] if source.features and static else []
        ranked += len(offered)
    if query:
        listed.candidates.append(Candidate(QUERY, 0, 0, query.text))
        sketches.append(query.vector[None])
    if listed.count < ranked or listed.clustered or listed.wide or list_all or settings.vectors:
        if static:
            listed.vectors = np.concatenate(sketches).astype(np.float16)
        else:
            listed.embed = True
    return listed


def _wide(
    sources: list[_Source], query: Query | None, listed: Shortlisted, resources: Resources
) -> tuple[list[Ranked], list[np.ndarray]]:
    settings = resources.settings
    described = [source.features for source in sources if source.features]
    saliences = list(map(resources.salience.score, described))
    if settings.sentences == "auto" and len(sources) == 1:
        choice = choose(described[0], saliences[0], sources[0].allowed, listed.most, resources)
        listed.most = 1 if choice.clustered else choice.taken
    elif settings.sentences == "auto":
        listed.most, listed.clustered = min(listed.most, MOST_BY_DEFAULT), True
    listed.wide, listed.count = True, listed.most
    allowed = [source.allowed for source in sources]
    ranked = wide_shortlist(described, saliences, allowed, listed.most, query, resources)
    return ranked, [salience.scores for salience in saliences]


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
    source: _Source,
    rows: list[int],
    offered: Ranked,
    first_rank: int,
    scores: np.ndarray,
    resources: Resources,
) -> list[Candidate]:
    settings, places = resources.settings, {row: n for n, row in enumerate(offered)}
    words = words_around if settings.pick == "salience" else weigh_words
    candidates = []
    for row, score in zip(rows, scores[rows].tolist(), strict=True):
        fields: dict[str, Any] = {"score": round(score, 4)}
        if row in places:
            fields |= offered[row] | {"rank": first_rank + places[row]}
            if source.features and settings.keywords:
                fields["keywords"] = words(source.features, row)
        candidates.append(_candidate(source, row, resources.budget, fields))
    return candidates


def _candidate(source: _Source, row: int, budget: Budget, fields: dict[str, Any]) -> Candidate:
    document = source.document
    text, speaker, written = document.texts[row], document.speakers[row], document.verbatim(row)
    if budget and not budget.fits(speaker + text):
        speaker, beginning = budget.beginning(speaker, text)
        fields |= {"shortened": len(beginning), "shortened_end": document.end_of(row, beginning)}
    verbatim, count = None if written == text else written, document.sentence_count
    return Candidate(*document.places[row], text, speaker, verbatim, source.number, count, **fields)
