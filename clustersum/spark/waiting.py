"""Says when a job waits for its cluster. With Spark's log off, it would hang in silence."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from pyspark.sql import SparkSession

from clustersum.spark.failures import SPARK_ERRORS

_LOOK_SECONDS, _PATIENCE_SECONDS, _REMINDER_SECONDS = 1, 15, 60


@contextmanager
def saying_while(is_waiting: Callable[[], bool], message: str) -> Iterator[None]:
    stop = threading.Event()

    def watch() -> None:
        since, due = time.monotonic(), _PATIENCE_SECONDS
        while not stop.wait(_LOOK_SECONDS):
            if not is_waiting():
                since, due = time.monotonic(), _PATIENCE_SECONDS
            elif (waited := time.monotonic() - since) >= due:
                print(message.format(f"{waited:.0f} s"), file=sys.stderr, flush=True)
                due += _REMINDER_SECONDS

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        stop.set()


def lacks_executors(spark: SparkSession) -> bool:
    """While there is work for them. The driver counts as one."""
    context: Any = spark.sparkContext
    with suppress(*SPARK_ERRORS, AttributeError):  # Spark is stopping
        tracker = context._jsc.sc().statusTracker()
        return len(tracker.getActiveJobIds()) > 0 and len(tracker.getExecutorInfos()) < 2
    return False
