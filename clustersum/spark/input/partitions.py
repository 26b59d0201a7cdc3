"""Hive's key=value folders, as columns of text. Guessing a type would make 007 and 7 one value."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import unquote

from pyspark.errors import AnalysisException
from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F

from clustersum.spark.hadoop_path import java_class
from clustersum.spark.input.listing import File
from clustersum.spark.input.loading import URI, frame_of, unescaped

_NULL = "__HIVE_DEFAULT_PARTITION__"


def with_partitions(frame: DataFrame, keys: tuple[str, ...]) -> DataFrame:
    for key in keys:
        value = F.regexp_extract(URI, f"(?s).*/{re.escape(key)}=([^/]*)/", 1)
        frame = frame.withColumn(unquote(key), F.nullif(unescaped(value), F.lit(_NULL)))
    return frame


def selected(spark: SparkSession, files: list[File], where: str | None) -> list[File]:
    """Of files with the same keys, those whose folders `where` does not rule out."""
    if not (where and files[0].keys):
        return files
    session: Any = spark
    folders = with_partitions(frame_of(spark, set(map(_folder, files))), files[0].keys)
    keys = {unquote(key).lower() for key in files[0].keys}
    as_column = java_class(spark, "org.apache.spark.sql.classic.ExpressionUtils").column
    for term in _terms(session._jsparkSession.sessionState().sqlParser().parseExpression(where)):
        # A term is safe to apply only if it reads folders alone: Spark has its own idea of `user`.
        if _names(term) <= keys:
            with suppress(AnalysisException):  # reading the files will name the fault
                narrowed: Any = folders.where(Column(as_column(term)))
                if narrowed._jdf.queryExecution().analyzed().deterministic():
                    folders = narrowed
    wanted = {row[URI] for row in folders.collect()}
    return [file for file in files if _folder(file) in wanted]


def _folder(file: File) -> str:
    return file.uri[: file.uri.rindex("/") + 1]


def _names(term: Any) -> set[str]:
    references = term.references().toList()
    return {references.apply(n).name().lower() for n in range(references.size())}


def _terms(condition: Any) -> Iterator[Any]:
    if condition.nodeName() == "And":
        yield from _terms(condition.left())
        yield from _terms(condition.right())
    else:
        yield condition
