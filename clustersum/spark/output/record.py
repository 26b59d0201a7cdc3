"""The JSON record that each run leaves in the output's _runs folder."""

import json
import platform
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, fields
from importlib.metadata import version
from typing import Any

from pyspark.sql.types import StructType

from clustersum import __version__
from clustersum.errors import UsageError
from clustersum.settings import OPTIONS, SUMMARY_GROUPS, Settings, names_in
from clustersum.spark.hadoop_path import HadoopPath

FORMAT = "clustersum-run"
VERSION = 1
FOLDER = "_runs"
_METHOD = 1  # raise it when a release picks other sentences under the same settings
_NOT_IN_RECIPE = ("model", "tokenizer", "profile", "device", "batch_tokens")


@dataclass
class Record:
    run_id: str
    started: str
    settings: dict[str, Any]
    number: int = 1
    model: dict[str, Any] = field(default_factory=dict)
    recipe: dict[str, Any] = field(default_factory=dict)  # all that a summary depends on
    versions: dict[str, str] = field(default_factory=dict)
    schema: dict[str, Any] = field(default_factory=dict)
    rows: dict[str, int] = field(default_factory=dict)
    counts: dict[str, int] = field(default_factory=dict)  # by status, of this run's rows
    dataset_counts: dict[str, int] = field(default_factory=dict)  # with earlier rows that stay
    seconds: dict[str, float] = field(default_factory=dict)

    @classmethod
    def latest(cls, output: HadoopPath) -> "Record | None":
        files = [file for file in (output / FOLDER).children() if file.name.endswith(".json")]
        if not files:
            return None
        try:
            stored = json.loads(files[-1].read())
            if stored["format"] != FORMAT:
                return None
            if stored["version"] > VERSION:
                raise UsageError(f"{files[-1]} is from a later release; upgrade clustersum")
            return cls(**{f.name: stored[f.name] for f in fields(cls)})
        except (json.JSONDecodeError, LookupError, TypeError):
            raise UsageError(f"{files[-1]} is damaged; restore or remove that file") from None

    @property
    def columns(self) -> StructType:
        return StructType.fromJson(self.schema)

    def write(self, dataset: HadoopPath) -> None:
        stored = {"format": FORMAT, "version": VERSION, **asdict(self)}
        text = json.dumps(stored, indent=1, ensure_ascii=False)
        (dataset / FOLDER / f"run-{self.number:06}.json").write(text + "\n")

    @contextmanager
    def timing(self, stage: str) -> Iterator[None]:
        start = time.monotonic()
        yield
        self.seconds[stage] = round(time.monotonic() - start, 2)

    def changes_since(self, earlier: "Record") -> list[str]:
        defaults = json.loads(
            json.dumps({name: option.default for name, option in OPTIONS.items()})
        )
        before = defaults | earlier.recipe  # a setting newer than that run had its default there
        return [
            f"{name} ({before.get(name)} then, {value} now)"
            for name, value in self.recipe.items()
            if before.get(name) != value
        ]


def recipe(settings: Settings, model_revision: str, profile_digest: str) -> dict[str, Any]:
    """A model or profile counts by its content, so moving its file changes nothing."""
    names = [*names_in(SUMMARY_GROUPS), "text_column", "title_column", "group_by"]
    chosen = {name: getattr(settings, name) for name in names if name not in _NOT_IN_RECIPE}
    profile = profile_digest if settings.pick == "salience" or settings.keywords else None
    whole = chosen | {"model": model_revision, "profile": profile, "method": _METHOD}
    return json.loads(json.dumps(whole))  # as it will read back


def versions(spark_version: str) -> dict[str, str]:
    packages = ("numpy", "onnxruntime", "pyarrow", "scikit-learn", "torch", "transformers")
    own = {"clustersum": __version__, "python": platform.python_version(), "spark": spark_version}
    return own | {package: version(package) for package in packages}
