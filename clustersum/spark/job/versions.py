"""Which of several rows with one id is the latest."""

from dataclasses import replace

from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F
from pyspark.sql.types import StringType

from clustersum.errors import UsageError
from clustersum.settings import Settings
from clustersum.spark.caching import Cache
from clustersum.spark.columns import comparable, quoted, try_cast
from clustersum.spark.job.dates import date_of
from clustersum.spark.job.tonight import Columns, Tonight
from clustersum.spark.pipeline.documents import HASH


def version_of(rows: DataFrame, columns: Columns) -> Column:
    """The version column, or else the partition's date. Null where there is neither."""
    if not columns.version:
        return date_of(columns.partitions)
    value = F.col(quoted(columns.version))
    if isinstance(rows.select(value).schema.fields[0].dataType, StringType):
        return F.struct(try_cast(columns.version, "decimal(38,9)"), value)  # as text, "10" < "9"
    return F.struct(value)  # in a struct, null is the least


def latest_rows(tonight: Tonight, settings: Settings, cache: Cache) -> Tonight:
    """One row for each id, where the mode needs that or a version column asks for it."""
    columns, rows = tonight.columns, tonight.rows
    by_id = settings.mode in ("update", "sync")
    if columns.hash_ids or not tonight.count or not (by_id or columns.version):
        return tonight
    no_id, identity = columns.id.isNull(), [F.col(quoted(name)) for name in columns.identity]
    [(nulls, distinct)] = rows.agg(
        F.count_if(no_id), F.count_distinct(F.when(~no_id, F.struct(*identity)))
    ).collect()
    if by_id and nulls > tonight.nameless:
        raise UsageError(
            f"mode {settings.mode} knows rows by {columns.carried[0]}, which is null in "
            f"{nulls - tonight.nameless} rows of the input; fill it in"
        )
    if nulls + distinct == tonight.count:
        return tonight

    version = version_of(rows, columns)
    own = Window.partitionBy(*identity)
    ranked = rows.where(~no_id).withColumn("__version", version)
    undated = F.bool_or(F.col("__version").isNull()).over(own)
    latest = undated | (F.col("__version") == F.max("__version").over(own))
    winners = ranked.withColumn("__wins", latest).where("__wins")
    if columns.version:  # a row that was delivered twice is no conflict
        same = comparable(rows, [*columns.carried, HASH])
        winners = winners.withColumn("__same", same).dropDuplicates(["__same"])
    winners = cache(winners.select(*map(quoted, rows.columns)))
    _refuse_ties(winners, identity, settings)
    return replace(tonight, rows=winners.union(rows.where(no_id)), count=nulls + distinct)


def _refuse_ties(rows: DataFrame, identity: list[Column], settings: Settings) -> None:
    counted = rows.groupBy(*identity).agg(F.count("*").alias("__rows"))
    if ties := counted.where("__rows > 1").take(6):
        named = ", ".join(f"{row[0]!r} ({row['__rows']} rows)" for row in ties[:5])
        fix = "say which is the latest with --version-column"
        if settings.version_column:
            fix = f"give the latest a greater {settings.version_column}"
        raise UsageError(
            f"the input repeats the id {named}{' and more' if len(ties) > 5 else ''}; "
            f"give each row an id of its own, or {fix}"
        )
