"""Stages a change of the dataset. Only the files that lose a row are written again."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import StructType

from clustersum.errors import ClustersumError
from clustersum.spark.columns import empty_frame, quoted
from clustersum.spark.files import FILE, files_below
from clustersum.spark.hadoop_path import HadoopPath
from clustersum.spark.output.access import copy_access
from clustersum.spark.output.dataset import PLACE, RUN, Dataset, StoredFile, read_dataset
from clustersum.spark.output.folder import Run
from clustersum.spark.output.record import Record
from clustersum.spark.pipeline.documents import HASH
from clustersum.spark.prefix import swapped


@dataclass(frozen=True)
class Removal:
    """The stored rows that go."""

    files: dict[str, StoredFile] = field(default_factory=dict)  # all of the dataset's
    whole: frozenset[str] = frozenset()  # files that lose every row
    rows: DataFrame | None = None  # FILE and PLACE of others


@dataclass(frozen=True)
class Change:
    number: int  # of the run
    schema: StructType
    partitions: list[str]
    prefix: str | None
    stored: Dataset | None
    removal: Removal
    new: DataFrame | None = None
    new_count: int = 0


@dataclass(frozen=True)
class Staged:
    written: Counter[str]  # by status, as read back: the new rows
    copied: int
    dataset_counts: dict[str, int]
    publish: Callable[[Record], None]


def stage(run: Run, change: Change) -> Staged:
    stored, removal = change.stored, change.removal
    sizes = {uri: file.counts.total() for uri, file in removal.files.items()}
    lost = Counter({uri: sizes[uri] for uri in removal.whole})
    if removal.rows:
        lost |= dict(map(tuple, removal.rows.groupBy(FILE).count().collect()))
    # Readers take the columns from any one file, so a new column must reach them all.
    before = stored and stored.record.schema.simpleString()
    reshaped = before not in (None, change.schema.simpleString())
    retired = [uri for uri, size in sizes.items() if reshaped or lost[uri] or not size]
    copied = sum(sizes[uri] - lost[uri] for uri in retired)

    parts = [change.new] if change.new and change.new_count else []
    if stored and copied:
        staying = stored.rows.where(stored.within(uri for uri in retired if sizes[uri] > lost[uri]))
        parts.append(
            staying.join(removal.rows, [FILE, PLACE], "left_anti") if removal.rows else staying
        )
    untouched = [removal.files[uri].counts for uri in sizes.keys() - set(retired)]
    uris: list[str] = []
    if parts or not untouched:  # one empty file, so that readers still find the columns
        write_rows(parts, change, change.partitions, run.staged)
        uris = files_below(run.staged.spark, [str(run.staged)])
    written, others = read_back(run.staged, change, copied) if parts else (Counter(), Counter())
    added = [_relative(uri, run.staged) for uri in uris]
    if stored:
        _take_access(run, added, stored)
    counts = dict(sorted(sum(untouched, written + others).items()))
    retired = [_relative(uri, run.output.path) for uri in retired]
    return Staged(written, copied, counts, lambda record: run.publish(record, added, retired))


def write_rows(
    parts: list[DataFrame], change: Change, partitions: list[str], to: HadoopPath
) -> None:
    rows, names = empty_frame(to.spark, change.schema), change.schema.names
    for part in parts:
        present = set(map(str.lower, part.columns))
        cells = (F.col(quoted(name)) if name.lower() in present else F.lit(None) for name in names)
        rows = rows.union(part.select(*cells))
    partitions = partitions if parts else []
    if to.spark.conf.get("spark.sql.adaptive.enabled") == "true":
        # In SQL, as `hint` takes no columns in Spark 3.5.
        lower = list(map(str.lower, names))
        by = f"({', '.join(f'c{lower.index(name.lower())}' for name in partitions)})" * bool(
            partitions
        )
        numbered = rows.toDF(*(f"c{number}" for number in range(len(names))))
        rows = to.spark.sql(f"SELECT /*+ REBALANCE{by} */ * FROM {{rows}}", rows=numbered)
    else:
        rows = rows.repartition(*map(quoted, partitions or [HASH]))
    rows = rows.toDF(*(swapped(name, change.prefix) for name in names))
    writer = rows.write.option("mapreduce.fileoutputcommitter.marksuccessfuljobs", False)
    writer.partitionBy(*(swapped(name, change.prefix) for name in partitions)).parquet(str(to))


def read_back(staged: HadoopPath, change: Change, copied: int) -> tuple[Counter[str], Counter[str]]:
    """This run's rows and the others, by status. Refuses any other number than is due."""
    rows = read_dataset(staged, change.schema, change.prefix)
    counted = rows.groupBy(F.col(RUN) == change.number, "status").count().collect()
    own, others = (
        Counter({s: n for mine, s, n in counted if mine == wanted}) for wanted in (True, False)
    )
    if (own.total(), others.total()) != (change.new_count, copied):
        raise ClustersumError(
            f"{own.total() + others.total()} rows were written where {change.new_count + copied} "
            "were due, so nothing was published; did the input change during the run?"
        )
    return own, others


def _take_access(run: Run, added: list[str], stored: Dataset) -> None:
    """A new file is as open as those that it joins."""
    output = run.output.path
    names = (_relative(uri, output) for uri in stored.files)
    neighbours = {name.rpartition("/")[0]: name for name in names}
    for name in added:
        if neighbour := neighbours.get(name.rpartition("/")[0]):
            copy_access(output / neighbour, run.staged / name)


def _relative(uri: str, folder: HadoopPath) -> str:
    return uri[len(str(folder)) + 1 :]
