"""Where a run's rows go: a folder under our lock, or a table under its format's own commits."""

import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial

from pyspark.sql import SparkSession

from clustersum.errors import ClustersumError, UsageError
from clustersum.settings import Settings
from clustersum.spark.catalog import Table
from clustersum.spark.failures import SPARK_ERRORS
from clustersum.spark.hadoop_path import HadoopPath
from clustersum.spark.output.dataset import Dataset, FolderDataset
from clustersum.spark.output.folder import Output
from clustersum.spark.output.revision import Change, Staged, stage
from clustersum.spark.output.table_dataset import Runs, TableDataset
from clustersum.spark.output.table_revision import stage_table


@dataclass(frozen=True)
class Destination:
    run_id: str
    number: int
    started: str
    stored: Dataset | None
    folder: HadoopPath  # for this run's work
    checkpoints: HadoopPath
    stage: Callable[[Change], Staged]


@contextmanager
def writing(spark: SparkSession, settings: Settings, inputs: list[str]) -> Iterator[Destination]:
    if settings.output_table:
        with _writing_table(Table.named(spark, settings.output_table), settings) as destination:
            yield destination
        return
    assert settings.output
    output = Output(spark, settings.output)
    output.refuse_overlap(inputs)
    with output.held() as run:
        stored = FolderDataset.open(output.path)
        number = stored.record.number + 1 if stored else 1
        yield Destination(
            run.id, number, run.started, stored, run.folder, output.checkpoints, partial(stage, run)
        )


def stored_in(spark: SparkSession, settings: Settings) -> Dataset | None:
    """For reading alone."""
    if settings.output_table:
        table = Table.named(spark, settings.output_table)
        return TableDataset.open(table, Runs.of(table).read())
    assert settings.output
    return FolderDataset.open(HadoopPath.of(spark, settings.output))


@contextmanager
def _writing_table(table: Table, settings: Settings) -> Iterator[Destination]:
    if settings.input_table and str(table).lower() == settings.input_table.replace("`", "").lower():
        raise UsageError(f"{table} is the input too; name another output table")
    format, runs = table.format(), Runs.of(table)
    earlier = runs.read()
    stored = TableDataset.open(table, earlier)
    runs.create(format)
    # Both formats leave hidden folders alone.
    place = settings.work_folder or runs.table.detail("Location")
    if not place:
        raise UsageError(f"the catalog does not say where {runs.table} is; give --work-folder")
    work, now = HadoopPath.of(table.spark, place) / f".{table}.clustersum", datetime.now(UTC)
    run_id = f"{now:%Y%m%dT%H%M%S}-{uuid.uuid4().hex[:8]}"
    number, folder = max((run.number for run in earlier), default=0) + 1, work / "runs" / run_id
    stager = partial(stage_table, table, format, folder)
    try:
        yield Destination(
            run_id,
            number,
            now.isoformat(timespec="seconds"),
            stored,
            folder,
            work / "parts",
            stager,
        )
    except BaseException:
        with suppress(*SPARK_ERRORS, OSError, ClustersumError):
            folder.delete()
        raise
    work.delete()  # with what killed runs left; a live one is now out of date and must fail
