"""The selected rows of all the input's files."""

import codecs
from contextlib import suppress
from dataclasses import replace

from pyspark.errors import AnalysisException
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.types import NullType

from clustersum.errors import UsageError, first_line
from clustersum.settings import Settings
from clustersum.spark.caching import Cache
from clustersum.spark.catalog import Table
from clustersum.spark.columns import find
from clustersum.spark.files import FILE
from clustersum.spark.input.damage import DAMAGE, MALFORMED
from clustersum.spark.input.delimited import read_csv
from clustersum.spark.input.json_lines import read_json_lines
from clustersum.spark.input.listing import Listing, Source
from clustersum.spark.input.merging import merged
from clustersum.spark.input.parquet import read_parquet
from clustersum.spark.input.partitions import by_keys, with_partitions
from clustersum.spark.input.text_files import read_texts

_READERS = {"parquet": read_parquet, "csv": read_csv, "jsonl": read_json_lines, "text": read_texts}


def read_input(
    spark: SparkSession, settings: Settings, listing: Listing, cache: Cache
) -> DataFrame | None:
    """None if there is no file to learn the columns from. CSV and JSON Lines add DAMAGE."""
    try:
        codecs.lookup(settings.encoding)
    except LookupError:
        fix = "give one such as UTF-8 or GB18030"
        raise UsageError(f"encoding is {settings.encoding!r}; {fix}") from None
    frames = {
        file.uri: _where(with_partitions(frame, file.keys), settings.where, file.uri)
        for files in by_keys(listing.files)
        for file, frame in _READERS[listing.format](Source(spark, settings, files, cache))
    }
    if settings.input_table:
        table = Table.named(spark, settings.input_table)
        frames = {str(table): _where(table.read(), settings.where, str(table))}
    if not frames:
        return None
    frame = merged(frames, settings) if len(frames) > 1 else next(iter(frames.values()))
    if not find(frame.schema, "title") and any(find(f.schema, "title") for f in frames.values()):
        frame = frame.withColumn("title", F.lit(None))  # so that the job can suggest it
    untyped = [field.name for field in frame.schema if isinstance(field.dataType, NullType)]
    return frame.withColumns(dict.fromkeys(untyped, F.lit(None).cast("string")))


def read_with_titles(
    spark: SparkSession, settings: Settings, listing: Listing, cache: Cache
) -> DataFrame | None:
    """Also reads a `title` column that no setting names, if it can be read."""
    with suppress(UsageError):
        titled = replace(settings, title_column=settings.title_column or "title")
        return read_input(spark, titled, listing, cache)
    return read_input(spark, settings, listing, cache)


def _where(frame: DataFrame, where: str | None, uri: str) -> DataFrame:
    try:
        if where:  # nothing says that a malformed record is not wanted
            unknown = F.col(MALFORMED) if DAMAGE in frame.columns else F.lit(False)
            frame = frame.where(unknown | F.expr(where))
    except AnalysisException as error:
        raise UsageError(f"where is not a valid condition for {uri}: {first_line(error)}") from None
    return frame.drop(FILE, MALFORMED)
