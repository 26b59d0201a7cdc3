"""One run at a time on an output. It needs no atomic create, which object stores lack.

Each run writes a file of its own and then looks for others'. Of two runs, at least one sees the
other. A file whose process is gone, or that has not been rewritten for a minute, is removed.
Another machine's file is watched until it is rewritten or expires: a driver that its cluster
restarts finds its predecessor's, only seconds old.
"""

import json
import os
import socket
import sys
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
_YIELD_SECONDS = 3
_POLL_SECONDS = 0.5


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
        self._seen: dict[str, tuple[float, bool | None]] = {}  # its first time, and _is_running

    def acquire(self) -> None:
        self.file.write(self._owner)
        try:
            self._wait_for_others()
        except SPARK_ERRORS:
            self.confirm()
            raise

    def _wait_for_others(self) -> None:
        deadlines: dict[str, float] = {}
        told = False
        while others := self._others():
            for name in (name for name, alive in others.items() if alive):
                # Of two that start together, the later name yields and the earlier waits for that.
                deadline = deadlines.setdefault(name, time.monotonic() + _YIELD_SECONDS)
                if name < self.file.name or time.monotonic() > deadline:
                    raise OutputLockedError(
                        f"run {name} is writing this output; wait for it to end"
                    )
            if not (told or any(others.values())):
                told = True
                print(
                    f"waiting up to {STALE_SECONDS} seconds to see whether run {min(others)} lives",
                    file=sys.stderr,
                    flush=True,
                )
            self._pause()
            self.file.write(self._owner)

    def _pause(self) -> None:
        time.sleep(_POLL_SECONDS)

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

    def _others(self) -> dict[str, bool]:
        """Removes the dead. Of each other run, whether it has shown that it lives."""
        now = self.file.modified()  # the store's clock, not this machine's
        others = {}
        for other in self._folder.children():
            if other.name == self.file.name:
                continue
            try:
                modified = other.modified()
            except SPARK_ERRORS:
                if other.exists():
                    raise
                continue
            if other.name not in self._seen:
                self._seen[other.name] = modified, _is_running(other)
            first, running = self._seen[other.name]
            if running is False or now - modified > STALE_SECONDS:
                other.delete()
            else:
                others[other.name] = running or modified != first
        return others


def _host() -> str:
    """Process ids mean the same only within one namespace of one machine."""
    namespace = os.path.realpath("/proc/self/ns/pid").rpartition("/")[2]
    return f"{socket.gethostname()} {psutil.boot_time():.0f} {namespace}"


def _is_running(lock: HadoopPath) -> bool | None:
    """None where only its heartbeat can tell."""
    try:
        owner = json.loads(lock.read())
    except (ValueError, *SPARK_ERRORS):  # being rewritten, or its run died in doing that
        return None
    if owner["host"] != _host():
        return None
    try:
        return all(
            psutil.Process(pid).status() != psutil.STATUS_ZOMBIE for pid in owner["processes"]
        )
    except psutil.NoSuchProcess:
        return False
    except psutil.AccessDenied:
        return None
