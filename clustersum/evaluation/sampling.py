"""Fetches documents with references, through the same readers as the job."""

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

from clustersum.settings import MAX_DOCUMENT_CHARACTERS, Settings
from clustersum.spark.input.reading import Input
from clustersum.spark.pipeline.documents import as_bytes


def referenced_rows(
    spark: SparkSession, settings: Settings
) -> list[tuple[bytes, bytes | None, bytes]]:
    """Text, title and reference of at most `limit` rows; the same rows each time."""
    frame = Input(spark, settings).read()
    if frame is None:
        return []
    names = ("text", "title", "reference")
    rows = frame.select(
        *(as_bytes(frame, settings, f"{name}_column").alias(name) for name in names)
    )
    rows = rows.where(
        F.octet_length("text").between(1, 4 * MAX_DOCUMENT_CHARACTERS)
        & (F.octet_length("reference") > 0)
    )
    chosen = rows.orderBy(F.xxhash64("text", "reference")).limit(settings.limit).collect()
    return [
        (bytes(text), title and bytes(title), bytes(reference)) for text, title, reference in chosen
    ]
