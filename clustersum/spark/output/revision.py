"""Stages a change of the dataset. Only the files that lose a row are written again."""

from collections import Counter
from dataclasses import dataclass, field

from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import StructType

from clustersum.errors import ClustersumError
from clustersum.spark.columns import empty_frame, quoted
from clustersum.spark.files import FILE, files_below, in_files
from clustersum.spark.hadoop_path import HadoopPath
from clustersum.spark.output.access import copy_access
from clustersum.spark.output.dataset import PLACE, RUN, Dataset, StoredFile, read_dataset
from clustersum.spark.output.folder import Run
from clustersum.spark.pipeline.documents import HASH


@dataclass(frozen=True)
class Removal:
    """The stored rows that go."""

    files: dict[str, StoredFile] = field(default_factory=dict)  # all of the dataset's
    whole: frozenset[str] = frozenset()  # files that lose every row
    rows: DataFrame | None = None  # FILE and PLACE of others


@dataclass(frozen=True)
class Staged:
    added: list[str]
    retired: list[str]
    written: Counter[str]  # by status, as read back: the new rows
    copied: int
    dataset_counts: dict[str, int]


def stage(
    run: Run,
    number: int,
    schema: StructType,
    partitions: list[str],
    new: DataFrame | None,
    new_count: int,
    stored: Dataset | None,
    removal: Removal,
) -> Staged:
    sizes = {uri: file.counts.total() for uri, file in removal.files.items()}
    lost = Counter({uri: sizes[uri] for uri in removal.whole})
    if removal.rows:
        lost |= dict(map(tuple, removal.rows.groupBy(FILE).count().collect()))
    # Readers take the columns from any one file, so a new column must reach them all.
    reshaped = stored is not None and stored.record.schema.simpleString() != schema.simpleString()
    retired = [uri for uri, size in sizes.items() if reshaped or lost[uri] or not size]
    copied = sum(sizes[uri] - lost[uri] for uri in retired)

    parts = [new] if new and new_count else []
    if stored and copied:
        staying = stored.rows.where(in_files(uri for uri in retired if sizes[uri] > lost[uri]))
        parts.append(
            staying.join(removal.rows, [FILE, PLACE], "left_anti") if removal.rows else staying
        )
    untouched = [removal.files[uri].counts for uri in sizes.keys() - set(retired)]
    if parts or not untouched:  # one empty file, so that readers still find the columns
        _write(parts, schema, partitions, run.staged)
    written, others = _read_back(run.staged, schema, number) if parts else (Counter(), Counter())
    if (written.total(), others.total()) != (new_count, copied):
        raise ClustersumError(
            f"{written.total() + others.total()} rows were written where {new_count + copied} were "
            "due, so nothing was published; did the input change during the run?"
        )
    uris = files_below(run.staged.spark, [str(run.staged)]) if parts or not untouched else []
    added = [_relative(uri, run.staged) for uri in uris]
    if stored:
        _take_access(run.staged, added, stored)
    counts = dict(sorted(sum(untouched, written + others).items()))
    return Staged(added, [_relative(u, run.output.path) for u in retired], written, copied, counts)


def _write(
    parts: list[DataFrame], schema: StructType, partitions: list[str], to: HadoopPath
) -> None:
    rows = empty_frame(to.spark, schema)
    for part in parts:
        present = set(map(str.lower, part.columns))
        cells = (
            F.col(quoted(name)) if name.lower() in present else F.lit(None) for name in schema.names
        )
        rows = rows.union(part.select(*cells))
    partitions = partitions if parts else []
    places = [F.col(quoted(name)) for name in partitions]
    if to.spark.conf.get("spark.sql.adaptive.enabled") == "true":
        rows = rows.hint("rebalance", *places)
    else:
        rows = rows.repartition(*places or [F.col(HASH)])
    writer = rows.write.option("mapreduce.fileoutputcommitter.marksuccessfuljobs", False)
    writer.partitionBy(*partitions).parquet(str(to))


def _read_back(
    staged: HadoopPath, schema: StructType, number: int
) -> tuple[Counter[str], Counter[str]]:
    """This run's rows and the others, by status."""
    rows = read_dataset(staged, schema).groupBy(F.col(RUN) == number, "status").count().collect()
    own, others = (
        Counter({s: n for mine, s, n in rows if mine == wanted}) for wanted in (True, False)
    )
    return own, others


def _take_access(staged: HadoopPath, added: list[str], stored: Dataset) -> None:
    """A new file is as open as those that it joins."""
    neighbours = {
        name.rpartition("/")[0]: name for name in (_relative(u, stored.path) for u in stored.files)
    }
    for name in added:
        if neighbour := neighbours.get(name.rpartition("/")[0]):
            copy_access(stored.path / neighbour, staged / name)


def _relative(uri: str, folder: HadoopPath) -> str:
    return uri[len(str(folder)) + 1 :]
