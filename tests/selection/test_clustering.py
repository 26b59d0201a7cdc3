import numpy as np
import pytest
from sklearn.cluster import KMeans

from clustersum.selection.clustering import cluster, project
from clustersum.selection.picking import (
    nearest_members,
    nearest_unused,
)
from clustersum.settings import Settings

EUCLIDEAN = Settings(distance="euclidean")


@pytest.mark.parametrize("seed", range(10))
def test_euclidean_k_means_is_scikit_learns(seed):
    points = np.random.default_rng(seed).normal(size=(40, 16))
    expected = KMeans(6, random_state=EUCLIDEAN.seed).fit(points)
    assert cluster(points, 6, EUCLIDEAN).labels.tolist() == expected.labels_.tolist()


@pytest.mark.parametrize(
    "settings", [Settings(), EUCLIDEAN, Settings(algorithm="gmm"), Settings(pca=2)]
)
@pytest.mark.parametrize("seed", range(5))
def test_no_cluster_is_empty_even_among_equal_points(settings, seed):
    random = np.random.default_rng(seed)
    points = project(random.normal(size=(3, 8))[random.integers(3, size=12)], settings)
    assert set(cluster(points, 7, settings).labels) == set(range(7))


def test_restarts_never_loosen_the_clusters():
    points = project(np.random.default_rng(0).normal(size=(60, 8)), Settings())
    assert (
        cluster(points, 8, Settings(restarts=25)).inertia < cluster(points, 8, Settings()).inertia
    )


def test_many_points_are_clustered_in_stretches():
    points = np.random.default_rng(0).normal(size=(4100, 4))
    assert len(set(cluster(points, 101, EUCLIDEAN, np.ones(4100)).labels)) == 101


@pytest.mark.parametrize("seed", range(20))
def test_in_a_cluster_of_two_the_earlier_wins(seed):
    points = np.random.default_rng(seed).normal(size=(2, 384)).astype(np.float16).astype(float)
    clusters = cluster(points, 1, EUCLIDEAN)
    assert nearest_unused(points, clusters) == nearest_members(points, clusters.labels) == [0]
