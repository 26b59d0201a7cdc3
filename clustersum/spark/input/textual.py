"""CSV, JSON Lines and text files, in any encoding that Java has."""

import re
from collections.abc import Iterator
from typing import Any

from py4j.protocol import Py4JJavaError
from pyspark.errors import PySparkException
from pyspark.sql import DataFrame, DataFrameReader, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.types import DoubleType, StringType

from clustersum.errors import UsageError
from clustersum.settings import Settings
from clustersum.spark.columns import find, quoted, require
from clustersum.spark.failures import root_cause, unreadable
from clustersum.spark.files import java_class
from clustersum.spark.input.listing import File
from clustersum.spark.input.loading import URI, by_layout, frame_of, load
from clustersum.spark.input.malformed import check_csv_quotes, check_json_lines, check_utf8

_HEADER = re.compile(r'[\ufeff\r\n]*((?:"[^"]*"|[^\r\n])*+)(\r\n|\r|\n|)')
_HEADER_BYTES = 1 << 16


def read_csv(
    spark: SparkSession, settings: Settings, files: list[File]
) -> Iterator[tuple[File, DataFrame]]:
    if not (files := [file for file in files if file.size]):
        return
    lines = _checked_lines(spark, settings, files)
    if not re.match("(?i)utf-?(16|32)", settings.encoding):  # there a quote's byte is in letters
        check_csv_quotes(lines)
    streams = java_class(spark, "org.apache.spark.sql.execution.datasources.CodecStreams")
    charset = _charset(spark, settings)
    wrap = java_class(spark, "java.nio.ByteBuffer").wrap

    def inspect(conf: Any, path: Any) -> tuple[str, str, bool]:
        stream = streams.createInputStream(conf, path)
        try:
            start = charset.decode(wrap(stream.readNBytes(_HEADER_BYTES))).toString()
        finally:
            stream.close()
        header = _HEADER.match(start)
        assert header
        return header[1], header[2], ".tsv" in path.getName()[-8:].lower()

    for (header, line_end, tabs), group in by_layout(spark, files, inspect).items():
        delimiter = settings.delimiter or ("\t" if tabs else ",")
        frame = load(_csv_reader(spark, settings, delimiter, line_end or "\n"), group)
        if len(frame.columns) == 2:  # one, and the file's URI
            if re.search("[,;|\t]", header):
                raise UsageError(f"the header {header[:60]!r} is one column; set delimiter")
            if line_end == "\r\n":  # nothing would show that a bare LF had joined two records
                frame = load(_csv_reader(spark, settings, delimiter, "\n"), group)
        if len(frame.columns) > 1:
            last = frame.columns[-2]
            bare = F.nullif(F.regexp_replace(quoted(last), r"\r\z", ""), F.lit(""))
            yield group[0], frame.withColumn(last, bare).withColumnRenamed(last, last.rstrip("\r"))


def _csv_reader(
    spark: SparkSession, settings: Settings, delimiter: str, line_end: str
) -> DataFrameReader:
    return spark.read.format("csv").options(
        mode="FAILFAST",
        encoding=settings.encoding,
        sep=delimiter,
        lineSep=line_end,  # left to find it, Spark changes the line ends inside cells
        header=True,
        multiLine=True,
        escape='"',
        unescapedQuoteHandling="RAISE_ERROR",
    )


def read_json_lines(
    spark: SparkSession, settings: Settings, files: list[File]
) -> Iterator[tuple[File, DataFrame]]:
    if not (files := [file for file in files if file.size]):
        return
    check_json_lines(_checked_lines(spark, settings, files), settings.encoding)
    try:
        frame = load(_json_reader(spark, settings), files)
    except (Py4JJavaError, PySparkException) as error:
        for file in files:  # Spark names no file while it is still looking for the columns
            try:
                load(_json_reader(spark, settings), [file])
            except (Py4JJavaError, PySparkException) as own:
                raise unreadable(file.uri, own) from None
        raise UsageError(f"the input's files do not fit together: {root_cause(error)}") from None
    schema = frame.drop(URI).schema
    key = find(schema, settings.id_column or "id")
    if key and len(key.path) == 1 and isinstance(key.type, DoubleType):
        schema[key.name].dataType = StringType()  # one NaN must not round every 64-bit id
        frame = load(_json_reader(spark, settings).schema(schema), files)
    if schema.names:
        yield files[0], frame


def require_in_each_json_file(
    spark: SparkSession, settings: Settings, files: list[File], name: str, setting: str
) -> None:
    """Spark reads a field that a file lacks as nulls, so look into the files with only nulls."""
    files = [file for file in files if file.size and name not in file.keys]
    frame = load(_json_reader(spark, settings), files) if len(files) > 1 else None
    if frame and (found := find(frame.schema, name)):
        filled = frame.groupBy(URI).agg(F.count(found.column).alias("values"))
        blank = {row[URI] for row in filled.where("values = 0").collect()}
        for file in (file for file in files if file.uri in blank):
            schema = load(_json_reader(spark, settings), [file]).drop(URI).schema
            require(schema, name, setting, place=file.uri)


def _json_reader(spark: SparkSession, settings: Settings) -> DataFrameReader:
    return _by_line(spark, settings).format("json").options(mode="FAILFAST", maxStringLen=2**31 - 1)


def read_texts(
    spark: SparkSession, settings: Settings, files: list[File]
) -> Iterator[tuple[File, DataFrame]]:
    """One row for each file; its id is its path below the input folder."""
    _charset(spark, settings)
    text = F.col("value")
    if not _is_utf8(settings):
        text = F.decode(text.cast("binary"), settings.encoding)
    frame = load(spark.read.format("text").option("wholetext", True), files)
    frame = frame.select(text.alias("text"), URI)
    if empty := [file.uri for file in files if not file.size]:  # Spark skips them
        frame = frame.unionByName(frame_of(spark, empty).withColumn("text", F.lit("")))
    name = F.substr(F.col(URI), F.lit(len(files[0].uri) - len(files[0].name) + 1))
    yield files[0], frame.select(name.alias("id"), "*")


def _checked_lines(spark: SparkSession, settings: Settings, files: list[File]) -> DataFrame:
    _charset(spark, settings)
    lines = load(_by_line(spark, settings).format("text"), files)
    if _is_utf8(settings):
        check_utf8(lines)
    return lines


def _by_line(spark: SparkSession, settings: Settings) -> DataFrameReader:
    """Spark finds line ends by itself only in UTF-8."""
    if _is_utf8(settings):
        return spark.read
    return spark.read.options(encoding=settings.encoding, lineSep="\n")


def _is_utf8(settings: Settings) -> bool:
    return settings.encoding.upper().replace("-", "") == "UTF8"


def _charset(spark: SparkSession, settings: Settings) -> Any:
    try:
        return java_class(spark, "java.nio.charset.Charset").forName(settings.encoding)
    except (Py4JJavaError, PySparkException):
        name = settings.encoding
        raise UsageError(f"encoding is {name!r}; give one such as UTF-8 or GB18030") from None
