"""What sentences owe each other, and repeat of each other, by the words that they share."""

import numpy as np

from clustersum.salience.features import Features
from clustersum.salience.merits import Offered, Salience
from clustersum.segments import Segments
from clustersum.text.references import referring_words


def shared_words(
    features: Features, salience: Salience, offered: Offered, one: np.ndarray, other: np.ndarray
) -> tuple[np.ndarray, ...]:
    """What a sentence owes to those that brought its words in, and what each earlier one pays.

    Once for its rare words, once for its names and definite nouns; then what a pair repeats.
    `one` and `other` list all pairs of each group, row by row.
    """
    bag, rows, size = features.bag, offered.rows, len(offered.rows)
    own = Segments(bag.starts[rows + 1] - bag.starts[rows])
    words = bag.columns[own.spread(bag.starts[rows]) + own.place]
    place, origin = own.spread(bag.texts.place[rows]), features.introduced_in[words]
    old = (origin < place) & features.real[own.spread(rows) - place + origin]
    pays = np.where(origin == place, 1, 0.6)  # a later mention half introduces it

    rare = np.maximum(features.rarity[words] - 1, 0)
    owed = old * rare / own.spread(own.sum(rare) + 1)
    width, spelled = len(bag.vocabulary) + 1, bag.vocabulary.get
    found = [
        n * width + spelled(w, -1) for n, t in enumerate(offered.texts) for w in referring_words(t)
    ]
    named = np.sort([*found, size * width])
    keys = own.owner * width + bag.spelled[words]
    referring = (named[named.searchsorted(keys)] == keys) * old * np.minimum(rare / 2, 1)
    referring /= own.spread(np.maximum(own.sum(referring), 1) ** 0.5)

    earlier, later = _meetings(words)
    first_cells = one.searchsorted(np.arange(size))
    cells = first_cells[own.owner[earlier]] + offered.groups.place[own.owner[later]]
    values = salience.word_values[words]
    paid, met, common = (
        np.bincount(cells, weights, len(one))
        for weights in (
            pays[earlier] * owed[later],
            pays[earlier] * referring[later],
            values[later],
        )
    )
    totals = own.sum(values) + 1e-9
    repeat = (common / np.minimum(totals[one], totals[other])) ** 2
    return own.sum(owed), paid, own.sum(referring), met, repeat


def _meetings(words: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The places of each two mentions of one word."""
    order = np.sort(words * len(words) + np.arange(len(words))) % len(words)
    before = Segments(np.unique(words, return_counts=True)[1]).place
    later = np.arange(len(words)).repeat(before)
    back = np.arange(len(later)) - (before.cumsum() - before).repeat(before) + 1
    return order[later - back], order[later]
