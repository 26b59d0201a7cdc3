"""Finds the unrelated topics of a document by how alike its passages are."""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from clustersum.salience.features import Features, unit_rows

_BLOCKS_IN_A_PASSAGE = 13  # longer documents are read in blocks of several sentences
_LEAST_PASSAGE = 3
_USUAL_PASSAGES, _MOST_PASSAGES = 12, 100
# Passages are one topic if their sentences are this alike, relative to those within each.
_RELATED = 0.265
_UNRELATED = 0.125  # and certainly two topics from here down
_MEANING = 0.6  # the weight of static vectors, which relate sentences that share no word
_CHANCE = 0.2  # a cosine below this says nothing
_DOUBT = 0.1  # added to both sides, so that passages with few repeated words are not told apart


class Topics(NamedTuple):
    labels: np.ndarray  # for each sentence
    certainty: np.ndarray  # for each topic, from 0 to 1: how clearly it stands apart
    openings: np.ndarray  # the first sentence of each later topic


def one_topic(size: int) -> Topics:
    return Topics(np.zeros(size, int), np.zeros(1), np.zeros(0, int))


def find_topics(features: Features, room: int | None) -> Topics:
    """Most articles have one. `room` is how many a summary could cover; None is any number."""
    bag = features.bag
    if bag.size < 2 * _LEAST_PASSAGE:
        return one_topic(bag.size)
    most = _MOST_PASSAGES if room is None else min(_MOST_PASSAGES, max(_USUAL_PASSAGES, 2 * room))
    block_size = -(-bag.size // (_BLOCKS_IN_A_PASSAGE * min(most, 50)))
    sums = _similarity_sums(features, block_size)
    cuts = _passages(sums, most)
    corners = sums[cuts][:, cuts]
    between = corners[1:, 1:] - corners[1:, :-1] - corners[:-1, 1:] + corners[:-1, :-1]
    sizes = cuts[1:] - cuts[:-1]
    labels, certainty = _merge(between, sizes.astype(float))
    labels = labels.repeat(sizes)
    if len(certainty) > 1:
        labels = _with_edges_settled(labels, np.diff(np.diff(sums, axis=0), axis=1))
    labels, real = labels.repeat(block_size)[: bag.size], features.real.nonzero()[0]
    openings = np.sort(real[np.unique(labels[real], return_index=True)[1]])[1:]
    return Topics(labels, certainty, openings)


def _with_edges_settled(labels: np.ndarray, similarity: np.ndarray) -> np.ndarray:
    """Cutting leaves a loose sentence to the looser passage. It belongs to the more alike."""
    labels = labels.copy()
    for cut in np.flatnonzero(np.diff(labels)) + 1:
        sides = labels[cut - 1], labels[cut]
        for block, other in ((cut - 1, sides[1]), (cut, sides[0])):
            own, theirs = (
                similarity[block, labels == labels[block]],
                similarity[block, labels == other],
            )
            if len(own) > 1 and theirs.mean() > own.mean() + 1e-6:
                labels[block] = other
                break
    return labels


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


def _passages(sums: np.ndarray, most: int) -> np.ndarray:
    """The cuts that give the most cohesive passages, by dynamic programming."""
    blocks = len(sums) - 1
    count = max(2, min(most, blocks // 5 + 1))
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


def _merge(between: np.ndarray, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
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
            return np.array([alive.index(label) for label in labels]), certainty
        alive.remove(b)
        inside = totals[a][a] + totals[b][b] + 2 * totals[a][b]
        for other in alive:
            totals[other][a] = totals[a][other] = totals[a][other] + totals[b][other]
        totals[a][a] = inside
        size[a] += size[b]
        labels = [a if label == b else label for label in labels]
    return np.zeros(len(labels), int), np.zeros(1)
