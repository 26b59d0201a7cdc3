"""Reads the input with Spark's readers, so that no file or record is passed over silently."""

import re
from typing import Any
from urllib.parse import unquote

from py4j.protocol import Py4JJavaError
from pyspark.errors import AnalysisException, PySparkException
from pyspark.sql import DataFrame, DataFrameReader, SparkSession
from pyspark.sql import functions as F

from clustersum.errors import UsageError, first_line
from clustersum.settings import Settings
from clustersum.spark.columns import find, require
from clustersum.spark.failures import root_cause, unreadable
from clustersum.spark.files import Path
from clustersum.spark.listing import Listing
from clustersum.spark.malformed import check_csv_quotes, check_json_lines, check_utf8
from clustersum.spark.timestamps import with_timestamps


class Input:
    def __init__(self, spark: SparkSession, settings: Settings) -> None:
        self.spark, self.settings = spark, settings
        self.listing = Listing.of(spark, settings)
        self.files, self.format = self.listing.files, self.listing.format

    def read(self) -> DataFrame | None:
        """The selected rows, or None if there is no file to learn the columns from."""
        settings = self.settings
        if self.format != "parquet":
            self._check_encoding()
        for uri, size in self.files.items():
            if not size and self.format == "parquet":
                raise UsageError(f"cannot read {uri} (it has 0 bytes); repair it or leave it out")
        if not (self.files if self.format == "text" else any(self.files.values())):
            return None
        if self.format in ("jsonl", "csv"):
            self._check_records()
        frame = self._read_texts() if self.format == "text" else self._load(self._reader())
        if self.format == "parquet":
            wanted = [settings.text_column, settings.id_column or "id", *settings.keep]
            if len(self.files) > 1 and not all(find(frame.schema, name) for name in wanted):
                frame = self._load(self._reader().option("mergeSchema", True))  # reads every footer
            frame = with_timestamps(frame, self.files)
        if not frame.columns and frame.isEmpty():  # only blank lines
            return None
        if self.format == "csv":
            frame = self._with_checked_headers(frame)
        try:
            return frame.where(settings.where) if settings.where else frame
        except AnalysisException as error:
            raise UsageError(f"where is not a valid condition: {first_line(error)}") from None

    def require_in_each_file(self, frame: DataFrame, name: str, setting: str) -> None:
        """Spark reads a column that a file lacks as nulls, so look into files with only nulls."""
        column = require(frame.schema, name, setting).column
        filled = frame.groupBy(F.input_file_name().alias("file")).agg(
            F.count(column).alias("values")
        )
        for row in filled.where("values = 0").toLocalIterator():
            file = Path.of(self.spark, unquote(row.file))
            if f"/{name}=" not in str(file):
                require(self._reader().load(file.pattern).schema, name, setting, place=str(file))

    def _reader(self) -> DataFrameReader:
        reader, encoding = self.spark.read, self.settings.encoding
        if self.format == "jsonl":
            return self._by_line(reader).format("json").option("mode", "FAILFAST")
        if self.format == "csv":
            tabs = all(".tsv" in uri[-8:].lower() for uri in self.files)
            delimiter = self.settings.delimiter or ("\t" if tabs else ",")
            return reader.format("csv").options(
                mode="FAILFAST",
                encoding=encoding,
                sep=delimiter,
                header=True,
                enforceSchema=False,
                multiLine=True,
                escape='"',
                unescapedQuoteHandling="RAISE_ERROR",
            )
        return reader.format("binaryFile" if self.format == "text" else "parquet")

    def _load(self, reader: DataFrameReader) -> DataFrame:
        # Spark either finds partitions or descends into plain folders, never both.
        base = self.listing.partition_base()
        reader = (
            reader.option("basePath", base) if base else reader.option("recursiveFileLookup", True)
        )
        try:
            frame = reader.load(self.listing.patterns)
        except (Py4JJavaError, PySparkException) as error:
            self._name_unreadable_file()
            raise UsageError(
                f"the input's files do not fit together: {root_cause(error)}"
            ) from None
        if base and len(frame.inputFiles()) < len(self.files):
            raise UsageError(
                f"{base} has files outside its key=value folders; move them or give a glob"
            )
        return frame

    def _read_texts(self) -> DataFrame:
        """One row for each file; its id is its path below the input folder."""
        frame = self._load(self._reader())
        content = F.col("content")
        if not self._is_utf8:
            content = F.decode(content, self.settings.encoding)
        partitions = frame.columns[4:]
        frame = frame.select(
            F.col("path").alias("id"), content.cast("string").alias("text"), *partitions
        )
        if empty := [(uri, "") for uri, size in self.files.items() if not size]:  # Spark skips them
            rows = self.spark.createDataFrame(empty, "id string, text string")
            frame = frame.unionByName(rows, allowMissingColumns=True)
        below = len(self.listing.shared_folder()) + 2
        return frame.withColumn("id", F.substr(F.col("id"), F.lit(below)))

    def _check_records(self) -> None:
        encoding = self.settings.encoding
        reader = self._by_line(self.spark.read).format("text").option("recursiveFileLookup", True)
        lines = reader.load(self.listing.patterns)
        if self._is_utf8:
            check_utf8(lines)
        if self.format == "jsonl":
            check_json_lines(lines, encoding)
        elif not re.match("(?i)utf-?(16|32)", encoding):  # there a quote's byte is in many letters
            check_csv_quotes(lines)

    def _with_checked_headers(self, frame: DataFrame) -> DataFrame:
        if len(frame.columns) == 1 and re.search("[,;|\t]", frame.columns[0]):
            raise UsageError(f"the header {frame.columns[0][:60]!r} is one column; set delimiter")
        if not any(re.fullmatch(r"_c\d+", name) for name in frame.columns):
            return frame
        # Spark's own check of each header fails on a column with no name, such as pandas' index.
        for uri in filter(self.files.get, self.files):
            header = self._reader().load(Path.of(self.spark, uri).pattern).columns
            if header != frame.columns[: len(header)]:
                raise UsageError(
                    f"{uri} has other columns than the rest; read it in a run of its own"
                )
        return self._load(self._reader().option("enforceSchema", True))

    def _by_line(self, reader: DataFrameReader) -> DataFrameReader:
        """Spark finds line ends by itself only in UTF-8."""
        return (
            reader
            if self._is_utf8
            else reader.options(encoding=self.settings.encoding, lineSep="\n")
        )

    @property
    def _is_utf8(self) -> bool:
        return self.settings.encoding.upper().replace("-", "") == "UTF8"

    def _name_unreadable_file(self) -> None:
        """Spark names no file when it fails while still looking for the columns."""
        for uri in self.files:
            try:
                self._reader().load(Path.of(self.spark, uri).pattern)
            except (Py4JJavaError, PySparkException) as error:
                raise unreadable(uri, error) from None

    def _check_encoding(self) -> None:
        jvm: Any = self.spark._jvm
        try:
            jvm.java.nio.charset.Charset.forName(self.settings.encoding)
        except (Py4JJavaError, PySparkException):
            name = self.settings.encoding
            raise UsageError(f"encoding is {name!r}; give one such as UTF-8 or GB18030") from None
