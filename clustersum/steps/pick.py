"""Step three: cluster the candidates, and take no point twice."""

from itertools import accumulate

import numpy as np

from clustersum.salience.features import unit_rows
from clustersum.selection.budget import Budget
from clustersum.selection.clustering import cluster, natural_count, project
from clustersum.selection.keywords import cluster_keywords
from clustersum.selection.length import MOST_BY_DEFAULT, fill
from clustersum.selection.linkage import average_link
from clustersum.selection.picking import PARAPHRASE, best_members, nearest_members, nearest_unused
from clustersum.settings import Settings
from clustersum.steps.candidates import Candidate, Shortlisted, failure_detail
from clustersum.steps.points import choose_points
from clustersum.summary import Sentence, Summary
from clustersum.text.words import join_sentences

_OPENING = 2  # sentences

# Rows in order of preference, then each row's cluster and score.
_Ordered = tuple[list[int], list[int], list[float]]


def pick(listed: Shortlisted, settings: Settings, budget: Budget) -> Summary:
    """A document that cannot be summarized gets a status. Only a machine's fault is raised."""
    if listed.status != "ok":
        return Summary(listed.status, listed.detail, sentence_count=listed.sentence_count)
    if listed.embed and listed.vectors is None:
        return Summary("failed", "the model gave no vector for a sentence")
    try:
        return _summarize(listed, settings, budget)
    except Exception as error:
        return Summary("failed", failure_detail("pick", error))


def _summarize(listed: Shortlisted, settings: Settings, budget: Budget) -> Summary:
    rows = [row for row, c in enumerate(listed.candidates) if c.rank is not None]
    whole = [listed.candidates[row] for row in rows]
    vectors = None if listed.vectors is None else listed.vectors[rows]
    relevance = None
    if listed.wide:
        order, labels, relevance = choose_points(listed, rows, settings, budget)
        scores, most = [c.score for c in whole], len(order)
    elif settings.pick == "salience" and not listed.clustered:
        order, labels, scores = _without_paraphrases(whole, vectors, listed.count)
        most = listed.count
    else:
        order, labels, scores = _by_clusters(whole, vectors, listed.count, settings)
        most = len(set(labels)) if listed.clustered else listed.most
    candidates = [candidate.within_budget() for candidate in whole]
    chosen = _within(budget, order, most, whole, settings)
    if not chosen or not candidates[chosen[0]].text:
        return Summary(
            "too_long", "not one character fits the budget", sentence_count=listed.sentence_count
        )

    numbers = {label: n for n, label in enumerate(dict.fromkeys(labels[row] for row in chosen))}
    sizes = {candidates[row].source: candidates[row].source_sentences for row in chosen}
    before = dict(zip(sizes, accumulate(sizes.values(), initial=0), strict=False))
    sentences = [
        Sentence(
            before[c.source] + c.position, c.start, c.end, c.written,
            numbers[labels[row]], scores[row], c.source,
        )
        for row, c in zip(chosen, map(candidates.__getitem__, chosen), strict=True)
    ]  # fmt: skip
    parts = _as_read([candidates[row] for row in chosen])
    summary = Summary("ok", listed.detail, join_sentences(parts), sentences, listed.sentence_count)
    summary.parts, summary.relevance = parts, relevance
    if settings.keywords:
        summary.keywords = cluster_keywords([c.keywords or {} for c in candidates], labels, chosen)
    if settings.vectors and vectors is not None and listed.vectors is not None:
        summary.sentence_vectors = vectors[chosen].astype(np.float32)
        summary.summary_vector = summary.sentence_vectors.mean(axis=0)
        if "document" in settings.vectors:
            summary.document_vector = listed.vectors[: len(listed.vectors) - listed.has_query].mean(
                axis=0, dtype=np.float32
            )
    return summary


