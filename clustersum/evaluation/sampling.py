"""Fetches documents and any references, through the same readers as the job."""

from dataclasses import replace

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

from clustersum.evaluation.corpus import Row
from clustersum.settings import MAX_DOCUMENT_CHARACTERS, Settings
from clustersum.spark.caching import caching
from clustersum.spark.columns import find
from clustersum.spark.input.damage import sound
from clustersum.spark.input.listing import Listing
from clustersum.spark.input.reading import read_input
from clustersum.spark.pipeline.documents import as_bytes


def sampled_rows(spark: SparkSession, settings: Settings, needs_references: bool) -> list[Row]:
    """At most `limit` rows; the same rows each time."""
    referenced = needs_references or bool(settings.reference_column)
    settings = replace(settings, reference_column=settings.reference_column or "reference")
    with caching() as cache:
        frame = read_input(spark, settings, Listing.of(spark, settings), cache)
        if frame is None:
            return []
        if not (referenced := referenced or bool(find(frame.schema, "reference"))):
            settings = replace(settings, reference_column=None)
        names = Row._fields
        rows = sound(frame).select(
            *(as_bytes(frame, settings, f"{name}_column").alias(name) for name in names)
        )
        rows = rows.where(F.octet_length("text").between(1, 4 * MAX_DOCUMENT_CHARACTERS))
        rows = rows.where(F.octet_length("reference") > 0) if referenced else rows
        chosen = (
            rows.orderBy(F.xxhash64("text", "reference", "query")).limit(settings.limit).collect()
        )
    return [Row(*(cell and bytes(cell) for cell in row)) for row in chosen]
