"""Frames that are cached for one run. The session may be shared, so its other frames stay."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from pyspark import StorageLevel
from pyspark.sql import DataFrame

Cache = Callable[[DataFrame], DataFrame]
Keep = Callable[[DataFrame], DataFrame]  # computes a frame now, and cuts it from its past


@contextmanager
def caching() -> Iterator[Cache]:
    with ExitStack() as stack:

        def cache(frame: DataFrame) -> DataFrame:
            if not frame.storageLevel.useDisk and not frame.storageLevel.useMemory:
                stack.callback(frame.persist(StorageLevel.DISK_ONLY).unpersist)
            return frame

        yield cache
