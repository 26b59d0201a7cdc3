"""Lines of text in any encoding that Java has."""

import re
from typing import Any

from py4j.protocol import Py4JJavaError
from pyspark.errors import PySparkException
from pyspark.sql import DataFrame, DataFrameReader, SparkSession

from clustersum.errors import UsageError
from clustersum.settings import Settings
from clustersum.spark.hadoop_path import java_class
from clustersum.spark.input.listing import File
from clustersum.spark.input.loading import load
from clustersum.spark.input.malformed import check_utf8


def checked_lines(spark: SparkSession, settings: Settings, files: list[File]) -> DataFrame:
    charset(spark, settings)
    lines = load(by_line(spark, settings).format("text"), files)
    if is_utf8(settings):
        check_utf8(lines)
    return lines


def by_line(spark: SparkSession, settings: Settings) -> DataFrameReader:
    """Spark finds line ends by itself only in UTF-8."""
    if is_utf8(settings):
        return spark.read
    return spark.read.options(encoding=settings.encoding, lineSep="\n")


def is_utf8(settings: Settings) -> bool:
    return settings.encoding.upper().replace("-", "") == "UTF8"


def charset(spark: SparkSession, settings: Settings) -> Any:
    try:
        return java_class(spark, "java.nio.charset.Charset").forName(settings.encoding)
    except (Py4JJavaError, PySparkException):
        name = settings.encoding
        raise UsageError(f"encoding is {name!r}; give one such as UTF-8 or GB18030") from None


def is_wide(settings: Settings) -> bool:
    """There the byte of a quote or a line end is also part of many letters."""
    return bool(re.match("(?i)utf-?(16|32)", settings.encoding))
