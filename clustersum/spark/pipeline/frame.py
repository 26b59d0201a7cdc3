"""The DataFrame interface."""

from typing import Any

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from clustersum.config import load_settings
from clustersum.encoding.source import save_objects
from clustersum.errors import UsageError
from clustersum.salience.model import load_profile
from clustersum.settings import FRAME_GROUPS, Settings
from clustersum.spark.columns import require
from clustersum.spark.pipeline.broadcast import (
    BroadcastModel,
    broadcast_model,
    bundle_for,
    is_connect,
)
from clustersum.spark.pipeline.documents import HASH, as_documents, carried_fields, refuse_clashes
from clustersum.spark.pipeline.stages import summarize_documents, summary_fields
from clustersum.spark.prefix import swapped

_TASKS_PER_CORE = 2


def summarize(frame: DataFrame, *, tasks: int | None = None, **given: Any) -> DataFrame:
    """The caller's columns and the summary's, lazily. Keywords are those of docs/settings.md.

    With `group_by`, there is one row for each group, and that column alone is kept.
    `tasks` is the number of tasks in each stage.
    """
    settings = settings_for(frame, given)
    carried = F.col("*")
    if settings.group_by:
        carried = require(frame.schema, settings.group_by, "group_by").column
    documents = as_documents(frame, settings, [carried])
    own = [field.name for field in carried_fields(documents)]
    added = prefixed([*(field.name for field in summary_fields(settings)), HASH], settings)
    refuse_clashes(own, added, "give column_prefix, or rename it first")
    model = model_for(frame.sparkSession, settings)
    return summarize_documents(documents, model, tasks or usual_tasks(frame)).toDF(*own, *added)


def prefixed(names: list[str], settings: Settings) -> list[str]:
    return [swapped(name, settings.column_prefix) for name in names]


def settings_for(frame: DataFrame, given: dict[str, Any]) -> Settings:
    if not hasattr(frame, "sparkSession"):
        raise UsageError("this takes a Spark DataFrame; give other columns to Summarizer.batch")
    return load_settings(save_objects(given), FRAME_GROUPS)


def model_for(spark: SparkSession, settings: Settings) -> BroadcastModel:
    profile = load_profile(settings.profile)
    return broadcast_model(spark, settings, profile, bundle_for(spark, settings))


def usual_tasks(frame: DataFrame) -> int:
    spark = frame.sparkSession
    if is_connect(spark):
        return int(spark.conf.get("spark.sql.shuffle.partitions") or 200)
    return _TASKS_PER_CORE * spark.sparkContext.defaultParallelism
