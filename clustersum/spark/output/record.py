"""The JSON record that each run leaves in the output's _runs folder."""

import json
import platform
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass, field, fields
from importlib.metadata import PackageNotFoundError, version
from typing import Any

from pyspark.sql.types import StructType

from clustersum import __version__
from clustersum.encoding.manifest import Manifest
from clustersum.errors import UsageError
from clustersum.settings import OPTIONS, Settings
from clustersum.spark.columns import stored_name
from clustersum.spark.hadoop_path import HadoopPath
from clustersum.spark.prefix import swapped, swapped_schema

FORMAT = "clustersum-run"
VERSION = 2
FOLDER = "_runs"


@dataclass(frozen=True)
class Rows:
    input: int = 0  # tonight's rows that the output now has
    summarized: int = 0
    reused: int = 0
    kept: int = 0  # the output's other rows


@dataclass(frozen=True)
class Changes:
    written: int = 0  # new and changed rows
    copied: int = 0  # unchanged rows of the files that were rewritten
    superseded: int = 0  # tonight's rows that lost to a later version
    removed: int = 0  # by sync or delete


@dataclass(frozen=True)
class Seconds:
    open: float = 0
    model: float = 0
    read: float = 0
    summarize: float = 0
    write: float = 0


@dataclass(frozen=True)
class Record:
    run_id: str
    number: int
    started: str
    settings: Settings
    model: Manifest
    recipe: dict[str, Any]  # all that a summary depends on; only ever compared
    schema: StructType
    command: str = "summarize"
    input_dates: list[str] | None = None  # the first and last of the date folders read
    rows: Rows = field(default_factory=Rows)
    changes: Changes = field(default_factory=Changes)
    counts: dict[str, int] = field(default_factory=dict)  # by status, of tonight's rows
    dataset_counts: dict[str, int] = field(default_factory=dict)
    seconds: Seconds = field(default_factory=Seconds)

    @staticmethod
    def file_name(number: int) -> str:
        return f"{FOLDER}/run-{number:06}.json"

    @classmethod
    def latest(cls, output: HadoopPath) -> "Record | None":
        matches = (re.fullmatch(r"run-(\d+)\.json", name) for name in (output / FOLDER).names())
        numbers = [int(match[1]) for match in matches if match]
        return cls.read(output, max(numbers)) if numbers else None

    @classmethod
    def read(cls, output: HadoopPath, number: int) -> "Record | None":
        file = output / cls.file_name(number)
        return cls.parse(file.read(), str(file)) if file.exists() else None

    @classmethod
    def parse(cls, text: str | bytes, place: str) -> "Record | None":
        try:
            stored = json.loads(text)
            if stored["format"] != FORMAT:
                return None
            later = stored["version"] > VERSION
            record = None if later else cls._from_json(stored)
        except (ValueError, LookupError, TypeError):
            raise UsageError(f"{place} is damaged; put a sound copy in its place") from None
        if later:
            raise UsageError(f"{place} is from a later release; upgrade clustersum")
        return record

    @classmethod
    def _from_json(cls, stored: dict[str, Any]) -> "Record":
        """What version 1 lacks takes its default."""
        values = {f.name: stored[f.name] for f in fields(cls) if f.name in stored}
        given: Any = {name: value for name, value in stored["settings"].items() if name in OPTIONS}
        given |= {name: tuple(value) for name, value in given.items() if OPTIONS[name].many}
        values["settings"] = Settings(**given)
        values["model"] = Manifest(**{f.name: stored["model"][f.name] for f in fields(Manifest)})
        schema = StructType.fromJson(stored["schema"])
        values["schema"] = swapped_schema(schema, given.get("column_prefix"))
        for name, kind in (("rows", Rows), ("changes", Changes), ("seconds", Seconds)):
            values[name] = kind(**stored.get(name, {}))
        return cls(**values)

    @property
    def has_stories(self) -> bool:
        return self.recipe.get("group_by") == "story" and not self.settings.group_by

    @property
    def prefix(self) -> str | None:
        return self.settings.column_prefix

    @property
    def stored_schema(self) -> StructType:
        return swapped_schema(self.schema, self.prefix)

    def schema_names(self, names: Iterable[str]) -> list[str]:
        """The columns of `schema` that came from these of the input."""
        found = (swapped(stored_name(self.stored_schema, name), self.prefix) for name in names)
        return list(dict.fromkeys(name for name in found if name in self.schema.names))

    def to_json(self, spark_version: str) -> str:
        stored = {"format": FORMAT, "version": VERSION, **asdict(self)}
        stored["model"] = {"name": self.settings.model, **stored["model"]}
        stored |= {"schema": self.stored_schema.jsonValue(), "versions": _versions(spark_version)}
        return json.dumps(stored, indent=1, ensure_ascii=False) + "\n"

    def write(self, dataset: HadoopPath) -> None:
        (dataset / self.file_name(self.number)).write(self.to_json(dataset.spark.version))


def _versions(spark_version: str) -> dict[str, str]:
    packages = ("numpy", "onnxruntime", "pyarrow", "scikit-learn", "torch", "transformers")
    own = {"clustersum": __version__, "python": platform.python_version(), "spark": spark_version}
    for package in packages:
        with suppress(PackageNotFoundError):  # an archive for executors may go without torch
            own[package] = version(package)
    return own
