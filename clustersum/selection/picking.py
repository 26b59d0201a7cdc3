"""What each cluster contributes. Each function gives one row for each cluster, best first."""

import numpy as np

from clustersum.selection.clustering import Clusters, squared_distances

PARAPHRASE = 0.85  # the cosine from which two sentences make one point


def best_members(labels: np.ndarray, merits: np.ndarray) -> list[int]:
    best: dict[int, int] = {}
    order = (-merits).argsort(kind="stable")
    for row, label in zip(order.tolist(), labels[order].tolist(), strict=True):
        best.setdefault(label, row)
    return list(best.values())


def nearest_unused(points: np.ndarray, clusters: Clusters) -> list[int]:
    """Each centre in turn takes the nearest sentence left, which then counts as its member."""
    taken: list[int] = []
    free = np.ones(len(points), bool)
    for start in range(0, len(clusters.centres), 256):
        for distances in squared_distances(clusters.centres[start : start + 256], points):
            taken.append(int(np.where(free, distances, np.inf).argmin()))
            free[taken[-1]] = False
    clusters.labels[taken] = np.arange(len(taken))
    return _largest_first(taken, clusters.labels)


def nearest_members(vectors: np.ndarray, labels: np.ndarray) -> list[int]:
    """Each cluster's member nearest the mean of its members, by Euclidean distance."""
    sums = np.zeros((labels.max() + 1, vectors.shape[1]))
    np.add.at(sums, labels, vectors)
    means = sums / np.bincount(labels)[:, None]
    distances = ((vectors - means[labels]) ** 2).sum(axis=1).round(6)
    return _largest_first(best_members(labels, -distances), labels)


def _largest_first(rows: list[int], labels: np.ndarray) -> list[int]:
    sizes = np.bincount(labels)
    return sorted(rows, key=lambda row: (-sizes[labels[row]], row))
