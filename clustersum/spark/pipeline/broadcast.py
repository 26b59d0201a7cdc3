"""Carries the model from the driver to the Python workers, which never download."""

import fcntl
import os
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from pyspark import SparkFiles, TaskContext
from pyspark.sql import SparkSession

from clustersum.encoding.bundle import prepare_bundle
from clustersum.encoding.counting import budget_tokenizer
from clustersum.encoding.manifest import Manifest
from clustersum.salience.profile import Profile
from clustersum.settings import Settings
from clustersum.steps.resources import Model, Resources

_CHUNK_BYTES = 32 << 20  # the JVM holds one at a time, so a large model needs no larger heap
_MODELS_PER_WORKER = 2

_sent: WeakKeyDictionary[Any, dict[str, Any]] = WeakKeyDictionary()
_models: dict[tuple[str, int | None, int], Model] = {}
_resources: dict[tuple[str, Settings, str, int], Resources] = {}


@dataclass(frozen=True)
class _InPlace:
    """The driver's own copy."""

    path: Path

    def folder(self, bundle: str) -> Path:
        return self.path


@dataclass(frozen=True)
class _Artifact:
    """An archive that Spark Connect unpacks."""

    def folder(self, bundle: str) -> Path:
        return Path(SparkFiles.get(f"{bundle}.zip"))


@dataclass(frozen=True)
class _Chunks:
    chunks: list[tuple[str, Any]]  # a file's name, and a broadcast of its next bytes

    def folder(self, bundle: str) -> Path:
        """The first worker of an executor writes the files, and the others map the same ones."""
        folder = Path(SparkFiles.getRootDirectory(), bundle).absolute()
        folder.mkdir(parents=True, exist_ok=True)
        with (folder / "unpacked").open("ab") as marker:
            fcntl.flock(marker, fcntl.LOCK_EX)
            if not os.fstat(marker.fileno()).st_size:
                started = set()
                for name, chunk in self.chunks:
                    (folder / name).parent.mkdir(exist_ok=True)
                    with (folder / name).open("ab" if name in started else "wb") as file:
                        file.write(chunk.value)
                    started.add(name)
                    vars(chunk).pop("_value")  # or the worker would hold the model twice
                marker.write(b"yes")
        return folder


@dataclass(frozen=True)
class BroadcastModel:
    settings: Settings
    profile: str  # as JSON
    bundle: str
    files: _InPlace | _Artifact | _Chunks
    budget_tokenizer: str | None

    def open(self) -> Resources:
        """In a worker. Spark forgets broadcasts between tasks, so what is built is kept here."""
        task = TaskContext.get()
        assert task
        card = task.resources().get("gpu")
        gpu = int(card.addresses[0]) if card and card.addresses[0].isdigit() else 0
        key = (self.bundle, self.settings, self.profile, gpu)  # a later task may get another card
        if key not in _resources:
            _resources.clear()
            model = self._model(max(1, int(task.cpus())), gpu)
            profile = Profile.from_json(self.profile)
            _resources[key] = Resources(self.settings, profile, model, self.budget_tokenizer)
        return _resources[key]

    def _model(self, threads: int, gpu: int) -> Model:
        key = (self.bundle, self.settings.batch_tokens, gpu)
        if key not in _models:
            if len(_models) >= _MODELS_PER_WORKER:
                del _models[next(iter(_models))]
            os.environ["RAYON_NUM_THREADS"] = str(threads)  # the tokenizer's
            os.environ["TOKENIZERS_PARALLELISM"] = str(threads > 1).lower()
            _models[key] = Model(self.files.folder(self.bundle), self.settings, threads, gpu)
        return _models[key]


def bundle_for(spark: SparkSession, settings: Settings) -> Path:
    """The executors' device counts, not the driver's."""
    if settings.device == "auto":
        gpus = float(spark.conf.get("spark.task.resource.gpu.amount", None) or 0)
        settings = replace(
            settings, device="cuda" if gpus and settings.precision != "int8" else "cpu"
        )
    bundle = prepare_bundle(settings)
    chosen = Manifest.read(bundle)
    if (settings.precision, chosen.precision, chosen.device) == (
        "auto",
        "bf16",
        "cpu",
    ) and not is_local(spark):
        return prepare_bundle(replace(settings, precision="fp32"))  # bf16 crawls on most processors
    return bundle


def is_local(spark: SparkSession) -> bool:
    return not is_connect(spark) and str(spark.sparkContext.master).partition("[")[0] == "local"


def broadcast_model(
    spark: SparkSession, settings: Settings, profile: Profile, bundle: Path
) -> BroadcastModel:
    """Sends a bundle once in a session's life."""
    sent = _sent.setdefault(spark if is_connect(spark) else spark.sparkContext, {})
    if bundle.name not in sent:
        if is_connect(spark):
            spark.addArtifacts(str(_zipped(bundle)), archive=True)
            sent[bundle.name] = _Artifact()
        else:
            broadcast = spark.sparkContext.broadcast
            sent[bundle.name] = _Chunks(
                [(name, broadcast(chunk)) for name, chunk in _chunks(bundle)]
            )
    return BroadcastModel(
        settings, profile.to_json(), bundle.name, sent[bundle.name], budget_tokenizer(settings)
    )


def broadcast_for_one_run(
    spark: SparkSession, settings: Settings, profile: Profile, bundle: Path
) -> BroadcastModel:
    """A local master's workers are the driver's children, and need no second copy."""
    if is_local(spark):
        return BroadcastModel(
            settings,
            profile.to_json(),
            bundle.name,
            _InPlace(bundle.absolute()),
            budget_tokenizer(settings),
        )
    return broadcast_model(spark, settings, profile, bundle)


def is_connect(spark: SparkSession) -> bool:
    return ".connect." in type(spark).__module__


def _files(bundle: Path) -> list[str]:
    return sorted(str(file.relative_to(bundle)) for file in bundle.rglob("*") if file.is_file())


def _chunks(bundle: Path) -> Iterator[tuple[str, bytes]]:
    for name in _files(bundle):
        with (bundle / name).open("rb") as file:
            while chunk := file.read(_CHUNK_BYTES):
                yield name, chunk


def _zipped(bundle: Path) -> Path:
    archive = bundle.with_suffix(".zip")
    if not zipfile.is_zipfile(archive):
        draft = bundle.with_suffix(f".{os.getpid()}")
        with zipfile.ZipFile(draft, "w") as zipped:
            for name in _files(bundle):
                zipped.write(bundle / name, name)
        draft.rename(archive)
    return archive
