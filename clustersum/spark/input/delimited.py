"""Reads CSV. Each file has its own header and line end."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.types import StringType, StructField, StructType

from clustersum.errors import UsageError
from clustersum.settings import Settings
from clustersum.spark.columns import quoted
from clustersum.spark.hadoop_path import java_class
from clustersum.spark.input.charsets import charset, checked_lines, is_wide
from clustersum.spark.input.listing import File
from clustersum.spark.input.loading import by_layout, load
from clustersum.spark.input.malformed import check_csv_quotes

# Python's csv module ends lines in CR CR LF on Windows, unless told otherwise. That counts as LF.
_HEADER = re.compile(r'[\ufeff\r\n]*((?:"[^"]*"|[^\r\n])*+)(?:\r\r(?=\n))?(\r\n|\r|\n|)')
_HEADER_BYTES = 1 << 16


def read_csv(
    spark: SparkSession, settings: Settings, files: list[File]
) -> Iterator[tuple[File, DataFrame]]:
    if not (files := [file for file in files if file.size]):
        return
    lines = checked_lines(spark, settings, files)
    if not is_wide(settings):
        check_csv_quotes(lines)
    streams = java_class(spark, "org.apache.spark.sql.execution.datasources.CodecStreams")
    decode = charset(spark, settings).decode
    wrap = java_class(spark, "java.nio.ByteBuffer").wrap

    def inspect(conf: Any, path: Any) -> tuple[str, str, bool]:
        stream = streams.createInputStream(conf, path)
        try:
            start = decode(wrap(stream.readNBytes(_HEADER_BYTES))).toString()
        finally:
            stream.close()
        header = _HEADER.match(start)
        assert header
        return header[1], header[2], ".tsv" in path.getName()[-8:].lower()

    for (header, line_end, tabs), group in by_layout(spark, files, inspect).items():
        if header:
            delimiter = (settings.delimiter or ("\t" if tabs else ",")).replace("\\t", "\t")
            names = _names(header, delimiter)
            yield group[0], _read(spark, settings, group, names, delimiter, line_end or "\n")


def _names(header: str, delimiter: str) -> list[str]:
    """A column with no name, such as pandas' index, or with a repeated one, gets its number."""
    line = io.StringIO(header.replace(delimiter, "\x1f"), newline="")  # csv takes one character
    cells = [cell.strip() for cell in next(csv.reader(line, delimiter="\x1f"))]
    if len(cells) == 1 and re.search("[,;|\t]", header):
        raise UsageError(f"the header {header[:60]!r} is one column; set delimiter")
    counts = Counter(map(str.lower, cells))
    return [
        cell.replace("\x1f", delimiter) + ("" if cell and counts[cell.lower()] == 1 else f"_{n}")
        for n, cell in enumerate(cells)
    ]


def _read(
    spark: SparkSession,
    settings: Settings,
    files: list[File],
    names: list[str],
    delimiter: str,
    line_end: str,
) -> DataFrame:
    reader = spark.read.format("csv").schema(
        StructType([StructField(n, StringType()) for n in names])
    )
    # In one column, nothing would show that a bare LF had joined two records.
    if line_end == "\r\n" and len(names) == 1:
        line_end, reader = "\n", reader.option("comment", "\r")  # as a blank line now looks
    reader = reader.options(
        mode="FAILFAST",
        encoding=settings.encoding,
        sep=delimiter,
        lineSep=line_end,  # left to find it, Spark changes the line ends inside cells
        header=True,
        multiLine=True,
        escape='"',
        unescapedQuoteHandling="RAISE_ERROR",
    )
    frame = load(reader, files)
    if line_end != "\n":
        return frame
    last = F.regexp_replace(quoted(names[-1]), r"\r{1,2}\z", "")  # of a record that ends in CRLF
    return frame.withColumn(names[-1], F.nullif(last, F.lit("")))
