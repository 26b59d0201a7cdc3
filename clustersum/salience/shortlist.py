"""The few sentences among which a summary is sought: the salient, the first, and each topic's."""

import numpy as np

from clustersum.salience.features import Features
from clustersum.salience.merits import Salience
from clustersum.salience.topics import Topics

MOST_CONTENDERS = 400  # in one search, so that time stays linear
_OPENING = 4
_SPARE = 5  # beyond twice the sentences that the summary has room for


def without_furniture(allowed: np.ndarray, salience: Salience, least: int) -> np.ndarray:
    """Only an exact number of sentences is worth a byline."""
    kept = allowed & ~salience.furniture
    return kept if kept.sum() >= least else allowed.copy()


def contenders(
    features: Features, salience: Salience, topics: Topics, allowed: np.ndarray, room: int
) -> np.ndarray:
    """Ascending rows."""
    merit = salience.scores + 2 * salience.title_shares
    order = (-merit.round(5)).argsort(kind="stable")
    order = order[allowed[order]]
    taken = allowed & features.real & (features.real_position < _OPENING)
    taken[order[: 2 * room + _SPARE]] = True
    taken[allowed.argmax()] = True
    if len(topics.certainty) > 1:
        taken[topics.openings] |= allowed[topics.openings]
        for topic in range(len(topics.certainty)):
            taken[order[topics.labels[order] == topic][:2]] = True
    return taken.nonzero()[0]
