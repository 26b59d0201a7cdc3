"""Removes rows by id, with every copy of their text that clustersum has stored."""

from dataclasses import replace

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from clustersum.errors import UsageError
from clustersum.settings import Settings
from clustersum.spark.caching import caching
from clustersum.spark.catalog import Table
from clustersum.spark.columns import quoted, sql_type, try_cast
from clustersum.spark.files import FILE, frame_of
from clustersum.spark.output.dataset import PLACE, Dataset
from clustersum.spark.output.destination import writing
from clustersum.spark.output.folder import Output
from clustersum.spark.output.record import Changes, Record, Rows, Seconds
from clustersum.spark.output.revision import Change, Removal


def delete_rows(
    spark: SparkSession, settings: Settings, ids: list[str]
) -> tuple[Record, list[str]]:
    """The new record, and the ids that no row had."""
    name, fix = settings.output or settings.output_table, "give the output of a clustersum job"
    if not _exists(spark, settings):
        raise UsageError(f"{name} does not exist; {fix}")
    with writing(spark, settings, []) as run, caching() as cache:
        run.checkpoints.delete()  # a run that never published may have left their summaries
        if not (stored := run.stored):
            raise UsageError(f"{name} has no rows; {fix}")
        given = frame_of(spark, "__given", ids)
        key = try_cast("__given", sql_type(stored.rows.schema[stored.id].dataType))
        rows = stored.rows.join(given, F.col(quoted(stored.id)) == key)
        going = cache(rows.select(FILE, PLACE, "__given"))
        unknown = given.join(going, "__given", "left_anti")
        _refuse_members(stored, going, unknown)
        places = going.select(FILE, PLACE).distinct()
        removal = Removal(stored.survey(stored.rows), rows=places)
        schema, prefix = stored.rows.drop(FILE, PLACE).schema, stored.record.prefix
        staged = run.stage(Change(run.number, schema, stored.partitions, prefix, stored, removal))
        record = replace(
            stored.record,
            run_id=run.run_id,
            number=run.number,
            started=run.started,
            command="delete",
            schema=schema,
            rows=Rows(kept=sum(staged.dataset_counts.values())),
            changes=Changes(copied=staged.copied, removed=places.count()),
            counts={},
            dataset_counts=staged.dataset_counts,
            seconds=Seconds(),
        )
        missing = sorted(row[0] for row in unknown.collect())
        staged.publish(record)
    return record, missing


def _exists(spark: SparkSession, settings: Settings) -> bool:
    if settings.output_table:
        return Table.named(spark, settings.output_table).exists()
    output = Output(spark, settings.output or "")
    return output.path.exists() or output.work.exists()


def _refuse_members(stored: Dataset, going: DataFrame, unknown: DataFrame) -> None:
    """To call a document unknown would leave its sentences in its group's summary."""
    if stored.is_grouped:
        staying = stored.rows.join(going, [FILE, PLACE], "left_anti")
        members = staying.select(quoted(stored.id), F.explode(stored.members).alias("__given"))
        for member, group in members.join(unknown, "__given").take(1):
            raise UsageError(
                f"{member!r} is a document in the group {group!r}, and this output has a row for "
                "each group; delete takes the ids of groups"
            )
