"""Hands Spark exactly the files that were listed, and sorts them by what their start says."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from py4j.protocol import Py4JJavaError
from pyspark.errors import PySparkException
from pyspark.sql import Column, DataFrame, DataFrameReader, SparkSession
from pyspark.sql import functions as F

from clustersum.spark.failures import unreadable
from clustersum.spark.hadoop_path import java_class
from clustersum.spark.input.listing import File

URI = "__uri"  # of a row's file
_FILES_AT_ONCE = 16  # an object store takes long to answer

Layout = TypeVar("Layout", bound=Hashable)


def load(reader: DataFrameReader, files: list[File]) -> DataFrame:
    """Without Spark's search for partitions, which drops files and changes values."""
    reader = reader.options(recursiveFileLookup=True, __globPaths__=False, **_hadoop_options(files))
    frame = reader.load([file.uri for file in files])
    return frame.withColumn(URI, unescaped(frame.metadataColumn("_metadata")["file_path"]))


def unescaped(text: Column) -> Column:
    return F.coalesce(F.try_url_decode(F.replace(text, F.lit("+"), F.lit("%2B"))), text)


def frame_of(spark: SparkSession, uris: Iterable[str]) -> DataFrame:
    """One literal, as createDataFrame would start a Python worker."""
    query = f"select explode(split(:uris, chr(0))) as {URI}"
    return spark.sql(query, {"uris": "\0".join(uris)})


def by_layout(
    spark: SparkSession, files: list[File], inspect: Callable[[Any, Any], Layout]
) -> dict[Layout, list[File]]:
    """`inspect` takes Hadoop's Configuration and Path."""
    session: Any = spark
    conf = session._jsparkSession.sessionState().newHadoopConf()
    for key, value in _hadoop_options(files).items():
        conf.set(key, value)
    hadoop_path = java_class(spark, "org.apache.hadoop.fs.Path")

    def layout_of(file: File) -> Layout:
        try:
            return inspect(conf, hadoop_path(file.uri))
        except (Py4JJavaError, PySparkException) as error:
            raise unreadable(file.uri, error) from None

    groups = defaultdict(list)
    with ThreadPoolExecutor(_FILES_AT_ONCE) as pool:
        for file, layout in zip(files, pool.map(layout_of, files), strict=True):
            groups[layout].append(file)
    return groups


def _hadoop_options(files: list[File]) -> dict[str, str]:
    """Hadoop cannot name the checksum file of a local file with a colon in its name."""
    if not any(":" in file.uri.rpartition("/")[2] for file in files):
        return {}
    return {
        "fs.file.impl": "org.apache.hadoop.fs.RawLocalFileSystem",
        "fs.file.impl.disable.cache": "true",
    }
