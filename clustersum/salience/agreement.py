"""What the texts of a group agree on, by their words."""

import numpy as np
from scipy.sparse import csr_array, vstack

from clustersum.salience.features import Features
from clustersum.salience.merits import Salience

_SHARED = 0.5  # what a word gains if several texts have it
_NEWS, _OWN = (
    20.0,
    0.3,
)  # the weights of new words, for each word of a sentence, and of its salience
_MOST_STEPS = 200


def news_of(
    described: list[Features], saliences: list[Salience], allowed: list[np.ndarray], count: int
) -> list[np.ndarray]:
    """For each text, what its sentences add to the group's summary; -inf for all but `count`.

    A word is worth its chance to be in the summary of any of the texts, and only once. So the
    sentences are taken in turn, each for the words that none before it had.
    """
    spelled = [features.bag.spelled for features in described]  # of one vocabulary
    numbers, places = np.unique(np.concatenate(spelled), return_inverse=True)
    columns = np.split(places, np.cumsum(list(map(len, spelled[:-1]))))
    missed, texts, units = np.ones(len(numbers)), np.zeros(len(numbers)), np.ones(len(numbers))
    tables = []
    for features, salience, own in zip(described, saliences, columns, strict=True):
        missed[own] *= 1 - salience.likelihood
        texts[own] += 1
        units[own], bag = features.units, features.bag
        shares = _NEWS / (features.lengths + 2)[bag.rows]
        tables.append(csr_array((shares, own[bag.columns], bag.starts), (bag.size, len(numbers))))
    values, table = (1 - missed) * units * (1 + _SHARED * (texts > 1)), vstack(tables, "csr")
    scores = np.where(
        np.concatenate(allowed), np.concatenate([s.scores for s in saliences]), -np.inf
    )
    news = np.full(len(scores), -np.inf)
    at_once = -(-count // _MOST_STEPS)  # so that time stays linear
    for _ in range(0, count, at_once):
        gains = table @ values
        best = (-(gains + _OWN * scores).round(6)).argsort(kind="stable")[:at_once]
        best = best[scores[best] > -np.inf]
        news[best], scores[best], values[table[best].indices] = gains[best], -np.inf, 0
    return np.split(news, np.cumsum([features.bag.size for features in described[:-1]]))
