"""Documents in, summaries out: split and explode, embed, then cluster and pick."""

import warnings
from collections.abc import Iterator
from typing import Any

import pandas as pd
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema
from pyspark.sql.types import BinaryType, LongType, StructField, StructType

from clustersum.settings import Settings
from clustersum.spark.pipeline import arrow_rows, udfs
from clustersum.spark.pipeline.broadcast import BroadcastModel
from clustersum.spark.pipeline.documents import DOCUMENT, HASH, carried_fields
from clustersum.spark.pipeline.grouped_map import grouped_map

_ROUTES_PER_TASK = 16


def summary_fields(settings: Settings) -> list[StructField]:
    return from_arrow_schema(arrow_rows.summary_schema(settings)).fields


def summarize_documents(
    documents: DataFrame,
    model: BroadcastModel,
    tasks: int,
    progress: Any = None,
) -> DataFrame:
    """From the columns of `as_documents`: the carried ones, the summary's, then HASH."""
    settings = model.settings
    kept = carried_fields(documents)
    aliases = [f"c{number}" for number in range(len(kept))]  # the caller's names may be anything
    rows = documents.toDF(*aliases, HASH, DOCUMENT)
    carried = [*aliases, HASH]

    # A row's way through both shuffles depends on its content alone. A retried task may see its
    # rows in another order, and yet sends each to the same reducer: none is lost or doubled.
    content = F.col(HASH)
    rows = rows.repartition(tasks, content)
    route = F.pmod(F.hash(content), F.lit(tasks * _ROUTES_PER_TASK)).cast("long")
    rows = rows.select(route.alias("route"), f"{DOCUMENT}.*", *carried)

    sentences = _shortlist(rows, ["sources", *carried], model, progress)
    if settings.encoder != "static":  # static vectors are a by-product of splitting
        text = F.when(F.col("skipped"), "").otherwise(F.col("text"))
        sentences = sentences.withColumn("vector", embedded(F.when(F.col("embed"), text), model))
    summaries = _pick(sentences.repartition(tasks, "route"), model, carried)

    restored = [
        F.col(c).alias(f.name, metadata=f.metadata) for c, f in zip(aliases, kept, strict=True)
    ]
    return summaries.select(*restored, *arrow_rows.summary_schema(settings).names, HASH)


def _shortlist(
    rows: DataFrame, carried: list[str], model: BroadcastModel, progress: Any
) -> DataFrame:
    keys = [StructField(name, LongType()) for name in ("route", "chunk", "owner")]
    nullable = [StructField(name, rows.schema[name].dataType) for name in carried]
    schema = StructType([*keys, *from_arrow_schema(arrow_rows.SENTENCE_ROWS), *nullable])
    return rows.mapInArrow(
        lambda batches: udfs.shortlist_batches(iter(batches), carried, model, progress), schema
    )


def embedded(texts: Column, model: BroadcastModel) -> Column:
    def embed(batches: Iterator[pd.Series]) -> Iterator[pd.Series]:
        return udfs.embed_batches(batches, model)

    with warnings.catch_warnings(action="ignore", category=FutureWarning):  # of pandas 3
        return F.pandas_udf(embed, BinaryType())(texts)  # type: ignore[call-overload]


def _pick(sentences: DataFrame, model: BroadcastModel, carried: list[str]) -> DataFrame:
    settings = model.settings
    schema = StructType([*(sentences.schema[name] for name in carried), *summary_fields(settings)])
    # Spark's cost for each group exceeds that of clustering a document, so a group holds several.
    return grouped_map(
        sentences, ["route", "chunk"], lambda table: udfs.pick_group(table, model, carried), schema
    )
