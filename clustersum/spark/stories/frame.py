"""The DataFrame interface to stories."""

from dataclasses import replace
from typing import Any

from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import StructType

from clustersum.errors import UsageError
from clustersum.settings import LENGTHS, OPTIONS, Settings
from clustersum.spark.columns import find, quoted, require
from clustersum.spark.pipeline.documents import (
    DOCUMENT,
    HASH,
    as_documents,
    id_column,
    refuse_clashes,
)
from clustersum.spark.pipeline.frame import model_for, prefixed, settings_for, usual_tasks
from clustersum.spark.pipeline.stages import summarize_documents, summary_fields
from clustersum.spark.stories.assembly import STORY_COLUMNS, assemble

_USUAL_SENTENCES = 3


def find_stories(
    frame: DataFrame,
    *,
    partition_by: str | list[str] | None = None,
    tasks: int | None = None,
    **given: Any,
) -> DataFrame:
    """One row for each story. The stories are found at once, and summarized lazily."""
    settings = for_reading(settings_for(frame, given), frame.schema)
    names = OPTIONS["partition_by"].parse("partition_by", partition_by or ())
    places = list(dict.fromkeys(require(frame.schema, name, "partition_by") for name in names))
    partitions = prefixed([place.name for place in places], settings)
    refuse_story_clashes(partitions, settings)
    key = id_column(frame, settings)
    carried = [key.column if key else F.lit(None), *(place.column for place in places)]
    documents = as_documents(frame, settings, carried).toDF("__id", *partitions, HASH, DOCUMENT)
    documents = (documents if key else documents.withColumn("__id", F.col(HASH))).localCheckpoint()
    model = model_for(frame.sparkSession, for_summaries(settings))
    tasks = tasks or usual_tasks(frame)
    rows = documents.select("__id", *map(quoted, partitions), HASH)
    texts = documents.select(HASH, DOCUMENT)
    stories = assemble(rows, texts, partitions, model, tasks, type(frame).localCheckpoint)
    stories = summarize_documents(stories, model, tasks)
    return stories.toDF(*prefixed(stories.columns, settings))


def for_reading(settings: Settings, schema: StructType) -> Settings:
    """Headlines come from a `title` column even where none is named."""
    if settings.group_by:
        raise UsageError("stories finds the groups itself; leave group_by out, or use summarize")
    found = find(schema, "title")
    if (
        found
        and found.is_text
        and not settings.title_column
        and settings.text_column.lower() != "title"
    ):
        return replace(settings, title_column=found.name)
    return settings


def for_summaries(settings: Settings) -> Settings:
    """Each story is a group, and short unless a length is given."""
    length = None if any(getattr(settings, name) for name in LENGTHS) else _USUAL_SENTENCES
    return replace(
        settings, group_by="story", keywords=True, sentences=settings.sentences or length
    )


def refuse_story_clashes(partitions: list[str], settings: Settings) -> None:
    ours = [*STORY_COLUMNS, HASH, *(f.name for f in summary_fields(for_summaries(settings)))]
    refuse_clashes(partitions, ours, "give column_prefix, or rename it in the input")
