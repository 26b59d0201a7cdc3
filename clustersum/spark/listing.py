"""Which files the input names, and in what format they are."""

import re
from dataclasses import dataclass
from itertools import takewhile

from pyspark.sql import SparkSession

from clustersum.errors import UsageError
from clustersum.settings import Settings
from clustersum.spark.files import Path, is_hidden

_FORMATS = {
    "csv": "csv", "tsv": "csv", "jsonl": "jsonl", "ndjson": "jsonl", "json": "jsonl",
    "txt": "text", "md": "text",
}  # fmt: skip
_EXTENSION = re.compile(r"\.(\w+)(?:\.(?:gz|bz2|zst))?$")


@dataclass
class Listing:
    roots: list[Path]
    files: dict[str, int]  # URI -> bytes
    format: str

    @classmethod
    def of(cls, spark: SparkSession, settings: Settings) -> "Listing":
        roots = []
        for uri in settings.input:
            path = Path.of(spark, uri)
            matches = [m for m in path.matches() if not is_hidden(m.name) or m.is_folder()]
            if not matches:
                raise UsageError(f"input {uri} matches no file that Spark reads; check the path")
            roots += matches if path.exists() else [m for m in matches if not is_hidden(m.name)]
        roots = list({str(root): root for root in roots}.values())
        files = {uri: size for root in roots for uri, size in root.data_files()}
        return cls(roots, files, _format(files) if settings.format == "auto" else settings.format)

    @property
    def patterns(self) -> list[str]:
        return [root.pattern for root in self.roots]

    def partition_base(self) -> str | None:
        """The folder above the key=value folders, if the files have one."""
        bases = {re.sub(r"(/[^/=]+=[^/]*)+$", "", uri.rpartition("/")[0]) for uri in self.files}
        partitioned = any("=" in uri.rsplit("/", 2)[-2] for uri in self.files)
        return bases.pop() if partitioned and len(bases) == 1 else None

    def shared_folder(self) -> str:
        folders = [str(root if root.is_folder() else root.parent).split("/") for root in self.roots]
        alike = takewhile(lambda names: len(set(names)) == 1, zip(*folders, strict=False))
        return "/".join(names[0] for names in alike)


def _format(files: dict[str, int]) -> str:
    examples = {}
    for uri in files:
        extension = _EXTENSION.search(uri.lower())
        examples[_FORMATS.get(extension[1], "parquet") if extension else "parquet"] = uri
    if len(examples) > 1:
        first, second, *_ = examples.values()
        raise UsageError(f"the input mixes formats ({first}, {second}); pick one with a glob")
    return next(iter(examples), "parquet")
