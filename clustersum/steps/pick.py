"""Step three: cluster the candidates and take one from each cluster."""

import numpy as np

from clustersum.salience.features import unit_rows
from clustersum.selection.clustering import cluster, natural_count, project
from clustersum.selection.keywords import cluster_keywords
from clustersum.selection.length import fill
from clustersum.selection.picking import (
    best_members,
    nearest_members,
    nearest_unused,
    salient_clusters,
)
from clustersum.settings import Settings
from clustersum.steps.candidates import Candidate, Shortlisted, failure_detail
from clustersum.summary import Sentence, Summary
from clustersum.text.words import join_sentences

# Rows in order of preference, then each row's cluster and score.
Ranked = tuple[list[int], list[int], list[float]]


def pick(listed: Shortlisted, settings: Settings) -> Summary:
    """A document that cannot be summarized gets a status. Only a machine's fault is raised."""
    if listed.status != "ok":
        return Summary(listed.status, listed.detail, sentence_count=listed.sentence_count)
    if listed.embed and listed.vectors is None:
        return Summary("failed", "the model gave no vector for a sentence")
    try:
        return _summarize(listed, settings)
    except Exception as error:
        return Summary("failed", failure_detail("pick", error))


def _summarize(listed: Shortlisted, settings: Settings) -> Summary:
    rows = [row for row, c in enumerate(listed.candidates) if c.priority is not None]
    candidates = [listed.candidates[row] for row in rows]
    vectors = None if listed.vectors is None else listed.vectors[rows]
    order, labels, scores = _rank(candidates, vectors, listed.count, settings)

    budget = settings.max_words or np.inf
    most = len(set(labels)) if settings.sentences == "auto" else listed.most
    chosen = sorted(fill(order, [c.words for c in candidates], most, budget))
    if settings.max_words and (not chosen or (settings.keep_first and chosen[0] != 0)):
        chosen = order[:1]
        candidates[order[0]] = candidates[order[0]].within_budget()

    numbers = {label: n for n, label in enumerate(dict.fromkeys(labels[row] for row in chosen))}
    sentences = [
        Sentence(c.position, c.start, c.end, c.written, numbers[labels[row]], scores[row], c.source)
        for row, c in zip(chosen, map(candidates.__getitem__, chosen), strict=True)
    ]
    parts = _as_read([candidates[row] for row in chosen], settings)
    summary = Summary("ok", listed.detail, join_sentences(parts), sentences, listed.sentence_count)
    summary.parts = parts
    if settings.keywords:
        summary.keywords = cluster_keywords([c.keywords or {} for c in candidates], labels, chosen)
    if settings.vectors and vectors is not None and listed.vectors is not None:
        summary.sentence_vectors = vectors[chosen].astype(np.float32)
        summary.summary_vector = summary.sentence_vectors.mean(axis=0)
        if "document" in settings.vectors:
            summary.document_vector = listed.vectors.mean(axis=0, dtype=np.float32)
    return summary


def _as_read(chosen: list[Candidate], settings: Settings) -> list[str]:
    """A speaker is named once for picks that follow each other."""
    if settings.verbatim:
        return [candidate.written for candidate in chosen]
    before = ["", *(candidate.speaker for candidate in chosen)]
    return [
        c.speaker * (c.speaker != last) + c.text for c, last in zip(chosen, before, strict=False)
    ]


def _rank(
    candidates: list[Candidate], vectors: np.ndarray | None, k: int, settings: Settings
) -> Ranked:
    auto = settings.sentences == "auto"
    if vectors is None or len(candidates) == 1 or (k >= len(candidates) and not auto):
        everything = list(range(len(candidates)))
        return everything, everything, [c.score for c in candidates]
    if auto:
        k = natural_count(project(vectors, settings), k, settings)
    if not settings.keep_first:
        return _cluster_and_rank(candidates, vectors, k, settings)
    order, labels, scores = _cluster_and_rank(candidates[1:], vectors[1:], max(1, k - 1), settings)
    own_cluster = max(labels) + 1 if k > 1 else 0
    first_score = candidates[0].score if settings.pick == "salience" else 1.0
    return [0, *(row + 1 for row in order)], [own_cluster, *labels], [first_score, *scores]


def _cluster_and_rank(
    candidates: list[Candidate], vectors: np.ndarray, k: int, settings: Settings
) -> Ranked:
    points = project(vectors, settings)
    if settings.pick == "salience":
        merits = np.array([c.priority for c in candidates])
        topics = np.array([c.topic for c in candidates])
        # An automatic k was chosen for clusters that salience does not shape.
        pull = np.zeros(len(merits)) if settings.sentences == "auto" else merits
        clusters = salient_clusters(points, pull, topics, k, settings)
        picks = best_members(clusters.labels, merits)
        scores = [c.score for c in candidates]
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
    # The rest follow, to use what a word budget has left.
    order = dict.fromkeys([*picks, *(-merits).argsort(kind="stable").tolist()])
    return list(order), clusters.labels.tolist(), scores
