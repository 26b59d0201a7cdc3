"""Chooses from a wide shortlist. A cluster is one point, and weighs by the sources that make it."""

from itertools import groupby
from typing import NamedTuple

import numpy as np
from scipy.linalg import block_diag

from clustersum.salience.features import unit_rows
from clustersum.salience.shortlist import MOST_CONTENDERS
from clustersum.selection.budget import Budget
from clustersum.selection.length import fill
from clustersum.selection.linkage import average_link
from clustersum.selection.picking import PARAPHRASE, best_members
from clustersum.selection.search import best_set, topped_up
from clustersum.settings import Settings
from clustersum.steps.candidates import Candidate, Shortlisted
from clustersum.text.words import is_chinese

_ONE_POINT = 0.7  # the mean cosine within a cluster
_TRANSLATED = 0.15  # a translation's cosine is lower than a paraphrase's by about this
_MOST_CLUSTERED = 2000
# In standard deviations of salience:
_SUPPORT, _ECHO, _LANGUAGE, _REPEAT, _NEVER = 0.8, 8.0, 2.0, 5.0, 1000.0
_SWITCH, _OVERLAP, _RELATED = 1.5, 4.0, 0.5  # for two sources, and for their cosine beyond the last
_ANSWER, _FOREIGN_ANSWER, _CHANCE = 2.0, 15.0, 0.15


class Points(NamedTuple):
    picks: list[int]  # best first
    labels: list[int]
    relevance: float | None


def choose_points(
    listed: Shortlisted, rows: list[int], settings: Settings, budget: Budget
) -> Points:
    """Among these of the candidates, by their places in `rows`."""
    assert listed.vectors is not None
    candidates = [listed.candidates[row] for row in rows]
    vectors = unit_rows(listed.vectors[rows].astype(float))
    chinese = np.array([is_chinese(c.text) for c in candidates])
    sources, worth = (
        np.array([c.source for c in candidates]),
        np.array([c.worth for c in candidates]),
    )
    static, relevance = settings.encoder == "static", None
    if listed.has_query:
        meaning = (vectors @ unit_rows(listed.vectors[-1:].astype(float))[0]).clip(0)
        coverage = np.array([c.coverage for c in candidates])
        relevance = round(float(np.maximum(meaning, (meaning + coverage) / 2).max()), 4)
        foreign = chinese != is_chinese(listed.candidates[-1].text)
        # Static vectors have had their say in the shortlist.
        worth += (
            np.where(foreign, _FOREIGN_ANSWER, _ANSWER) * (meaning - _CHANCE).clip(0) * (not static)
        )
    forced = _forced(candidates, worth, settings)
    costs = budget.costs([c.speaker + c.text for c in candidates])
    for place, candidate in enumerate(candidates):
        if candidate.shortened is not None:  # it stands alone
            costs[place] = budget.limits * (1 if candidate.shortened else 2)

    best = np.sort((-worth.round(6)).argsort(kind="stable")[:_MOST_CLUSTERED])
    cosines = _cosines(vectors[best], chinese[best], static)
    labels = np.arange(len(rows))
    labels[best] = best[average_link(cosines, _ONE_POINT)]
    makers = np.bincount(np.unique(np.array([labels, sources]), axis=1)[0])[labels]
    worth += _SUPPORT * np.log(makers)
    worth[best] += _ECHO * _echo(cosines, sources[best])
    # A summary reads best in one language: that of most sources, or the query's.
    own = chinese == (listed.has_query and is_chinese(listed.candidates[-1].text))
    usual = listed.has_query or len(set(sources[own])) >= len(set(sources[~own]))
    worth += _LANGUAGE * (own == usual) * (len(set(sources)) > 1)
    most = listed.most
    if listed.clustered:
        most = min(most, len(set(labels[makers > 1])) or len(set(sources)))
    if len(rows) > MOST_CONTENDERS:
        by_worth = (-worth.round(6)).argsort(kind="stable").tolist()
        order = list(dict.fromkeys([*forced, *best_members(labels, worth.round(6)), *by_worth]))
        picks = fill(order, costs, most, budget.limits) or order[:1]
        return Points(picks, labels.tolist(), relevance)

    apart = (sources[:, None] != sources) | (chinese[:, None] != chinese)
    twins = (cosines >= PARAPHRASE) & (apart | (not static))
    pairs = _own_pairs(candidates) - _NEVER * twins
    pairs -= apart * _REPEAT * (labels[:, None] == labels)
    pairs -= apart * (_OVERLAP * (cosines - _RELATED).clip(0) + _SWITCH / most)
    np.fill_diagonal(pairs, 0)
    picks = best_set(worth, pairs, costs, budget.limits, most, forced) or [int(worth.argmax())]
    gains = (worth + pairs[picks].sum(axis=0)).round(6)
    picks.sort(key=lambda place: (place not in forced, -gains[place]))
    if budget:
        others = [n for n in best_members(labels, gains) if labels[n] not in labels[picks]]
        sound = np.array([c.sound for c in candidates])
        picks = topped_up(picks, others, sound, costs, budget.limits)[:most]
    # Rather a shorter summary than one that says a thing twice.
    picks = [n for k, n in enumerate(picks) if not (twins & apart)[n, picks[:k]].any()]
    return Points(picks, labels.tolist(), relevance)


def _forced(candidates: list[Candidate], worth: np.ndarray, settings: Settings) -> list[int]:
    """The first sentence if it is asked for, and the best that has most of the query's names."""
    places = range(len(candidates))
    first = min(places, key=lambda n: (candidates[n].source, candidates[n].position))
    naming = max(places, key=lambda n: (round(candidates[n].naming, 6), worth[n]))
    wanted = [first] * settings.keep_first + [naming] * bool(candidates[naming].naming)
    return list(dict.fromkeys(wanted))


def _cosines(vectors: np.ndarray, chinese: np.ndarray, static: bool) -> np.ndarray:
    if static:  # much of a static vector says only which script it is in
        vectors = vectors.copy()
        for script in (chinese, ~chinese):
            vectors[script] -= vectors[script].sum(axis=0) / (script.sum() + 4)
        vectors = unit_rows(vectors)
    return (vectors @ vectors.T + _TRANSLATED * (chinese[:, None] != chinese)).round(4)


def _echo(cosines: np.ndarray, sources: np.ndarray) -> np.ndarray:
    """How nearly the other sources say each sentence, on average. A stray text has no echo."""
    numbers = list(dict.fromkeys(sources.tolist()))
    nearest = [cosines[:, sources == n].max(axis=1) * (sources != n) for n in numbers]
    echo = np.sum(nearest, axis=0) / max(1, len(numbers) - 1)
    return echo - echo.mean()


def _own_pairs(candidates: list[Candidate]) -> np.ndarray:
    """What sentences of one source add to each other, as in its own summary."""
    sources = groupby(candidates, lambda candidate: candidate.source)
    return block_diag(
        *([np.frombuffer(c.pairs or b"", np.float32) for c in own] for _, own in sources)
    )
