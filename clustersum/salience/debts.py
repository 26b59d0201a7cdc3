"""What sentences owe each other, and repeat of each other, by the words that they share."""

import numpy as np

from clustersum.salience.features import Features
from clustersum.salience.merits import Salience
from clustersum.text.references import (
    referring_words,
)


def shared_words(
    features: Features, salience: Salience, rows: np.ndarray, texts: list[str]
) -> tuple[np.ndarray, ...]:
    """What a sentence owes to those that brought its words in, and what each other one pays.

    Once for its rare words, once for its names and definite nouns; then what a pair repeats.
    """
    bag = features.bag
    place = np.full(bag.size, -1)
    place[rows] = np.arange(len(rows))
    entries = (place[bag.rows] >= 0).nonzero()[0]
    words, columns = np.unique(bag.columns[entries], return_inverse=True)
    has = np.zeros((len(rows), len(words)), np.float32)
    has[place[bag.rows[entries]], columns] = 1
    origin = features.introduced_in[words]
    old = has * (origin < rows[:, None]) * features.real[origin]
    pays = has * np.where(origin == rows[:, None], 1, 0.6)  # a later mention half introduces it

    rare = np.maximum(features.rarity[words] - 1, 0)
    owed = old * rare / (has @ rare + 1)[:, None]
    referring = np.zeros(has.shape)
    for number, text in enumerate(texts):
        known = [bag.numbers[word] for word in referring_words(text) if word in bag.numbers]
        referring[number, words.searchsorted(known).clip(0, len(words) - 1)] = 1
    referring *= old * np.minimum(rare / 2, 1)
    referring /= np.maximum(referring.sum(axis=1), 1)[:, None] ** 0.5

    values = has * salience.word_values[words]
    totals = values.sum(axis=1) + 1e-9
    repeat = (values @ has.T / np.minimum(totals, totals[:, None])) ** 2
    return owed.sum(axis=1), pays @ owed.T, referring.sum(axis=1), pays @ referring.T, repeat
