"""Arrays that hold the items of many owners, end to end. No owner's result depends on another."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

Item = TypeVar("Item")


class Segments:
    """The items run along an array's last axis. Every owner has at least one."""

    def __init__(self, sizes: ArrayLike) -> None:
        self.sizes = np.asarray(sizes, np.intp)
        self.edges = np.concatenate([[0], self.sizes.cumsum()])
        self.starts = self.edges[:-1]
        self.owner = np.arange(len(self.sizes)).repeat(self.sizes)
        self.place = np.arange(len(self.owner)) - self.spread(self.starts)  # among its owner's
        self._edges = self.edges.tolist()

    def of(self, owner: int) -> slice:
        return slice(self._edges[owner], self._edges[owner + 1])

    def spread(self, values: np.ndarray) -> np.ndarray:
        """From a value for each owner to one for each item."""
        return values.repeat(self.sizes, axis=-1)

    def sum(self, values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(values, self.starts, axis=-1)

    def mean(self, values: np.ndarray) -> np.ndarray:
        return self.sum(values) / self.sizes

    def before(self, whole: np.ndarray) -> np.ndarray:
        """The sum of its owner's earlier items. Whole numbers, as they add up exactly."""
        running = whole.cumsum() - whole
        return running - self.spread(running[self.starts])

    def previous(self, values: np.ndarray) -> np.ndarray:
        shifted = np.concatenate([values[:1], values[:-1]])
        shifted[self.starts] = 0
        return shifted

    def following(self, values: np.ndarray) -> np.ndarray:
        shifted = np.concatenate([values[1:], values[:1]])
        shifted[self.edges[1:] - 1] = 0
        return shifted


def batches(items: Iterable[Item], size: Callable[[Item], int], most: int) -> Iterator[list[Item]]:
    """Each ends with the item that brings it to `most`."""
    batch, total = [], 0
    for item in items:
        batch.append(item)
        if (total := total + size(item)) >= most:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch
