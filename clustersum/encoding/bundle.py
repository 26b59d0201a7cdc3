"""A bundle is a model converted for one engine: a cached folder that needs nothing else."""

import hashlib
import json
import os
import tempfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from clustersum.encoding.source import (
    cache_folder,
    content_digest,
    drop_damaged_downloads,
    locate,
    model_files,
)
from clustersum.errors import UsageError
from clustersum.settings import Settings

_LAYOUT = 2  # raise it when a conversion's result changes
_SIZES = "sizes.json"
_SHAPING = ("encoder", "layers", "combine", "pooling", "special_tokens", "max_tokens", "precision")


def prepare_bundle(settings: Settings) -> Path:
    """The bundle for these settings. Only the first call downloads and converts."""
    settings = replace(settings, device=_device(settings))
    # A small file leads from a hub name, or a folder's paths and times, to the files' digest.
    pointer = cache_folder() / f"name-{_digest(_names(settings))}"
    with suppress(FileNotFoundError):
        if _is_whole(bundle := _place(pointer.read_text(), settings)):
            return bundle
    folders = _folders(settings)
    try:
        return _from_files(folders, pointer, settings)
    except ValueError:
        if not drop_damaged_downloads(*folders):
            raise
    return _from_files(_folders(settings, download=True), pointer, settings)


def _from_files(folders: tuple[Path, Path], pointer: Path, settings: Settings) -> Path:
    bundle = _place(files := content_digest(*folders), settings)
    if not _is_whole(bundle):
        _built(*folders, settings, bundle)
    pointer.write_text(files)
    return bundle


def _built(model: Path, tokenizer: Path, settings: Settings, bundle: Path) -> None:
    from clustersum.encoding.convert import convert

    with tempfile.TemporaryDirectory(dir=bundle.parent) as scratch:
        draft = Path(scratch, "bundle")
        draft.mkdir()
        convert(model, tokenizer, settings, draft)
        (draft / _SIZES).write_text(json.dumps(_sizes(draft)))
        if not _is_whole(bundle):
            with suppress(FileNotFoundError):
                bundle.rename(Path(scratch, "damaged"))
            _move_into_place(draft, bundle)


def _folders(settings: Settings, download: bool = False) -> tuple[Path, Path]:
    """Of the model and of its tokenizer."""
    revision = settings.model_revision
    if revision and Path(settings.model).expanduser().is_dir():
        raise UsageError("model_revision pins a hub model, and this is a folder; leave it out")
    model = locate(settings.model, True, download, revision)
    if settings.tokenizer:
        return model, locate(settings.tokenizer, False, download)
    return model, locate(settings.model, False, download, revision)


def _names(settings: Settings) -> list[object]:
    names = [settings.model, settings.tokenizer]
    files = (file for name in names if name for file in model_files(Path(name).expanduser()))
    stamps = [(str(f.resolve()), f.stat().st_size, f.stat().st_mtime_ns) for f in files]
    return [*names, settings.model_revision, *stamps]


def _place(files: str, settings: Settings) -> Path:
    key = [_LAYOUT, files, settings.device, *(getattr(settings, name) for name in _SHAPING)]
    return cache_folder() / f"bundle-{_digest(key)}"


def _digest(key: list[object]) -> str:
    return hashlib.sha256(repr(key).encode()).hexdigest()[:16]


def _is_whole(bundle: Path) -> bool:
    try:
        return json.loads((bundle / _SIZES).read_bytes()).items() <= _sizes(bundle).items()
    except (FileNotFoundError, ValueError):
        return False


def _sizes(bundle: Path) -> dict[str, int]:
    files = (file for file in bundle.rglob("*") if file.is_file())
    return {str(file.relative_to(bundle)): file.stat().st_size for file in files}


def _move_into_place(draft: Path, bundle: Path) -> None:
    try:
        draft.rename(bundle)
    except OSError:
        if not bundle.exists():  # otherwise another process made the same bundle meanwhile
            raise


def _device(settings: Settings) -> str:
    if settings.encoder == "static":
        return "cpu"
    if settings.device != "auto":
        if settings.device == "cuda" and settings.precision == "int8":
            raise UsageError("precision int8 runs on a CPU only; use fp16 with device cuda")
        return settings.device
    # Importing torch takes a second, so first look for the driver's device file.
    if settings.precision == "int8" or not any(map(os.path.exists, ("/dev/nvidiactl", "/dev/dxg"))):
        return "cpu"
    import torch

    return "cuda" if torch.cuda.is_available() else "cpu"
