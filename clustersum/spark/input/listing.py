"""Which files the input names, and in what format they are."""

import re
from typing import NamedTuple

from pyspark.sql import DataFrame, SparkSession

from clustersum.errors import UsageError
from clustersum.settings import Settings
from clustersum.spark.caching import Cache
from clustersum.spark.files import files_below, load
from clustersum.spark.globs import expand, with_ancestors
from clustersum.spark.hadoop_path import resolved
from clustersum.spark.input.partitions import File, keys_of, selected
from clustersum.spark.input.tables import refuse_tables

_FORMATS = {
    "csv": "csv", "tsv": "csv", "jsonl": "jsonl", "ndjson": "jsonl", "json": "jsonl",
    "txt": "text", "md": "text",
}  # fmt: skip
_EXTENSION = re.compile(r"\.(\w+)(?:\.(?:gz|bz2|zst))?$")


class Source(NamedTuple):
    """What a reader gets: files of one format whose folders have the same keys."""

    spark: SparkSession
    settings: Settings
    files: list[File]
    cache: Cache

    def load(self, format: str, **options: str) -> DataFrame:
        reader = self.spark.read.format(format).options(**options)
        return load(self.spark, reader, [file.uri for file in self.files])


class Listing(NamedTuple):
    roots: list[str]
    files: list[File]  # but for those in folders that `where` rules out
    format: str

    @classmethod
    def of(cls, spark: SparkSession, settings: Settings) -> "Listing":
        if settings.input_table:
            return cls([], [], "table")
        found = [expand(spark, uri) for uri in settings.input]
        common = set.intersection(*(with_ancestors([str(folder)]) for folder, _ in found))
        shared = max(common, default="file:")
        files: dict[tuple[str, str], File] = {}
        for folder, roots in found:
            uris = files_below(spark, roots)
            refuse_tables(folder, roots, uris)
            places = [uri.rpartition("/") for uri in uris]
            real = {place: resolved(place) for place in {place for place, _, _ in places}}
            # A folder that a link also leads to counts once, under its own name.
            for place, _, name in sorted(places, key=lambda p: real[p[0]] != p[0]):
                uri = f"{place}/{name}"
                file = File(uri, keys_of(uri, str(folder)), uri[len(shared) + 1 :])
                files.setdefault((real[place], name), file)
        listed = sorted(files.values())
        format = _format(listed) if settings.format == "auto" else settings.format
        every_root = [root for _, roots in found for root in roots]
        return cls(every_root, selected(spark, listed, settings.where), format)


def _format(files: list[File]) -> str:
    examples = {}
    for uri, _, _ in files:
        extension = _EXTENSION.search(uri.lower())
        examples[_FORMATS.get(extension[1], "parquet") if extension else "parquet"] = uri
    if len(examples) > 1:
        first, second, *_ = examples.values()
        raise UsageError(f"the input mixes formats ({first}, {second}); give files of one format")
    return next(iter(examples), "parquet")
