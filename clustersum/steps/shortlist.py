"""Step one: a document's sentences, and which of them need a vector."""

from collections.abc import Sequence

import numpy as np

from clustersum.salience.features import Features
from clustersum.salience.model import Salience
from clustersum.salience.shortlist import Shortlist, list_best
from clustersum.salience.topics import Topics, find_topics
from clustersum.selection.keywords import weigh_words
from clustersum.selection.length import eligible
from clustersum.settings import Settings
from clustersum.steps.candidates import Candidate, Shortlisted, failure_detail
from clustersum.steps.resources import Resources
from clustersum.text.bag import Bag
from clustersum.text.document import Document, Rejected, read_document
from clustersum.text.flaws import FLAWS
from clustersum.text.sentences import shorten
from clustersum.text.words import count_words

_SHORTLIST_FOR_AUTO = 40


def shortlist(
    texts: Sequence[object], title: object, resources: Resources, list_all: bool = False
) -> Shortlisted:
    """A document that cannot be summarized gets a status. Only a machine's fault is raised."""
    try:
        settings = resources.settings
        document = read_document(texts, title, settings.unit == "clause", settings.verbatim)
        return _shortlisted(document, resources, list_all)
    except Rejected as rejection:
        return Shortlisted(
            rejection.status, rejection.detail, 0 if rejection.status == "empty" else None
        )
    except Exception as error:
        return Shortlisted("failed", failure_detail("shortlist", error))


def describe(document: Document, resources: Resources) -> Features:
    bag = Bag(document.normalized)
    sketch = resources.model.static.encode(bag.matrix(bag.counts), bag.words)
    return Features(document, bag, sketch, resources.salience.profile)


def _shortlisted(document: Document, resources: Resources, list_all: bool = False) -> Shortlisted:
    settings, size = resources.settings, len(document.texts)
    static = settings.encoder == "static"
    allowed, most = eligible(document, settings)
    features = None
    if settings.pick == "salience" or static or settings.keywords:
        features = describe(document, resources)
    if features and settings.pick == "salience":
        salience = resources.salience.score(features, by_words=bool(settings.max_words))
        found = find_topics(features)
        scores, topics = salience.scores, found.labels
        listed = _by_salience(features, salience, found, allowed, most, settings)
    else:
        scores, topics = np.zeros(size), np.zeros(size, int)
        listed = _all_allowed(document, allowed, most, settings)

    list_all = list_all or "document" in settings.vectors
    rows = list(range(size)) if list_all else sorted(listed.priorities)
    candidates = [
        _candidate(document, row, settings)._replace(
            score=round(score, 4),
            priority=listed.priorities.get(row),
            topic=topic,
            keywords=weigh_words(features, row) if features and settings.keywords else None,
        )
        for row, score, topic in zip(
            rows, scores[rows].tolist(), topics[rows].tolist(), strict=True
        )
    ]
    result = Shortlisted(
        "ok", document.skipped, document.sentence_count, listed.count, most, candidates
    )
    is_choice = listed.count < len(listed.priorities) or settings.sentences == "auto"
    if is_choice or list_all or settings.vectors:
        if features and static:
            result.vectors = features.sketch[rows].astype(np.float16)
        else:
            result.embed = True
    return result


def _candidate(document: Document, row: int, settings: Settings) -> Candidate:
    text, speaker, written = document.texts[row], document.speakers[row], document.verbatim(row)
    verbatim = None if written == text else written
    whole = Candidate(*document.places[row], text, speaker, verbatim, document.words[row])
    if not settings.max_words or whole.words <= settings.max_words:
        return whole
    speaker = speaker if 2 * count_words(speaker) < settings.max_words else ""
    beginning = shorten(text, settings.max_words - count_words(speaker))
    end = document.end_of(row, beginning)
    return whole._replace(speaker=speaker, shortened=len(beginning), shortened_end=end)


def _by_salience(
    features: Features,
    salience: Salience,
    topics: Topics,
    allowed: np.ndarray,
    most: int,
    settings: Settings,
) -> Shortlist:
    budget = settings.max_words or np.inf
    first = int(allowed.argmax()) if settings.keep_first else None
    if not isinstance(settings.sentences, int) and (allowed & ~salience.furniture).any():
        allowed = allowed & ~salience.furniture  # only an exact number is worth a byline
    if settings.max_words:
        # Better the start of the best sentence than a whole heading or byline.
        whole = allowed & (features.flaws[:, FLAWS.index("fragment")] == 0)
        whole = whole if whole.any() else allowed
        if not (features.lengths[whole] <= budget).any():
            best = (
                int(np.where(whole, salience.scores, -np.inf).argmax()) if first is None else first
            )
            return Shortlist({best: 0.0}, 1)
    least = _SHORTLIST_FOR_AUTO if settings.sentences == "auto" else 0
    to_budget = (
        not (settings.sentences or settings.ratio) and features.lengths[allowed].sum() > budget
    )
    return list_best(features, salience, topics, allowed, most, budget, first, to_budget, least)


def _all_allowed(
    document: Document, allowed: np.ndarray, most: int, settings: Settings
) -> Shortlist:
    lengths = np.array(document.words)
    if settings.max_words:
        fits = allowed & (lengths <= settings.max_words)
        if fits.any():
            fits[allowed.argmax()] |= settings.keep_first
            allowed = fits
        most = min(most, max(1, int(settings.max_words / max(1, lengths[allowed].mean()) + 1e-9)))
    rows = allowed.nonzero()[0].tolist()
    return Shortlist(dict.fromkeys(rows, 0.0), min(most, len(rows)))
