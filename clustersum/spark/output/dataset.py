"""An output folder: who may write it, what it holds, and the work folder beside it."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from py4j.protocol import Py4JJavaError
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.types import StructType

from clustersum.errors import UsageError
from clustersum.spark.columns import quoted
from clustersum.spark.hadoop_path import HadoopPath
from clustersum.spark.output import publishing
from clustersum.spark.output.lock import Lock, locked
from clustersum.spark.output.record import Record


class Output:
    def __init__(self, spark: SparkSession, uri: str) -> None:
        self._spark = spark
        self.path = HadoopPath.of(spark, uri).resolved()
        parent, local = self.path.parent, self.path.local
        if parent is None or (local and local.is_mount()):
            raise UsageError(f"output {uri} is a root or a mount point; name a folder inside it")
        # Beside the output, so that one rename publishes; hidden, so that no reader lists it.
        self.work = parent / f".{self.path.name}.clustersum"

    @contextmanager
    def held(self, run_id: str) -> Iterator[Lock]:
        """Locks the output and finishes whatever a killed run left."""
        jvm: Any = self._spark._jvm
        made = False
        with suppress(Py4JJavaError):  # some stores raise, and others answer no
            made = (self.work / "locks").make_folder()
        if not made:
            raise UsageError(f"cannot write in {self.path.parent}; name an output elsewhere")
        try:
            with locked(self.work / "locks", run_id, jvm.ProcessHandle.current().pid()) as lock:
                for run in (self.work / "runs").children():
                    publishing.complete(run, self.path)
                try:
                    yield lock
                except BaseException:
                    if not (self.run_folder(run_id) / "ready").exists():
                        self.run_folder(run_id).delete()
                    raise
        finally:
            with suppress(Py4JJavaError):  # another run has just arrived
                for folder in (*self.work.children(), self.work):
                    folder.delete_if_empty()

    def run_folder(self, run_id: str) -> HadoopPath:
        return self.work / "runs" / run_id

    def earlier_run(self, mode: str) -> Record | None:
        """The record of what the output holds, if this mode may replace or update it."""
        names = [child.name for child in self.path.children()]
        if not names and (self.path.is_folder() or not self.path.exists()):
            return None
        if mode == "error":
            raise UsageError(f"output {self.path} exists; use --mode overwrite or --mode update")
        record = Record.latest(self.path)
        if record is None:
            raise UsageError(
                f"clustersum did not write {self.path}; remove it or name another output"
            )
        for uri, _ in self.path.data_files():
            *folders, name = uri[len(str(self.path)) + 1 :].split("/")
            if not (name.startswith("part-") and all("=" in folder for folder in folders)):
                raise UsageError(f"clustersum did not write {uri}; move it out of the output")
        return record

    def prepare(self, run: HadoopPath) -> None:
        """Whoever may not read the output may not read a run's work either."""
        if self.path.is_folder():
            for folder in (run, self.work / "parts"):
                if not folder.exists():
                    folder.make_folder()
                    folder.take_permissions_of(self.path)

    def pass_on(self, staged: HadoopPath) -> None:
        """The run records, the user's own hidden files and the permissions outlive the swap."""
        if self.path.is_folder():
            self.path.copy_hidden_to(staged)
            staged.take_permissions_of(self.path)

    def read(self, record: Record) -> DataFrame:
        return read_dataset(self._spark, self.path, record.columns)


def read_dataset(spark: SparkSession, path: HadoopPath, schema: StructType) -> DataFrame:
    """With its schema stated, a partition value such as 007 stays the text that it was."""
    frame = spark.read.schema(schema).parquet(path.pattern)
    return frame.select(*map(quoted, schema.names))
