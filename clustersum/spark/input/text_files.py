"""Reads one document from each file."""

from collections.abc import Iterator

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from clustersum.settings import Settings
from clustersum.spark.input.charsets import charset, is_utf8
from clustersum.spark.input.listing import File
from clustersum.spark.input.loading import URI, frame_of, load


def read_texts(
    spark: SparkSession, settings: Settings, files: list[File]
) -> Iterator[tuple[File, DataFrame]]:
    """One row for each file; its id is its path below the input folder."""
    charset(spark, settings)
    text = F.col("value")
    if not is_utf8(settings):
        text = F.decode(text.cast("binary"), settings.encoding)
    frame = load(spark.read.format("text").option("wholetext", True), files)
    frame = frame.select(text.alias("text"), URI)
    if empty := [file.uri for file in files if not file.size]:  # Spark skips them
        frame = frame.unionByName(frame_of(spark, empty).withColumn("text", F.lit("")))
    name = F.substr(F.col(URI), F.lit(len(files[0].uri) - len(files[0].name) + 1))
    yield files[0], frame.select(name.alias("id"), "*")
