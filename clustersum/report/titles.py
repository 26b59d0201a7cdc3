"""Finds the titles of a few documents in the input."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from clustersum.settings import Settings
from clustersum.spark.columns import find
from clustersum.spark.pipeline.documents import id_column

_LONGEST = 300


def titles_of(frame: DataFrame | None, settings: Settings, ids: list[str]) -> dict[str, str]:
    """By id, from the title column or one named `title`."""
    key = frame and id_column(frame, settings)
    title = frame and find(frame.schema, settings.title_column or "title")
    if not (frame and key and title and title.is_text and ids):
        return {}
    cells = (
        key.column.cast("string").cast("binary"),
        F.substring(title.column, 1, _LONGEST).cast("binary"),
    )
    rows = frame.where(key.column.cast("string").isin(ids) & title.column.isNotNull()).select(
        *cells
    )
    return {readable(id): readable(text).strip() for id, text in rows.distinct().collect()}


def readable(value: bytes | None) -> str:
    return bytes(value or b"").decode(errors="replace")
