"""Clusters one document's sentence vectors. No cluster is empty, and ties go by position."""

import warnings
from dataclasses import dataclass

import numpy as np

from clustersum.salience.features import unit_rows
from clustersum.settings import Settings

_MOST_ITERATIONS = 100
_MOST_POINTS = 2000  # more are clustered stretch by stretch, so that time stays linear
_MOST_FULL_COVARIANCE = 32  # with more dimensions than sentences, a full covariance is singular
_LEAST_SILHOUETTE = 0.02
_COST_OF_A_CLUSTER = 0.01
_DIGITS = 7  # distances that agree this far are a tie


@dataclass
class Clusters:
    labels: np.ndarray
    centres: np.ndarray
    inertia: float


def project(vectors: np.ndarray, settings: Settings) -> np.ndarray:
    """The space that is clustered: unit vectors for cosine distance, after the optional PCA."""
    points = vectors.astype(float)
    if settings.pca and len(points) > 1:
        from sklearn.decomposition import PCA

        reducer = PCA(min(settings.pca, *points.shape), random_state=settings.seed)
        with np.errstate(invalid="ignore"):  # equal vectors have no variance to explain
            points = reducer.fit_transform(points)
    return unit_rows(points) if settings.distance == "cosine" else points


def cluster(
    points: np.ndarray, k: int, settings: Settings, weights: np.ndarray | None = None
) -> Clusters:
    if len(points) > _MOST_POINTS and k > 50:
        return _by_halves(points, k, settings, weights)
    if settings.algorithm == "gmm" and len(points) > 1:
        return _mixture(points, k, settings)
    starts = [] if weights is None else [_salient_start(points, k, weights)]
    if len(starts) < settings.restarts:
        from sklearn.cluster import kmeans_plusplus

        random = np.random.RandomState(settings.seed)
        while len(starts) < settings.restarts:
            starts.append(kmeans_plusplus(points, k, sample_weight=weights, random_state=random)[1])
    spherical = settings.distance == "cosine"
    weights = np.ones(len(points)) if weights is None else weights
    runs = (_k_means(points, points[start], weights, spherical) for start in starts)
    return min(runs, key=lambda run: round(run.inertia, _DIGITS))


def natural_count(points: np.ndarray, most: int, settings: Settings) -> int:
    """The number of clusters with the best silhouette, or 1 where none stands out."""
    from sklearn.metrics import silhouette_score

    sample = points[:: 1 + len(points) // 500]
    distances = np.sqrt(squared_distances(sample, sample).clip(0))
    np.fill_diagonal(distances, 0)
    merits = {1: _LEAST_SILHOUETTE}
    for k in range(2, min(most, len(sample) // 2) + 1):
        labels = cluster(sample, k, settings, np.ones(len(sample))).labels
        if len(set(labels)) > 1:
            fit = silhouette_score(distances, labels, metric="precomputed")
            merits[k] = round(fit - _COST_OF_A_CLUSTER * k, _DIGITS)
    return max(merits, key=merits.__getitem__)


def squared_distances(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    own, theirs = (np.einsum("ij,ij->i", rows, rows) for rows in (points, centres))
    return (own[:, None] - 2 * (points @ centres.T) + theirs).round(_DIGITS)


def _salient_start(points: np.ndarray, k: int, weights: np.ndarray) -> np.ndarray:
    """k-means++ without chance: always the point with the most weight far from every start."""
    distances = squared_distances(points, points)
    starts = [int(weights.argmax())]
    nearest = distances[starts[0]].copy()
    for _ in range(k - 1):
        nearest[starts[-1]] = -np.inf
        starts.append(int((weights * nearest).argmax()))
        np.minimum(nearest, distances[starts[-1]], out=nearest)
    return np.array(starts)


def _k_means(
    points: np.ndarray, centres: np.ndarray, weights: np.ndarray, spherical: bool
) -> Clusters:
    # Not scikit-learn's KMeans: it has no cosine distance, and its checks cost more than this.
    rows, clusters = np.arange(len(points)), np.arange(len(centres))[:, None]
    labels = np.full(len(points), -1)
    for _ in range(_MOST_ITERATIONS):
        distances = squared_distances(points, centres)
        previous, labels = labels, distances.argmin(axis=1)
        own = distances[rows, labels]
        _refill(labels, own, len(centres))
        if (labels == previous).all():
            break
        members = (labels == clusters) * weights
        centres = members @ points / members.sum(axis=1, keepdims=True)
        centres = unit_rows(centres) if spherical else centres
    return Clusters(labels, centres, float(weights @ own))


def _refill(labels: np.ndarray, distances: np.ndarray, k: int) -> None:
    """Give each empty cluster the point that is farthest from its centre and not alone."""
    sizes = np.bincount(labels, minlength=k)
    for empty in (sizes == 0).nonzero()[0]:
        row = np.where(sizes[labels] > 1, distances, -np.inf).argmax()
        sizes[labels[row]] -= 1
        labels[row], sizes[empty] = empty, 1


def _mixture(points: np.ndarray, k: int, settings: Settings) -> Clusters:
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.mixture import GaussianMixture

    shape = "full" if points.shape[1] <= _MOST_FULL_COVARIANCE else "diag"
    mixture = GaussianMixture(
        k, covariance_type=shape, n_init=settings.restarts, random_state=settings.seed
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        labels = mixture.fit_predict(points)
    own = ((points - mixture.means_[labels]) ** 2).sum(axis=1)
    _refill(labels, own, k)
    return Clusters(labels, mixture.means_, float(own.sum()))


def _by_halves(
    points: np.ndarray, k: int, settings: Settings, weights: np.ndarray | None
) -> Clusters:
    middle = len(points) // 2
    first, second = (
        cluster(points[half], share, settings, None if weights is None else weights[half])
        for half, share in ((slice(middle), k // 2), (slice(middle, None), k - k // 2))
    )
    return Clusters(
        np.concatenate([first.labels, second.labels + k // 2]),
        np.concatenate([first.centres, second.centres]),
        first.inertia + second.inertia,
    )
