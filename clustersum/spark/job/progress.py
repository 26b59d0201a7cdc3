"""A bar on a terminal and plain lines in a log, with the rate and the time left."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tqdm import tqdm

_PACE = "{rate_noinv_fmt}, {remaining} left"
_LINE = "summarized {n:,} of {total:,} documents ({percentage:.0f}%), " + _PACE
_BAR = "{percentage:3.0f}% |{bar}| {n:,}/{total:,} documents, " + _PACE


@contextmanager
def showing_progress(total: int, done: Callable[[], int]) -> Iterator[None]:
    terminal = sys.stderr.isatty()
    start, stop = time.monotonic(), threading.Event()

    def show(count: int) -> None:
        text = tqdm.format_meter(
            min(count, total),  # a retried task counts twice
            total,
            time.monotonic() - start,
            ncols=79 if terminal else None,
            unit="",
            bar_format=_BAR if terminal else _LINE,
        )
        print(
            f"\r{text}" if terminal else text,
            end="" if terminal else "\n",
            file=sys.stderr,
            flush=True,
        )

    def watch() -> None:
        while not stop.wait(0.5 if terminal else 15):
            show(done())

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
        show(total)
    finally:
        stop.set()
        watcher.join()
        if terminal:
            print(file=sys.stderr)
