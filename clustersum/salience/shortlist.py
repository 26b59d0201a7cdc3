"""The few sentences among which a summary is sought: the salient, the first, and each topic's."""

from collections.abc import Sequence

import numpy as np

from clustersum.salience.features import Features
from clustersum.salience.merits import Salience
from clustersum.salience.topics import Topics

MOST_CONTENDERS = 400  # in one search, so that time stays linear
_OPENING = 4
_SPARE = 5  # beyond twice the sentences that the summary has room for


def without_furniture(
    features: Features, salience: Salience, allowed: np.ndarray, least: np.ndarray | int
) -> np.ndarray:
    """Only an exact number of sentences is worth a byline."""
    texts, kept = features.bag.texts, allowed & ~salience.furniture
    return np.where(texts.spread(texts.sum(kept) >= least), kept, allowed)


def contenders(
    features: Features,
    salience: Salience,
    topics: Sequence[Topics],
    allowed: np.ndarray,
    rooms: Sequence[int],
) -> list[np.ndarray]:
    """Ascending rows of each document."""
    texts, merit = features.bag.texts, salience.scores + 2 * salience.title_shares
    order = np.lexsort((-merit.round(5), ~allowed, texts.owner))
    taken = (features.real & (features.real_position < _OPENING)) | (texts.before(allowed) == 0)
    taken[order[texts.place < texts.spread(2 * np.array(rooms) + _SPARE)]] = True
    for number, (labels, certainty, openings) in enumerate(topics):
        if len(certainty) > 1:
            own = texts.of(number)
            best = order[own] - own.start
            taken[own][openings] = True
            for topic in range(len(certainty)):
                taken[own][best[labels[best] == topic][:2]] = True
    taken &= allowed
    return [taken[texts.of(number)].nonzero()[0] for number in range(len(topics))]
