"""Which files the input names, and in what format they are."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import takewhile

from pyspark.sql import SparkSession

from clustersum.errors import UsageError
from clustersum.settings import Settings
from clustersum.spark.hadoop_path import HadoopPath, is_hidden, java_class

_FORMATS = {
    "csv": "csv", "tsv": "csv", "jsonl": "jsonl", "ndjson": "jsonl", "json": "jsonl",
    "txt": "text", "md": "text",
}  # fmt: skip
_EXTENSION = re.compile(r"\.(\w+)(?:\.(?:gz|bz2|zst))?$")
_PARTITION_END = re.compile(r"(/[^/=]+=[^/]*)+$")
_KEY = re.compile(r"/([^/=]+)=[^/]*(?=/)")


@dataclass(frozen=True)
class File:
    uri: str
    size: int
    keys: tuple[str, ...]  # of the key=value folders that it is in
    name: str  # its path below the input folder


@dataclass
class Listing:
    roots: list[HadoopPath]
    files: list[File]
    format: str

    @classmethod
    def of(cls, spark: SparkSession, settings: Settings) -> "Listing":
        found = [_expand(spark, uri) for uri in settings.input]
        shared = _shared(folder for folder, _, _ in found)
        files = {}
        for folder, _, sizes in found:
            table = _PARTITION_END.sub("", folder)
            for uri, size in sizes.items():
                keys = tuple(dict.fromkeys(_KEY.findall(uri, len(table))))
                files[uri] = File(uri, size, keys, uri[len(shared) + 1 :])
        return cls(
            [root for _, roots, _ in found for root in roots],
            [files[uri] for uri in sorted(files)],
            _format(files) if settings.format == "auto" else settings.format,
        )


def _expand(spark: SparkSession, uri: str) -> tuple[str, list[HadoopPath], dict[str, int]]:
    """The folder that is the same whatever `uri` matches tonight, the matches, and their files."""
    path = HadoopPath.of(spark, uri)
    if path.is_folder():
        return str(path), [path], dict(path.data_files())
    if path.exists() and not is_hidden(path.name):
        return str(path.parent), [path], dict(path.data_files())
    folder = path.parent
    while folder and not folder.is_folder():
        folder = folder.parent
    roots: list[HadoopPath] = []
    if folder:
        wild = str(path)[len(str(folder)) :].lstrip("/")
        # Only braces that hold a slash need expanding.
        for glob in java_class(spark, "org.apache.hadoop.fs.GlobExpander").expand(wild):
            roots += _matches(folder, re.sub(r"(?<![^/])\*\*(?=[^/])", "**/*", glob).split("/"))
    if not roots:
        raise UsageError(f"input {uri} matches no file that Spark reads; check the path")
    return str(folder), roots, {file: size for root in roots for file, size in root.data_files()}


def _matches(path: HadoopPath, levels: list[str]) -> Iterator[HadoopPath]:
    """Hadoop's own glob enters hidden folders, takes ** for *, and fails on a colon."""
    if not levels:
        yield path
        return
    level, *below = levels
    if level == "**":
        yield from _matches(path, below)
    else:
        path.refuse_broken_links(level)
    for child in path.children(level):
        if level == "**" and child.is_folder() and not is_hidden(child.name):
            yield from _matches(child, levels)
        elif level != "**" and (not is_hidden(child.name) or (below and child.name == level)):
            yield from _matches(child, below)


def _shared(folders: Iterable[str]) -> str:
    levels = zip(*(folder.rstrip("/").split("/") for folder in folders), strict=False)
    return "/".join(names[0] for names in takewhile(lambda names: len(set(names)) == 1, levels))


def _format(uris: Iterable[str]) -> str:
    examples = {}
    for uri in uris:
        extension = _EXTENSION.search(uri.lower())
        examples[_FORMATS.get(extension[1], "parquet") if extension else "parquet"] = uri
    if len(examples) > 1:
        first, second, *_ = examples.values()
        raise UsageError(f"the input mixes formats ({first}, {second}); pick one with a glob")
    return next(iter(examples), "parquet")
