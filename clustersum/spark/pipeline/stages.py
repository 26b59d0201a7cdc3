"""Documents in, summaries out: split and explode, embed, then cluster and pick."""

import warnings
from collections.abc import Iterator
from inspect import signature
from typing import Any

import pandas as pd
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema, to_arrow_schema
from pyspark.sql.types import BinaryType, LongType, StructField, StructType

from clustersum.settings import Settings
from clustersum.spark.pipeline import arrow_rows, udfs
from clustersum.spark.pipeline.broadcast import BroadcastModel
from clustersum.spark.pipeline.documents import DOCUMENT, HASH, carried_fields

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
        sentences = _embed(sentences, model)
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


def _embed(sentences: DataFrame, model: BroadcastModel) -> DataFrame:
    def embed(batches: Iterator[pd.Series]) -> Iterator[pd.Series]:
        return udfs.embed_batches(batches, model)

    with warnings.catch_warnings(action="ignore", category=FutureWarning):  # of pandas 3
        vector = F.pandas_udf(embed, BinaryType())(F.when(F.col("embed"), F.col("text")))  # type: ignore[call-overload]
    return sentences.withColumn("vector", vector)


def _pick(sentences: DataFrame, model: BroadcastModel, carried: list[str]) -> DataFrame:
    settings = model.settings
    schema = StructType([*(sentences.schema[name] for name in carried), *summary_fields(settings)])
    large = sentences.sparkSession.conf.get("spark.sql.execution.arrow.useLargeVarTypes") == "true"
    # Spark 4.0 has no such parameter, and assumes UTC.
    zone: Any = {"timezone": "UTC"} if "timezone" in signature(to_arrow_schema).parameters else {}
    expected = to_arrow_schema(schema, prefers_large_types=large, **zone)

    def pick(table: pa.Table) -> pa.Table:
        # Spark sends timestamps in the session's zone, and wants them back in UTC.
        return udfs.pick_group(table, model, carried).cast(expected)

    # Spark's cost for each group exceeds that of clustering a document, so a group holds several.
    return sentences.groupBy("route", "chunk").applyInArrow(pick, schema)
