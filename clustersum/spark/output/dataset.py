"""The rows that an output holds. Its files are the truth: a user may remove old partitions."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import StructType

from clustersum.errors import UsageError
from clustersum.spark.columns import quoted
from clustersum.spark.files import FILE, files_below, in_files, metadata_of, with_file
from clustersum.spark.hadoop_path import HadoopPath
from clustersum.spark.output.record import Record
from clustersum.spark.prefix import swapped, swapped_schema

RUN = "summary_run"  # the number of the run that wrote a row
MEMBERS = "source_ids"  # of a group's documents
PLACE = "__place"  # of a row in its FILE


@dataclass
class StoredFile:
    counts: Counter[str] = field(default_factory=Counter)  # by status
    marked: Counter[str] = field(default_factory=Counter)  # rows, by the mark that they have
    runs: set[int] = field(default_factory=set)  # of its marked rows


@dataclass(frozen=True)
class Dataset(ABC):
    record: Record  # the latest
    files: list[str]
    rows: DataFrame  # its columns, FILE and PLACE

    @abstractmethod
    def record_of(self, number: int) -> Record | None: ...

    def within(self, files: Iterable[str]) -> Column:
        """A condition by which Spark leaves the other files unopened."""
        return in_files(files)

    @property
    def id(self) -> str:
        return self.record.schema.names[0]

    @property
    def partitions(self) -> list[str]:
        return self.record.schema_names(self.record.settings.partition_by)

    @property
    def is_grouped(self) -> bool:
        return "source:" in self.record.schema["sentences"].dataType.simpleString()

    @property
    def has_stories(self) -> bool:
        return self.record.has_stories

    @property
    def members(self) -> Column:
        """Of a group from version 1, only the documents that gave a sentence are known."""
        if self.has_stories:
            return F.col("ids").cast("array<string>")
        picked = F.col("sentences.source")
        return F.coalesce(MEMBERS, picked) if MEMBERS in self.rows.columns else picked

    def survey(self, rows: DataFrame, **marks: Column) -> dict[str, StoredFile]:
        """Counts each file's rows. It reads only `status`, RUN and what `marks` need."""
        counted = rows.groupBy(FILE, "status", RUN).agg(
            F.count("*").alias("__rows"), *(F.count_if(c).alias(n) for n, c in marks.items())
        )
        files = {uri: StoredFile() for uri in self.files}
        for row in counted.collect():
            file = files[row[FILE]]
            file.counts[row.status] += row["__rows"]
            file.marked.update({name: row[name] for name in marks})
            if any(row[name] for name in marks):
                file.runs.add(row[RUN])
        return files


@dataclass(frozen=True)
class FolderDataset(Dataset):
    path: HadoopPath

    @classmethod
    def open(cls, path: HadoopPath) -> "FolderDataset | None":
        """None if nothing is there. Refuses what clustersum did not write."""
        if not path.names() and (path.is_folder() or not path.exists()):
            return None
        record = Record.latest(path)
        if record is None:
            raise UsageError(f"clustersum did not write {path}; name another output")
        files = files_below(path.spark, [str(path)])
        for uri in files:
            *folders, name = uri[len(str(path)) + 1 :].split("/")
            if not (name.startswith("part-") and all("=" in folder for folder in folders)):
                raise UsageError(f"clustersum did not write {uri}; move it out of the output")
        rows = read_dataset(path, record.schema, record.prefix)
        if RUN not in rows.columns:  # in version 1, all rows have the latest run's recipe
            rows = rows.withColumn(RUN, run_column(record.number))
        return cls(record, files, rows, path)

    def record_of(self, number: int) -> Record | None:
        return Record.read(self.path, number)


def run_column(number: int) -> Column:
    """Nullable like every other column, so that all files have one schema."""
    return F.when(F.col("status").isNotNull(), number)


def read_dataset(path: HadoopPath, schema: StructType, prefix: str | None) -> DataFrame:
    """With its schema stated, a partition value such as 007 stays the text that it was."""
    frame = path.spark.read.schema(swapped_schema(schema, prefix)).parquet(path.pattern)
    own = (F.col(quoted(swapped(name, prefix))).alias(name) for name in schema.names)
    return with_file(frame).select(*own, FILE, metadata_of(frame)["row_index"].alias(PLACE))
