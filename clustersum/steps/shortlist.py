"""Step one: a document's best sentences, and whether they need vectors."""

from collections.abc import Sequence

import numpy as np

from clustersum.salience.features import Features
from clustersum.selection.budget import Budget
from clustersum.selection.keywords import weigh_words, words_around
from clustersum.selection.length import eligible
from clustersum.steps.candidates import Candidate, Shortlisted, failure_detail
from clustersum.steps.choose import Choice, choose
from clustersum.steps.resources import Resources
from clustersum.text.bag import Bag
from clustersum.text.document import Document, Rejected, read_document


def shortlist(
    texts: Sequence[object], title: object, resources: Resources, list_all: bool = False
) -> Shortlisted:
    """A document that cannot be summarized gets a status. Only a machine's fault is raised."""
    settings, _ = resources.settings, resources.budget  # a bad tokenizer is no document's fault
    try:
        document = read_document(texts, title, settings.unit == "clause", settings.verbatim)
        return _shortlisted(document, resources, list_all)
    except Rejected as rejection:
        count = 0 if rejection.status == "empty" else None
        return Shortlisted(rejection.status, rejection.detail, count)
    except Exception as error:
        return Shortlisted("failed", failure_detail("shortlist", error))


def describe(document: Document, resources: Resources) -> Features:
    bag = Bag(document.normalized)
    sketch = resources.model.static.encode(bag.matrix(bag.counts), bag.words)
    return Features(document, bag, sketch, resources.salience.profile)


def _shortlisted(document: Document, resources: Resources, list_all: bool) -> Shortlisted:
    settings, size = resources.settings, len(document.texts)
    static = settings.encoder == "static"
    allowed, most = eligible(document, settings)
    features = None
    if settings.pick == "salience" or static or settings.keywords:
        features = describe(document, resources)
    if features and settings.pick == "salience":
        salience = resources.salience.score(features)
        scores, choice = salience.scores, choose(features, salience, allowed, most, resources)
    else:
        scores, choice = np.zeros(size), _all_allowed(document, allowed, most, resources)

    list_all = list_all or "document" in settings.vectors
    ranks = {row: rank for rank, row in enumerate(choice.rows)}
    rows = list(range(size)) if list_all else sorted(ranks)
    words = words_around if settings.pick == "salience" else weigh_words
    candidates = [
        _candidate(document, row, resources.budget)._replace(
            score=round(score, 4),
            rank=ranks.get(row),
            keywords=words(features, row)
            if features and settings.keywords and row in ranks
            else None,
        )
        for row, score in zip(rows, scores[rows].tolist(), strict=True)
    ]
    result = Shortlisted(
        "ok",
        document.skipped,
        document.sentence_count,
        choice.taken,
        most,
        choice.clustered,
        candidates,
    )
    if choice.taken < len(ranks) or choice.clustered or list_all or settings.vectors:
        if features and static:
            result.vectors = features.sketch[rows].astype(np.float16)
        else:
            result.embed = True
    return result


def _candidate(document: Document, row: int, budget: Budget) -> Candidate:
    text, speaker, written = document.texts[row], document.speakers[row], document.verbatim(row)
    whole = Candidate(*document.places[row], text, speaker, None if written == text else written)
    if budget.fits(speaker + text):
        return whole
    speaker, beginning = budget.beginning(speaker, text)
    end = document.end_of(row, beginning)
    return whole._replace(speaker=speaker, shortened=len(beginning), shortened_end=end)


def _all_allowed(
    document: Document, allowed: np.ndarray, most: int, resources: Resources
) -> Choice:
    settings, budget = resources.settings, resources.budget
    if budget:
        costs = budget.costs([document.read(row) for row in range(len(allowed))])
        fits = allowed & (costs <= budget.limits).all(axis=1)
        if fits.any():
            fits[allowed.argmax()] |= settings.keep_first
            allowed = fits
        most = min(most, max(1, int(budget.room(costs[allowed]) + 1e-9)))
    rows = allowed.nonzero()[0].tolist()
    return Choice(rows, min(most, len(rows)), settings.sentences == "auto")
