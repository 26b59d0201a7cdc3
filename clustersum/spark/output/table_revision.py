"""Stages a change of an output table, and publishes it in one commit of the table's own."""

from collections import Counter
from dataclasses import dataclass
from functools import reduce

from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import StructType

from clustersum.errors import OutputLockedError, UsageError
from clustersum.spark.catalog import Table
from clustersum.spark.columns import find, quoted, sql_type
from clustersum.spark.failures import SPARK_ERRORS, root_cause
from clustersum.spark.files import FILE
from clustersum.spark.hadoop_path import HadoopPath
from clustersum.spark.output.dataset import PLACE
from clustersum.spark.output.record import Record
from clustersum.spark.output.revision import Change, Staged, read_back, write_rows
from clustersum.spark.output.table_dataset import Runs, TableDataset, file_of
from clustersum.spark.prefix import swapped, swapped_schema


@dataclass(frozen=True)
class _Cut:
    """MERGE removes by id and partition. A row that shares them and stays is written again."""

    keys: DataFrame
    staying: DataFrame
    copied: int
    removed: Counter[str]


def stage_table(table: Table, format: str, folder: HadoopPath, change: Change) -> Staged:
    stored, spark = change.stored, table.spark
    assert stored is None or isinstance(stored, TableDataset)
    parts = [change.new] if change.new and change.new_count else []
    cut, counts = None, Counter[str]()
    if stored and not change.removal.whole >= set(stored.files):
        cut = _cut(stored, change, folder / "keys")
        counts = Counter(stored.record.dataset_counts) - cut.removed
        parts += [cut.staying] * bool(cut.copied)
    copied, staged = cut.copied if cut else 0, folder / "staged"
    write_rows(parts, change, [], staged)
    written, _ = read_back(staged, change, copied)
    schema = swapped_schema(change.schema, change.prefix)
    partitions = [swapped(name, change.prefix) for name in change.partitions]

    def publish(record: Record) -> None:
        runs, rows = Runs.of(table), spark.read.schema(schema).parquet(staged.pattern)
        if stored.has_changed() if stored else table.exists() and not table.read().isEmpty():
            raise OutputLockedError(f"another writer changed {table} during this run; run again")
        runs.add(record)
        reshaped = stored and stored.record.stored_schema.simpleString() != schema.simpleString()
        if cut:
            _fit_columns(table, schema)
            if parts or cut.removed:
                _merge(table, rows, cut.keys.toDF(*dict.fromkeys([schema.names[0], *partitions])))
        elif table.exists() and not reshaped:
            own = _fit_columns(table, schema)
            cells = (
                F.col(quoted(f.name)) if find(schema, f.name) else F.lit(None).cast(f.dataType)
                for f in own
            )
            rows.select(*cells).toDF(*own.names).writeTo(table.sql).overwrite(F.lit(True))
        else:
            writer = rows.writeTo(table.sql).using(format)
            if partitions:
                writer = writer.partitionedBy(*(F.col(quoted(name)) for name in partitions))
            writer.replace() if stored else writer.create()
        runs.mark_published(record)

    return Staged(written, copied, dict(sorted((counts + written).items())), publish)


def _cut(stored: TableDataset, change: Change, folder: HadoopPath) -> _Cut:
    names = list(map(quoted, dict.fromkeys([stored.id, *change.partitions])))
    rows, removal = stored.rows, change.removal
    places = [
        rows.where(stored.within(removal.whole) if removal.whole else F.lit(False)),
        removal.rows,
    ]
    going = reduce(DataFrame.union, (p.select(FILE, PLACE) for p in places if p)).distinct()
    keys = rows.join(going, [FILE, PLACE], "left_semi").select(*names)
    if change.new and change.new_count:  # so that even a race doubles no row
        keys = keys.union(change.new.select(*names))
    keys.distinct().write.parquet(str(folder))
    keys = folder.spark.read.schema(keys.schema).parquet(folder.pattern)

    wanted = keys.select(file_of(change.partitions).alias("__in"), F.col(names[0]).alias("__id"))
    files = [row[0] for row in wanted.select("__in").distinct().collect()]
    same = (F.col(FILE) == F.col("__in")) & F.col(names[0]).eqNullSafe(F.col("__id"))
    hit = rows.where(stored.within(files)).join(wanted, same, "left_semi")
    hit = hit.join(going.withColumn("__goes", F.lit(True)), [FILE, PLACE], "left")
    counted = hit.groupBy("__goes", "status").count().collect()
    removed = Counter({status: count for goes, status, count in counted if goes})
    copied = sum(count for goes, _, count in counted if not goes)
    return _Cut(keys, hit.where("__goes is null"), copied, removed)


def _fit_columns(table: Table, schema: StructType) -> StructType:
    """Adds and widens columns, which changes no row."""
    before = table.read().schema
    for field in schema:
        name, kind = quoted(field.name), sql_type(field.dataType)
        if not (found := find(before, field.name)):
            table.spark.sql(f"ALTER TABLE {table.sql} ADD COLUMNS ({name} {kind})")
        elif sql_type(found.type) != kind:
            try:
                table.spark.sql(f"ALTER TABLE {table.sql} ALTER COLUMN {name} TYPE {kind}")
            except SPARK_ERRORS as error:
                raise UsageError(
                    f"column {field.name!r} of {table} cannot become {kind[:60]} "
                    f"({root_cause(error)}); give it the stored type, or name another output"
                ) from None
    return table.read().schema


def _merge(table: Table, rows: DataFrame, keys: DataFrame) -> None:
    source = rows.withColumn("__goes", F.lit(False)).unionByName(
        keys.withColumn("__goes", F.lit(True)), allowMissingColumns=True
    )
    source.createOrReplaceTempView("clustersum_change")
    same = " AND ".join(f"t.{name} <=> s.{name}" for name in map(quoted, keys.columns))
    table.spark.sql(
        f"MERGE INTO {table.sql} t USING clustersum_change s ON s.__goes AND {same} "
        "WHEN MATCHED THEN DELETE WHEN NOT MATCHED AND NOT s.__goes THEN INSERT *"
    )
