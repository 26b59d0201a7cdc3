"""Reads one document from each file."""

from collections.abc import Iterator

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from clustersum.spark.files import FILE, frame_of
from clustersum.spark.input.listing import Source
from clustersum.spark.input.partitions import File


def read_texts(source: Source) -> Iterator[tuple[File, DataFrame]]:
    """One row for each file; its id is its path below the input folder."""
    spark, settings, files, cache = source
    text, uris = F.col("value"), [file.uri for file in files]
    if settings.encoding.upper().replace("-", "") != "UTF8":
        text = F.decode(text.cast("binary"), settings.encoding)
    filled = cache(source.load("text", wholetext="true").select(text.alias("text"), FILE))
    empty = frame_of(spark, FILE, uris).join(filled, FILE, "left_anti")  # Spark skips them
    frame = filled.unionByName(empty.withColumn("text", F.lit("")))
    name = F.substr(F.col(FILE), F.lit(len(files[0].uri) - len(files[0].name) + 1))
    yield files[0], frame.select(name.alias("id"), "*")
