"""The rows that an output table holds, and the table of its run records.

A partition stands for a FILE, and an id for a PLACE, so that tables compare as folders do.
"""

import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace

from pyspark.sql import Column, DataFrame, Row, Window
from pyspark.sql import functions as F

from clustersum.errors import UsageError
from clustersum.spark.catalog import Table
from clustersum.spark.columns import comparable, quoted
from clustersum.spark.files import FILE, in_files
from clustersum.spark.output.dataset import PLACE, RUN, Dataset
from clustersum.spark.output.record import Record
from clustersum.spark.pipeline.documents import HASH
from clustersum.spark.pipeline.stages import summary_fields
from clustersum.spark.prefix import swapped, swapped_schema

_RUN_COLUMNS = {"number": "int", "run_id": "string", "published": "boolean", "record": "string"}


@dataclass(frozen=True)
class Runs:
    """A record is stored before its rows, so that no row is ever without one."""

    table: Table

    @classmethod
    def of(cls, output: Table) -> "Runs":
        return cls(output.with_suffix("_runs"))

    def create(self, format: str) -> None:
        columns = ", ".join(map(" ".join, _RUN_COLUMNS.items()))
        if not self.table.exists():
            self.table.spark.sql(f"CREATE TABLE {self.table.sql} ({columns}) USING {format}")

    def read(self) -> list[Row]:
        """The oldest first."""
        if not self.table.exists():
            return []
        if (rows := self.table.read()).columns != list(_RUN_COLUMNS):
            raise UsageError(f"clustersum did not write {self.table}; name another output table")
        return sorted(rows.collect())

    def add(self, record: Record) -> None:
        spark = self.table.spark
        values = (record.number, record.run_id, False, record.to_json(spark.version))
        cells = (F.lit(value).alias(name) for name, value in zip(_RUN_COLUMNS, values, strict=True))
        spark.range(1).select(*cells).writeTo(self.table.sql).append()

    def mark_published(self, record: Record) -> None:
        self.table.spark.sql(
            f"UPDATE {self.table.sql} SET published = true WHERE run_id = '{record.run_id}'"
        )


@dataclass(frozen=True)
class TableDataset(Dataset):
    table: Table
    runs: list[Row]
    census: list[Row]

    @classmethod
    def open(cls, table: Table, runs: list[Row]) -> "TableDataset | None":
        """None if there is no table, or an empty one of the user's."""
        if not table.exists():
            return None
        frame = table.read()
        for run in reversed(runs):
            record = Record.parse(run.record, f"run {run.number} of {Runs.of(table).table}")
            if not (record and set(record.stored_schema.names) <= set(frame.columns)):
                continue
            rows = frame.toDF(*(swapped(name, record.prefix) for name in frame.columns))
            names = [
                record.schema.names[0],
                *(n for n in rows.columns if n != record.schema.names[0]),
            ]
            rows = _with_partitions(rows.select(*map(quoted, names)), record)
            census = census_of(rows)
            # A run may have died between its commit and saying so.
            if run.published or any(row.latest == run.number for row in census):
                counts = sum((Counter({row.status: row.rows}) for row in census), Counter[str]())
                schema = swapped_schema(rows.drop(FILE).schema, None)
                record = replace(record, schema=schema, dataset_counts=dict(sorted(counts.items())))
                files = sorted({row[FILE] for row in census})
                return cls(record, files, _with_places(rows, record), table, runs, census)
        if not frame.isEmpty():
            raise UsageError(f"clustersum did not write {table}; name another output table")
        return None

    def record_of(self, number: int) -> Record | None:
        found = [run.record for run in self.runs if run.number == number]
        return Record.parse(found[0], f"run {number}") if len(found) == 1 else None

    def within(self, files: Iterable[str]) -> Column:
        """With a condition on each partition column, which the table's format can prune by."""
        chosen = list(files)
        condition = in_files(chosen)
        for number, name in enumerate(self.partitions):
            column, kind = F.col(quoted(name)), self.rows.schema[name].dataType
            values = {json.loads(file)[number + 1] for file in chosen}
            known = column.isin([F.lit(value).cast(kind) for value in values - {None}])
            condition &= (known | column.isNull()) if None in values else known
        return condition

    def has_changed(self) -> bool:
        frame = self.table.read()
        rows = frame.toDF(*(swapped(name, self.record.prefix) for name in frame.columns))
        return set(census_of(_with_partitions(rows, self.record))) != set(self.census)


def census_of(rows: DataFrame) -> list[Row]:
    counted = F.count("*").alias("rows"), F.max(RUN).alias("latest")
    return rows.groupBy(FILE, "status").agg(*counted).collect()


def file_of(partitions: list[str]) -> Column:
    values = (F.col(quoted(name)).cast("string") for name in partitions)
    return F.to_json(F.array(F.lit(""), *values))


def _with_partitions(rows: DataFrame, record: Record) -> DataFrame:
    return rows.withColumn(FILE, file_of(record.schema_names(record.settings.partition_by)))


def _with_places(rows: DataFrame, record: Record) -> DataFrame:
    id, copy = F.col(quoted(rows.columns[0])), F.lit(1)
    # Numbering the copies of an id shuffles every column, so it is done only if there are any.
    if not rows.groupBy(FILE, id).agg(F.count("*").alias("__n")).where("__n > 1").isEmpty():
        derived = {field.name for field in summary_fields(record.settings)}
        telling = [RUN, HASH, *(name for name in rows.columns if name not in derived)]
        copy = F.row_number().over(Window.partitionBy(FILE, id).orderBy(comparable(rows, telling)))
    return rows.withColumn(PLACE, F.struct(id.alias("id"), copy.alias("copy")))
