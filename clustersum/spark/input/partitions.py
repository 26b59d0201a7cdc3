"""Hive's key=value folders, as columns of text. Guessing a type would make 007 and 7 one value."""

import re
from collections import defaultdict
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import unquote

from pyspark.errors import AnalysisException
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from clustersum.spark.columns import find
from clustersum.spark.files import FILE, frame_of, unescaped

_NULL = "__HIVE_DEFAULT_PARTITION__"
_PARTITION_END = re.compile(r"(/[^/=]+=[^/]*)+$")
_KEY = re.compile(r"/([^/=]+)=[^/]*(?=/)")
_TOKEN = re.compile(
    r"""(?s)'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|`[^`]*`|--[^\n]*|/\*.*?\*/|[\w.]+|\S"""
)
_DEPTH = {"(": 1, ")": -1, "case": 1, "end": -1}


class File(NamedTuple):
    uri: str
    keys: tuple[str, ...]  # of the key=value folders that it is in
    name: str  # its path below the input folder


def keys_of(uri: str, folder: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(_KEY.findall(uri, len(_PARTITION_END.sub("", folder)))))


def by_keys(files: list[File]) -> list[list[File]]:
    groups = defaultdict(list)
    for file in files:
        groups[file.keys].append(file)
    return list(groups.values())


def with_partitions(frame: DataFrame, keys: tuple[str, ...]) -> DataFrame:
    for key in keys:
        value = F.regexp_extract(FILE, f"(?s).*/{re.escape(key)}=([^/]*)/", 1)
        frame = frame.withColumn(unquote(key), F.nullif(unescaped(value), F.lit(_NULL)))
    return frame


def folders_of(spark: SparkSession, files: list[File]) -> DataFrame:
    """One row for each folder of files that have the same keys."""
    return with_partitions(frame_of(spark, FILE, set(map(_folder, files))), files[0].keys)


def selected(spark: SparkSession, files: list[File], where: str | None) -> list[File]:
    """The files whose folders `where` does not rule out."""
    wanted = {_folder(file) for file in files if not (where and file.keys)}
    for group in by_keys([file for file in files if _folder(file) not in wanted]):
        folders = folders_of(spark, group)
        for term in _terms(where or ""):
            # Without such a column here, `user` would mean who runs the job.
            if "user" in _TOKEN.findall(term.lower()) and not find(folders.schema, "user"):
                continue
            with suppress(AnalysisException):  # it needs a column from inside the files
                narrowed = folders.where(term)
                if narrowed.sameSemantics(folders.where(term)):  # not so if it is random
                    folders = narrowed
        wanted |= {row[FILE] for row in folders.select(FILE).collect()}
    return [file for file in files if _folder(file) in wanted]


def _folder(file: File) -> str:
    return file.uri[: file.uri.rindex("/") + 1]


def _terms(condition: str) -> list[str]:
    """The parts that an outermost AND joins."""
    terms, start, depth, between, outer = [], 0, 0, False, []
    for token in _TOKEN.finditer(condition):
        word = token[0].lower()
        outer += [word] * (not depth)
        depth += _DEPTH.get(word, 0)
        if depth < 0 or (not depth and word == "or"):
            return [condition]
        if not depth and word in ("and", "between"):
            if word == "and" and not between:
                terms += _terms(condition[start : token.start()])
                start = token.end()
            between = word == "between"
    if outer == ["("] and not depth:
        return _terms(condition.strip()[1:-1])
    return [*terms, *_terms(condition[start:])] if start else [condition]
