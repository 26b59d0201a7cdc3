"""The DataFrame interface."""

from typing import Any

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from clustersum.config import load_settings
from clustersum.encoding.source import save_objects
from clustersum.errors import UsageError
from clustersum.selection.salience import load_profile
from clustersum.settings import FRAME_GROUPS
from clustersum.spark.columns import require
from clustersum.spark.documents import HASH, as_documents, refuse_clashes
from clustersum.spark.shipment import bundle_for, is_connect, ship
from clustersum.spark.stages import summarize_documents, summary_fields

_TASKS_PER_CORE = 2


def summarize(frame: DataFrame, *, tasks: int | None = None, **given: Any) -> DataFrame:
    """The caller's columns and the summary's, lazily. Keywords are those of docs/settings.md.

    With `group_by`, there is one row for each group, and that column alone is kept.
    `tasks` is the number of tasks in each stage.
    """
    if not isinstance(frame, DataFrame):
        raise UsageError(
            "summarize takes a Spark DataFrame; give other columns to Summarizer.batch"
        )
    settings = load_settings(save_objects(given), FRAME_GROUPS)
    spark = frame.sparkSession
    carried = F.col("*")
    if settings.group_by:
        carried = require(frame.schema, settings.group_by, "group_by").column
    documents = as_documents(frame, settings, [carried])
    added = [HASH, *(field.name for field in summary_fields(settings))]
    refuse_clashes(documents.columns[:-2], added, "rename it first, with withColumnRenamed")
    if tasks is None and is_connect(spark):
        tasks = int(spark.conf.get("spark.sql.shuffle.partitions") or 200)
    tasks = tasks or _TASKS_PER_CORE * spark.sparkContext.defaultParallelism
    shipment = ship(spark, settings, load_profile(settings.profile), bundle_for(spark, settings))
    return summarize_documents(documents, shipment, tasks)
