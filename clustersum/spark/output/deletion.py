"""Removes rows by id, with every copy of their text that clustersum has stored."""

from dataclasses import replace

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from clustersum.errors import UsageError
from clustersum.spark.caching import caching
from clustersum.spark.columns import quoted
from clustersum.spark.files import FILE, frame_of
from clustersum.spark.output.dataset import PLACE, Dataset
from clustersum.spark.output.folder import Output
from clustersum.spark.output.record import Changes, Record, Rows, Seconds
from clustersum.spark.output.revision import Removal, stage


def delete_rows(spark: SparkSession, uri: str, ids: list[str]) -> tuple[Record, list[str]]:
    """The new record, and the ids that no row had."""
    output = Output(spark, uri)
    if not (output.path.exists() or output.work.exists()):
        raise UsageError(f"{uri} does not exist; give the output of clustersum summarize")
    with output.held() as run, caching() as cache:
        output.checkpoints.delete()  # a run that never published may have left their summaries
        stored = Dataset.open(output.path)
        if stored is None:
            raise UsageError(f"{uri} has no rows; give the output of clustersum summarize")
        kind = stored.rows.schema[stored.id].dataType
        given = frame_of(spark, "__given", ids)
        key = F.col("__given").try_cast(kind)
        rows = stored.rows.join(given, F.col(quoted(stored.id)) == key)
        going = cache(rows.select(FILE, PLACE, "__given"))
        unknown = given.join(going, "__given", "left_anti")
        _refuse_members(stored, going, unknown)
        places = going.select(FILE, PLACE).distinct()
        removal = Removal(stored.survey(stored.rows), rows=places)
        number, schema = stored.record.number + 1, stored.rows.drop(FILE, PLACE).schema
        staged = stage(run, number, schema, stored.partitions, None, 0, stored, removal)
        record = replace(
            stored.record,
            run_id=run.id,
            number=number,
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
        run.publish(record, staged.added, staged.retired)
    return record, missing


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
