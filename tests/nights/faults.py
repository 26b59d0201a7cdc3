"""Makes a local disk act as other stores do, and breaks one file operation of a run."""

import os
import shutil
import threading
from contextlib import ExitStack, contextmanager
from unittest.mock import patch

from pyspark.sql import DataFrameWriter

from clustersum.spark.hadoop_path import HadoopPath
from clustersum.spark.output import exchange

STORES = ("swap", "renames", "objects")
KINDS = ("error", "kill", "kill", "stall")
# With the weight of each as a place for the fault.
_OPERATIONS = [
    *((HadoopPath, name, 1) for name in ("exists", "read", "entries_of", "size", "modified")),
    *((HadoopPath, name, 5) for name in ("write", "rename", "delete", "make_folder")),
    (DataFrameWriter, "parquet", 10),
    (exchange, "exchange", 10),
    (os, "link", 1),
]


class Killed(BaseException):
    pass


@contextmanager
def behaving_as(store):
    with ExitStack() as stack:
        if store != "swap":
            stack.enter_context(patch.object(exchange, "assemble", lambda *_: False))
        if store == "objects":
            stack.enter_context(patch.object(HadoopPath, "renames_atomically", False))
        yield


class Fault:
    """Strikes once `countdown` is used up: before, amid or after that operation.

    An error passes, a kill stops every later operation too, and a stall calls `meanwhile`.
    """

    def __init__(self, kind, countdown, moment, store, meanwhile):
        self.kind, self.countdown, self.moment = kind, countdown, moment
        self.store, self.meanwhile = store, meanwhile
        self.weight, self.struck = 0, None

    @contextmanager
    def armed(self):
        with ExitStack() as stack:
            for owner, name, weight in _OPERATIONS:
                stack.enter_context(patch.object(owner, name, self._wrap(owner, name, weight)))
            yield

    def _wrap(self, owner, name, weight):
        real = getattr(owner, name)

        def operation(*arguments, **options):
            if self.struck and self.kind == "kill":
                raise Killed
            if self.struck or threading.current_thread() is not threading.main_thread():
                return real(*arguments, **options)
            self.weight += weight
            if self.weight <= self.countdown:
                return real(*arguments, **options)
            self.struck = f"{self.kind} {self.moment} {name} {arguments[0]}"
            if self.kind == "stall":
                self.meanwhile()
                return real(*arguments, **options)
            if self.moment == "after":
                self.kind, kind = "error", self.kind  # so that the operation's own calls pass
                real(*arguments, **options)
                self.kind = kind
            elif self.moment == "amid":
                self._half(name, *arguments)
            raise Killed if self.kind == "kill" else OSError("503 Slow Down")

        return operation

    def _half(self, name, path, *rest):
        if name == "write" and rest and self.store != "objects":
            path.local.parent.mkdir(parents=True, exist_ok=True)
            path.local.write_text(rest[0][: len(rest[0]) // 2])
        elif name == "rename" and self.store == "objects":
            shutil.copy(path.local, rest[0].local)
        elif name == "delete" and path.local.is_dir():
            for file in sorted(f for f in path.local.rglob("*") if f.is_file())[::2]:
                file.unlink()
