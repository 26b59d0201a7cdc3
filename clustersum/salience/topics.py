"""Finds the unrelated topics of a document by how alike its passages are."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from clustersum.salience.features import Features, unit_rows

_BLOCKS_IN_A_PASSAGE = 13  # longer documents are read in blocks of several sentences
_LEAST_PASSAGE = 3
_MOST_CELLS = 150_000  # of a stack of documents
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


def find_topics(features: Features, rooms: Sequence[int] | None) -> list[Topics]:
    """Most articles have one. `rooms` says how many each summary could cover; None is any."""
    texts = features.bag.texts
    most = np.full(len(texts.sizes), _MOST_PASSAGES)
    if rooms is not None:
        most = (2 * np.array(rooms)).clip(_USUAL_PASSAGES, _MOST_PASSAGES)
    block_sizes = -(-texts.sizes // (_BLOCKS_IN_A_PASSAGE * np.minimum(most, 50)))
    blocks = -(-texts.sizes // block_sizes)
    counts = np.maximum(2, np.minimum(most, blocks // 5 + 1))
    similarities = _Similarities(features, block_sizes)
    found = list(map(one_topic, texts.sizes.tolist()))
    for numbers in _of_like_size(blocks):
        similarity = similarities.stacked(numbers, blocks[numbers])
        between, sizes = _passages(similarity, blocks[numbers], counts[numbers])
        merged, certainty = _merge(between, sizes)
        for place in np.flatnonzero(merged.any(axis=1, where=sizes > 0)).tolist():
            number, own = numbers[place], sizes[place] > 0
            topics, labels = np.unique(merged[place, own], return_inverse=True)
            square = similarity[place, : blocks[number], : blocks[number]]
            labels = _with_edges_settled(labels.repeat(sizes[place, own]), square)
            labels = labels.repeat(block_sizes[number])[: texts.sizes[number]]
            real = features.real[texts.of(number)].nonzero()[0]
            openings = np.sort(real[np.unique(labels[real], return_index=True)[1]])[1:]
            found[number] = Topics(labels, certainty[place, topics], openings)
    return found


def _of_like_size(blocks: np.ndarray) -> Iterator[np.ndarray]:
    """The documents that can hold two passages, in stacks that need little padding."""
    order = blocks.argsort()
    order = order[blocks[order] >= 2 * _LEAST_PASSAGE]
    while len(order):
        widest = int(blocks[order[0]] * 1.3 + 8)
        size = min(blocks[order].searchsorted(widest), 1 + _MOST_CELLS // widest**2)
        yield order[:size]
        order = order[size:]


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


class _Similarities:
    """Of each two blocks of a document, by shared words and static vectors."""

    def __init__(self, features: Features, block_sizes: np.ndarray) -> None:
        self._features, self._block_sizes, bag = features, block_sizes, features.bag
        shared = features.sentence_counts > 1
        self._widths = bag.own_words.sum(shared) + 1
        columns = (bag.own_words.before(shared) + 1) * shared  # 0 collects the words said once
        starts = bag.texts.place // bag.texts.spread(block_sizes) * bag.texts.spread(self._widths)
        self._cells = starts[bag.rows] + columns[bag.columns]

    def stacked(self, numbers: np.ndarray, blocks: np.ndarray) -> np.ndarray:
        """Padded with zeros. No block is like itself."""
        features, widest = self._features, blocks.max()
        words = np.zeros((len(numbers), widest, widest))
        cosines = np.zeros(words.shape, np.float32)
        for place, (number, size) in enumerate(zip(numbers.tolist(), blocks.tolist(), strict=True)):
            entries, width = features.bag.entries_of(number), self._widths[number]
            table = np.bincount(self._cells[entries], features.tf_idf[entries], size * width)
            table = table.reshape(size, width)[:, 1:]
            directions = features.directions[features.bag.texts.of(number)]
            if (step := self._block_sizes[number]) > 1:
                directions = unit_rows(np.add.reduceat(directions, range(0, len(directions), step)))
            words[place, :size, :size] = table @ table.T
            cosines[place, :size, :size] = directions @ directions.T
        words += _MEANING * np.maximum(cosines - _CHANCE, 0)
        words.reshape(len(numbers), -1)[:, :: widest + 1] = 0
        return words


def _passages(
    similarity: np.ndarray, blocks: np.ndarray, counts: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The most cohesive ones, by dynamic programming: each two's summed similarity, and sizes."""
    every, edges = np.arange(len(blocks)), np.arange(similarity.shape[1] + 1)
    sums = np.zeros((len(every), len(edges), len(edges)))  # of the first i blocks to the first j
    sums[:, 1:, 1:] = similarity.cumsum(axis=1).cumsum(axis=2)
    diagonal, lengths = sums.diagonal(axis1=1, axis2=2), edges - edges[:, None]  # [start, end]
    cohesion = (diagonal[:, :, None] + diagonal[:, None] - 2 * sums) / np.maximum(lengths, 1)
    cohesion += np.where(lengths < _LEAST_PASSAGE, -np.inf, 0)
    best = [cohesion[:, 0]]
    for _ in range(counts.max() - 2):
        best.append((cohesion + best[-1][:, :, None]).max(axis=1))
    ends = [blocks]
    for before, totals in reversed(list(enumerate(best, 1))):
        start = (cohesion[every, :, ends[-1]] + totals).round(9).argmax(axis=1)
        ends.append(np.where(before < counts, start, blocks))
    cuts = np.array([0 * blocks, *reversed(ends)]).T
    corners = sums[every[:, None, None], cuts[:, :, None], cuts[:, None]]
    return np.diff(np.diff(corners, axis=1), axis=2), np.diff(cuts)


def _merge(between: np.ndarray, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Joins the most related groups of passages until the rest are unrelated.

    Gives each passage's first fellow, and how clearly each such group stands apart.
    """
    every, width = np.arange(len(sizes)), sizes.shape[1]
    sizes, labels, upper = (
        sizes.copy(),
        np.tile(np.arange(width), (len(sizes), 1)),
        ~np.tri(width, dtype=bool),
    )
    while True:
        within = between.diagonal(axis1=1, axis2=2) / np.maximum(sizes * (sizes - 1), 1)
        scale, alive = np.maximum(within, 1e-3) ** 0.5 * sizes, sizes > 0
        related = (between + _DOUBT) / (scale[:, :, None] * scale[:, None] + _DOUBT)
        related = np.where(alive[:, :, None] & alive[:, None] & upper, related, -np.inf)
        kept, gone = np.divmod(related.reshape(len(every), -1).argmax(axis=1), width)
        merging = np.flatnonzero(related[every, kept, gone] >= _RELATED)
        if not len(merging):
            closest = np.maximum(related.max(axis=1), related.max(axis=2))
            return labels, ((_RELATED - closest) / (_RELATED - _UNRELATED)).clip(0, 1)
        kept, gone = kept[merging], gone[merging]
        between[merging, kept] += between[merging, gone]
        between[merging, :, kept] += between[merging, :, gone]
        sizes[merging, kept] += sizes[merging, gone]
        sizes[merging, gone] = 0
        labels[merging] = np.where(labels[merging] == gone[:, None], kept[:, None], labels[merging])
