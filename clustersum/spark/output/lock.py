"""One run at a time on an output. It needs no atomic create, which object stores lack.

Each run writes a file of its own and then looks for others'. Of two runs, at least one sees the
other. A file whose process is gone, or that has not been rewritten for a minute, is removed.
"""

import json
import os
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import psutil

from clustersum.errors import OutputLockedError
from clustersum.spark.failures import SPARK_ERRORS
from clustersum.spark.hadoop_path import HadoopPath

_HEARTBEAT_SECONDS = 5
STALE_SECONDS = 60
_YIELD_SECONDS = 2


@contextmanager
def locked(folder: HadoopPath, run_id: str, jvm_pid: int) -> Iterator["Lock"]:
    lock = Lock(folder / run_id, folder, {"host": _host(), "processes": [os.getpid(), jvm_pid]})
    stop = threading.Event()
    heartbeat = threading.Thread(target=lock.beat, args=(stop,), daemon=True)
    try:
        lock.acquire()
        heartbeat.start()
        yield lock
    finally:
        stop.set()
        if heartbeat.is_alive():
            heartbeat.join()
        lock.file.delete()


class Lock:
    def __init__(self, file: HadoopPath, folder: HadoopPath, owner: dict[str, Any]) -> None:
        self.file, self._folder, self._owner = file, folder, json.dumps(owner)

    def acquire(self) -> None:
        self.file.write(self._owner)
        try:
            self._wait_for_others()
        except SPARK_ERRORS:
            self.confirm()
            raise

    def _wait_for_others(self) -> None:
        deadline = time.monotonic() + _YIELD_SECONDS
        while others := self._live_others():
            # Of two that start together, the later name yields and the earlier waits for that.
            if others[0].name < self.file.name or time.monotonic() > deadline:
                raise OutputLockedError(
                    f"run {others[0].name} is writing this output; wait for it to end "
                    f"(a dead run's lock expires within {STALE_SECONDS} seconds)"
                )
            time.sleep(0.1)

    def is_held(self) -> bool:
        return self.file.exists()

    def confirm(self) -> None:
        """A run that stalled past the expiry may have been replaced, and must not go on."""
        if not self.is_held():
            raise OutputLockedError("another run took over this output while this one stalled")

    def beat(self, stop: threading.Event) -> None:
        while not stop.wait(_HEARTBEAT_SECONDS):
            with suppress(*SPARK_ERRORS):  # a store's hiccup; the next beat may pass
                if self.file.exists():
                    self.file.write(self._owner)

    def _live_others(self) -> list[HadoopPath]:
        now = self.file.modified()  # the store's clock, not this machine's
        live = []
        for other in self._folder.children():
            if other.name == self.file.name:
                continue
            try:
                dead = now - other.modified() > STALE_SECONDS or _has_ended(other.read())
            except ValueError:  # being rewritten
                dead = False
            except SPARK_ERRORS:
                if other.exists():
                    raise
                dead = True
            if dead:
                other.delete()
            else:
                live.append(other)
        return live


def _host() -> str:
    """Process ids mean the same only within one namespace of one machine."""
    namespace = os.path.realpath("/proc/self/ns/pid").rpartition("/")[2]
    return f"{socket.gethostname()} {psutil.boot_time():.0f} {namespace}"


def _has_ended(stored: bytes) -> bool:
    owner = json.loads(stored)
    if owner["host"] != _host():
        return False
    try:
        return any(
            psutil.Process(pid).status() == psutil.STATUS_ZOMBIE for pid in owner["processes"]
        )
    except psutil.NoSuchProcess:
        return True
    except psutil.AccessDenied:
        return False
