"""Fetches documents with references, through the same readers as the job."""

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

from clustersum.settings import MAX_DOCUMENT_CHARACTERS, Settings
from clustersum.spark.columns import require_text
from clustersum.spark.reading import Input


def referenced_rows(
    spark: SparkSession, settings: Settings
) -> list[tuple[bytes, bytes | None, bytes]]:
    """Text, title and reference of at most `limit` rows; the same rows each time."""
    frame = Input.locate(spark, settings).read()
    if frame is None:
        return []
    text, reference = (
        require_text(frame.schema, getattr(settings, name), name).column.cast("binary")
        for name in ("text_column", "reference_column")
    )
    title = F.lit(None).cast("binary")
    if settings.title_column:
        title = require_text(frame.schema, settings.title_column, "title_column").column.cast(
            "binary"
        )
    rows = frame.select(text.alias("text"), title.alias("title"), reference.alias("reference"))
    rows = rows.where(
        F.octet_length("text").between(1, 4 * MAX_DOCUMENT_CHARACTERS)
        & (F.octet_length("reference") > 0)
    )
    chosen = rows.orderBy(F.xxhash64("text", "reference")).limit(settings.limit).collect()
    return [
        (bytes(text), title and bytes(title), bytes(reference)) for text, title, reference in chosen
    ]
