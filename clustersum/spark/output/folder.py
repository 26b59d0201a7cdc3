"""An output folder: who may write it, and the work folder beside it."""

import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime

from pyspark.sql import SparkSession

from clustersum.errors import ClustersumError, UsageError
from clustersum.spark.failures import SPARK_ERRORS, root_cause
from clustersum.spark.hadoop_path import HadoopPath, java_class, resolved
from clustersum.spark.output import publishing
from clustersum.spark.output.access import copy_access
from clustersum.spark.output.lock import Lock, locked
from clustersum.spark.output.record import Record

_STORE_ERRORS = (*SPARK_ERRORS, OSError, ClustersumError)


class Output:
    def __init__(self, spark: SparkSession, uri: str) -> None:
        self.path = HadoopPath.of(spark, uri).resolved()
        if not self.path.name or (self.path.local and self.path.local.is_mount()):
            raise UsageError(f"output {uri} is a root or a mount point; name a folder inside it")
        # Beside the output, so that a rename publishes; hidden, so that no reader lists it.
        self.work = self.path.parent / f".{self.path.name}.clustersum"
        self.checkpoints = self.work / "parts"

    def refuse_overlap(self, inputs: list[str]) -> None:
        mine = f"{self.path}/"
        for uri in inputs:
            theirs = resolved(uri).rstrip("/") + "/"
            if mine.startswith(theirs) or theirs.startswith(mine):
                raise UsageError(f"output {self.path} overlaps input {uri}; name another output")

    @contextmanager
    def held(self) -> Iterator["Run"]:
        """Locks the output and finishes whatever a killed run left."""
        now = datetime.now(UTC)
        run_id = f"{now:%Y%m%dT%H%M%S}-{uuid.uuid4().hex[:8]}"
        jvm_pid = java_class(self.path.spark, "java.lang.ProcessHandle").current().pid()
        self._make_work_folder()
        try:
            with locked(self.work / "locks", run_id, jvm_pid) as lock:
                run = Run(run_id, now.isoformat(timespec="seconds"), self, lock)
                try:
                    for earlier in (self.work / "runs").children():
                        lock.confirm()
                        publishing.finish(earlier, self.path, run_id, lock.confirm)
                    self._prepare(run.folder, self.checkpoints)
                    yield run
                except BaseException:
                    with suppress(*_STORE_ERRORS):
                        if not publishing.has_begun(run.folder):
                            run.folder.delete()
                    lock.confirm()  # whatever failed, to have been replaced is the reason
                    raise
        finally:
            with suppress(*_STORE_ERRORS):  # another run has just arrived
                for folder in (*self.work.children(), self.work):
                    folder.delete_if_empty()

    def _make_work_folder(self) -> None:
        try:
            (self.work / "locks").make_folder()
        except _STORE_ERRORS as error:
            cause = root_cause(error)
            wrong_place = isinstance(error, PermissionError | NotADirectoryError | FileExistsError)
            if wrong_place or re.search("AccessControl|AccessDenied|ParentNotDir", cause):
                problem = f"cannot write in {self.path.parent} ({cause})"
                raise UsageError(f"{problem}; name an output elsewhere") from None
            raise

    def _prepare(self, *folders: HadoopPath) -> None:
        """Whoever may not read the output may not read a run's work either."""
        for folder in folders if self.path.is_folder() else ():
            folder.make_folder()
            copy_access(self.path, folder)


@dataclass(frozen=True)
class Run:
    id: str
    started: str
    output: Output
    lock: Lock

    @property
    def folder(self) -> HadoopPath:
        return self.output.work / "runs" / self.id

    @property
    def staged(self) -> HadoopPath:
        return publishing.staged_in(self.folder)

    def publish(self, record: Record, added: list[str], retired: list[str]) -> None:
        record.write(self.staged)
        journal = publishing.Journal(self.id, added, retired, Record.file_name(record.number))
        publishing.publish(self.folder, self.output.path, journal, self.lock.confirm)
        if self.lock.is_held():
            for leftover in (self.folder / "journal", self.folder, self.output.checkpoints):
                leftover.delete()