def _within(
    budget: Budget,
    order: list[int],
    most: int,
    candidates: list[Candidate],
    settings: Settings,
) -> list[int]:
    """The first of `order` that fit, in reading order. A shortened sentence stands alone."""
    if not budget:
        return _in_reading_order(order[:most], candidates)
    wanted_whole = settings.pick != "salience" and not settings.keep_first
    costs = budget.costs([c.speaker + c.text for c in candidates])
    taken = fill(order, costs, most, budget.limits)
    if not taken or (taken[0] != order[0] and not wanted_whole):
        return order[:1]
    # A tokenizer may count two sentences as more than their sum.
    while len(taken) > 1 and not budget.fits(
        join_sentences(_as_read([candidates[row] for row in _in_reading_order(taken, candidates)]))
    ):
        taken.pop()
    return _in_reading_order(taken, candidates)


def _in_reading_order(rows: list[int], candidates: list[Candidate]) -> list[int]:
    """In a group, the texts that give their opening come first, as they say what happened."""
    opened = {candidates[row].source for row in rows if candidates[row].position < _OPENING}
    return sorted(rows, key=lambda n: (candidates[n].source not in opened, candidates[n].source, n))


def _as_read(chosen: list[Candidate]) -> list[str]:
    """A speaker is named once for picks that follow each other."""
    before = ["", *(candidate.speaker for candidate in chosen)]
    return [
        c.speaker * (c.speaker != last) + c.text for c, last in zip(chosen, before, strict=False)
    ]


def _without_paraphrases(
    candidates: list[Candidate], vectors: np.ndarray | None, count: int
) -> _Ordered:
    """A cluster of paraphrases gives its best. The others go last."""
    order = sorted(range(len(candidates)), key=lambda row: candidates[row].rank or 0)
    labels, doubtful = (
        list(range(len(order))),
        [row for row in order if not candidates[row].distinct],
    )
    if vectors is not None and count < len(candidates) and doubtful:
        points = unit_rows(vectors[doubtful].astype(float))
        clusters = average_link((points @ points.T).round(3), PARAPHRASE)
        for row, best in zip(doubtful, clusters.tolist(), strict=True):
            labels[row] = doubtful[best]
        order.sort(key=lambda row: labels[row] != row)
    return order, labels, [c.score for c in candidates]


def _by_clusters(
    candidates: list[Candidate], vectors: np.ndarray | None, k: int, settings: Settings
) -> _Ordered:
    auto = settings.sentences == "auto"
    if vectors is None or len(candidates) == 1 or (k >= len(candidates) and not auto):
        everything = list(range(len(candidates)))
        return everything, everything, [c.score for c in candidates]
    if auto:
        k = natural_count(project(vectors, settings), min(k, MOST_BY_DEFAULT), settings)
    if not settings.keep_first:
        return _cluster_and_rank(candidates, vectors, k, settings)
    order, labels, scores = _cluster_and_rank(candidates[1:], vectors[1:], max(1, k - 1), settings)
    own_cluster = max(labels) + 1 if k > 1 else 0
    first_score = candidates[0].score if settings.pick == "salience" else 1.0
    return [0, *(row + 1 for row in order)], [own_cluster, *labels], [first_score, *scores]


def _cluster_and_rank(
    candidates: list[Candidate], vectors: np.ndarray, k: int, settings: Settings
) -> _Ordered:
    points = project(vectors, settings)
    if settings.pick == "salience":
        scores = [c.score for c in candidates]
        clusters, merits = cluster(points, k, settings, np.ones(len(points))), np.array(scores)
        picks = best_members(clusters.labels, merits)
    else:
        clusters = cluster(points, k, settings)
        if settings.pick == "nearest":
            picks = nearest_unused(points, clusters)
        else:
            picks = nearest_members(
                points if settings.pca else vectors.astype(float), clusters.labels
            )
        merits = (
            (unit_rows(points) * unit_rows(clusters.centres)[clusters.labels]).sum(axis=1).round(4)
        )
        scores = merits.tolist()
    # The rest follow, to use what a budget has left.
    order = dict.fromkeys([*picks, *(-merits).argsort(kind="stable").tolist()])
    return list(order), clusters.labels.tolist(), scores
