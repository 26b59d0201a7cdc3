"""Reads JSON Lines."""

from collections.abc import Iterator

from py4j.protocol import Py4JJavaError
from pyspark.errors import PySparkException
from pyspark.sql import DataFrame, DataFrameReader, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.types import DoubleType, StringType, StructType

from clustersum.errors import UsageError
from clustersum.settings import Settings
from clustersum.spark.columns import find, require, without_twins
from clustersum.spark.failures import root_cause, unreadable
from clustersum.spark.input.charsets import by_line, checked_lines, is_wide
from clustersum.spark.input.listing import File
from clustersum.spark.input.loading import URI, load
from clustersum.spark.input.malformed import check_json_lines

_CASE = "spark.sql.caseSensitive"


def read_json_lines(
    spark: SparkSession, settings: Settings, files: list[File]
) -> Iterator[tuple[File, DataFrame]]:
    if not (files := [file for file in files if file.size]):
        return
    if is_wide(settings):
        raise UsageError(f"Spark cannot read JSON Lines in {settings.encoding}; save them as UTF-8")
    check_json_lines(checked_lines(spark, settings, files), settings.encoding)
    try:
        schema = _schema(spark, settings, files)
    except (Py4JJavaError, PySparkException) as error:
        for file in files:  # Spark names no file while it is still looking for the columns
            try:
                _schema(spark, settings, [file])
            except (Py4JJavaError, PySparkException) as own:
                raise unreadable(file.uri, own) from None
        raise UsageError(f"the input's files do not fit together: {root_cause(error)}") from None
    key = find(schema, settings.id_column or "id")
    if key and len(key.path) == 1 and isinstance(key.type, DoubleType):
        schema[key.name].dataType = StringType()  # one NaN must not round every 64-bit id
    if schema.names:
        yield files[0], load(_reader(spark, settings).schema(schema), files)


def require_in_each_json_file(
    spark: SparkSession, settings: Settings, files: list[File], name: str, setting: str
) -> None:
    """Spark reads a field that a file lacks as nulls, so look into the files with only nulls."""
    files = [file for file in files if file.size and name not in file.keys]
    schema = _schema(spark, settings, files) if len(files) > 1 else StructType()
    if found := find(schema, name):
        frame = load(_reader(spark, settings).schema(schema), files)
        filled = frame.groupBy(URI).agg(F.count(found.column).alias("values"))
        blank = {row[URI] for row in filled.where("values = 0").collect()}
        for file in (file for file in files if file.uri in blank):
            if (own := _schema(spark, settings, [file])).names:
                require(own, name, setting, place=file.uri)


def _schema(spark: SparkSession, settings: Settings, files: list[File]) -> StructType:
    """Spark would take Text and text for one column, and then read only one spelling of it."""
    before = spark.conf.get(_CASE) or "false"
    spark.conf.set(_CASE, True)
    try:
        schema = load(_reader(spark, settings), files).drop(URI).schema
    finally:
        spark.conf.set(_CASE, before)
    return without_twins(schema, settings, "the input")


def _reader(spark: SparkSession, settings: Settings) -> DataFrameReader:
    return by_line(spark, settings).format("json").options(mode="FAILFAST", maxStringLen=2**31 - 1)
