"""Many files at once: listing, loading and choosing them takes no JVM call for each."""

import re
from collections.abc import Iterable
from typing import Any
from urllib.parse import unquote

from pyspark.sql import Column, DataFrame, DataFrameReader, SparkSession
from pyspark.sql import functions as F

from clustersum.spark.hadoop_path import is_hidden, java_strings, python_strings

FILE = "__file"  # the URI of a row's file

# Hadoop cannot name the checksum file of a local file with a colon in its name.
_WITHOUT_CHECKSUMS = {
    "fs.file.impl": "org.apache.hadoop.fs.RawLocalFileSystem",
    "fs.file.impl.disable.cache": "true",
}


def files_below(spark: SparkSession, roots: list[str]) -> list[str]:
    """What Spark would read of these files and folders, sorted."""
    frame: Any = load(spark, spark.read.format("binaryFile"), roots)
    listed = python_strings(spark, frame._jdf.inputFiles())  # its public twin asks file by file
    uris = (re.sub(r"^(\w[\w+.-]*):///", r"\1:/", unquote(uri)) for uri in listed)
    return sorted({uri for uri in uris if not is_hidden(uri.rpartition("/")[2])})


def load(spark: SparkSession, reader: DataFrameReader, uris: list[str]) -> DataFrame:
    """With FILE. Spark's search for partitions is off: it drops files and changes values."""
    colons = any(":" in uri.rpartition("/")[2] for uri in uris)
    options: Any = reader.options(
        recursiveFileLookup=True, __globPaths__=False, **(_WITHOUT_CHECKSUMS if colons else {})
    )
    return with_file(DataFrame(options._jreader.load(java_strings(spark, uris)), spark))


def with_file(frame: DataFrame) -> DataFrame:
    return frame.withColumn(FILE, unescaped(metadata_of(frame)["file_path"]))


def metadata_of(frame: DataFrame) -> Column:
    """Spark lengthens that hidden column's name until the files have none like it."""
    name = "_metadata"
    while name in map(str.lower, frame.columns):
        name = f"_{name}"
    return F.col(name)


def unescaped(text: Column) -> Column:
    decoded = F.url_decode(F.replace(text, F.lit("+"), F.lit("%2B")))
    return F.when(text.rlike(r"%(?!\p{XDigit}{2})"), text).otherwise(decoded)


def in_files(uris: Iterable[str]) -> Column:
    """A condition on FILE, by which Spark leaves the other files unopened."""
    literals = (re.sub(r"['\\$]", lambda m: f"\\u{ord(m[0]):04x}", uri) for uri in uris)
    return F.expr(f"{FILE} in ('" + "', '".join(literals) + "')")


def frame_of(spark: SparkSession, name: str, values: Iterable[str]) -> DataFrame:
    """One column of at least one text. createDataFrame would start a Python worker."""
    listed = F.split(F.lit("\0".join(values)), r"\x00")
    # Not from range: a `where` on this frame would find its id.
    return spark.sql("SELECT 1").select(F.explode(listed).alias(name))
