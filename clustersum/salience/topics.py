"""Finds the unrelated topics of a document by how alike its passages are."""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from clustersum.salience.features import Features, unit_rows
from clustersum.text.words import HAS_HAN

_MOST_BLOCKS = 150  # longer documents are read in blocks of several sentences
_LEAST_PASSAGE = 3
_MOST_PASSAGES = 12
# Passages are one topic if their sentences are this alike, relative to those within each.
_RELATED = 0.265
_UNRELATED = 0.125  # and certainly two topics from here down
_MEANING = 0.6  # the weight of static vectors, which relate sentences that share no word
_CHANCE = 0.1  # a cosine below this says nothing
_DOUBT = 0.1  # added to both sides, so that passages with few repeated words are not told apart


class Topics(NamedTuple):
    labels: np.ndarray  # for each sentence
    certainty: np.ndarray  # for each topic, from 0 to 1: how clearly it stands apart


def find_topics(features: Features) -> Topics:
    """Most articles have one topic."""
    bag = features.bag
    if bag.size < 2 * _LEAST_PASSAGE:
        return Topics(np.zeros(bag.size, int), np.zeros(1))
    block_size = -(-bag.size // _MOST_BLOCKS)
    sums = _similarity_sums(features, block_size)
    cuts = _passages(sums)
    corners = sums[cuts][:, cuts]
    between = corners[1:, 1:] - corners[1:, :-1] - corners[:-1, 1:] + corners[:-1, :-1]
    sizes = cuts[1:] - cuts[:-1]
    labels, certainty = _merge(between, sizes.astype(float))
    return Topics(labels.repeat(sizes * block_size)[: bag.size], certainty)


def later_openings(features: Features, topics: Topics) -> np.ndarray:
    """For each sentence, how certainly it opens a new story, from 0 to 1."""
    document, openings = features.document, np.zeros(features.bag.size)
    if len(topics.certainty) > 1:
        for topic, row in enumerate(np.unique(topics.labels, return_index=True)[1]):
            # In Chinese, a space may be where one story's last line runs into the next story.
            run_on = " " in document.normalized[row] and HAS_HAN.search(document.normalized[row])
            if features.position[row] and document.opens_paragraph[row] and not run_on:
                openings[row] = topics.certainty[topic]
    return openings


def _similarity_sums(features: Features, block_size: int) -> np.ndarray:
    """[i, j] sums the similarity of the first i blocks to the first j, none to itself."""
    bag = features.bag
    shared = features.sentence_counts > 1
    width, blocks = int(shared.sum()) + 1, -(-bag.size // block_size)
    columns = (shared.cumsum() * shared)[bag.columns]  # column 0 collects the words said once
    cells = bag.rows // block_size * width + columns
    table = np.bincount(cells, features.tf_idf, blocks * width).reshape(blocks, width)[:, 1:]
    directions = features.directions
    if block_size > 1:
        directions = unit_rows(np.add.reduceat(directions, range(0, bag.size, block_size)))
    similarity = table @ table.T + _MEANING * (directions @ directions.T - _CHANCE).clip(0)
    similarity.flat[:: blocks + 1] = 0
    sums = np.zeros((blocks + 1, blocks + 1))
    sums[1:, 1:] = similarity.cumsum(axis=0).cumsum(axis=1)
    return sums


def _passages(sums: np.ndarray) -> np.ndarray:
    """The cuts that give the most cohesive passages, by dynamic programming."""
    blocks = len(sums) - 1
    count = max(2, min(_MOST_PASSAGES, blocks // 5 + 1))
    edges, diagonal = np.arange(blocks + 1), sums.diagonal()
    lengths = edges[:, None] - edges  # [end, start]
    cohesion = (diagonal[:, None] + diagonal - 2 * sums) / np.maximum(lengths, 1)
    cohesion[lengths < _LEAST_PASSAGE] = -np.inf
    best = [cohesion[:, 0]]
    for _ in range(count - 2):
        best.append((cohesion + best[-1]).max(axis=1))
    cuts = [blocks]
    for totals in reversed(best):
        cuts.append(int((cohesion[cuts[-1]] + totals).round(9).argmax()))
    return np.array([0, *reversed(cuts)])


def _merge(between: np.ndarray, sizes: np.ndarray) -> Topics:
    """Join the most related groups of passages until the rest are unrelated."""
    # Plain lists: at a dozen passages they are faster than arrays.
    totals, size = between.tolist(), sizes.tolist()
    labels = list(range(len(size)))
    alive = list(labels)
    while len(alive) > 1:
        scale = {
            a: (max(totals[a][a] / (size[a] - 1) / size[a], 1e-3)) ** 0.5 * size[a] for a in alive
        }
        pairs = [
            ((totals[a][b] + _DOUBT) / (scale[a] * scale[b] + _DOUBT), a, b)
            for a, b in combinations(alive, 2)
        ]
        related, a, b = max(pairs)
        if related < _RELATED:
            closest = [max(pair[0] for pair in pairs if topic in pair[1:]) for topic in alive]
            certainty = ((_RELATED - np.array(closest)) / (_RELATED - _UNRELATED)).clip(0, 1)
            return Topics(np.array([alive.index(label) for label in labels]), certainty)
        alive.remove(b)
        inside = totals[a][a] + totals[b][b] + 2 * totals[a][b]
        for other in alive:
            totals[other][a] = totals[a][other] = totals[a][other] + totals[b][other]
        totals[a][a] = inside
        size[a] += size[b]
        labels = [a if label == b else label for label in labels]
    return Topics(np.zeros(len(labels), int), np.zeros(1))
