"""A bundle is a model converted for one engine: a cached folder that needs nothing else."""

import hashlib
import json
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from importlib.util import find_spec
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

_LAYOUT = 3  # raise it when a conversion's result changes
_SIZES = "sizes.json"
_PACKED = "share/clustersum"  # in a Python environment: bundles that came with it
_SHAPING = ("encoder", "layers", "combine", "pooling", "special_tokens", "max_tokens", "precision")


def prepare_bundle(settings: Settings) -> Path:
    """The bundle for these settings. Only the first call downloads and converts."""
    settings = replace(settings, device=_device(settings))
    for shelf in _shelves():
        with suppress(FileNotFoundError):
            files = (shelf / _pointer(_names(settings))).read_text()
            if _is_whole(bundle := shelf / _place(files, settings)):
                return bundle
    if not Path(settings.model).expanduser().is_dir():
        _require_converter(settings)  # before a download that would be of no use
    folders = _folders(settings)
    try:
        return _from_files(folders, settings)
    except ValueError:
        if not drop_damaged_downloads(*folders):
            raise
    return _from_files(_folders(settings, download=True), settings)


def pack_bundle(settings: Settings, environment: Path) -> Path:
    """Puts it in a Python environment, which then needs neither the model's files nor torch."""
    settings = replace(settings, device=_device(settings))
    bundle, shelf = prepare_bundle(settings), environment / _PACKED
    shutil.copytree(bundle, shelf / bundle.name, dirs_exist_ok=True)
    # Without stamps: where the environment is unpacked, a model's folder is absent.
    (shelf / _pointer(_given(settings))).write_text(content_digest(*_folders(settings)))
    return shelf / bundle.name


def _shelves() -> Iterator[Path]:
    yield Path(sys.prefix, _PACKED)
    yield cache_folder()


def _from_files(folders: tuple[Path, Path], settings: Settings) -> Path:
    name = _place(files := content_digest(*folders), settings)
    bundle = next((shelf / name for shelf in _shelves() if _is_whole(shelf / name)), None)
    if bundle is None:
        _require_converter(settings)
        _built(*folders, settings, bundle := cache_folder() / name)
    (cache_folder() / _pointer(_names(settings))).write_text(files)
    return bundle


def _require_converter(settings: Settings) -> None:
    if missing := [name for name in ("torch", "transformers", "onnx") if not find_spec(name)]:
        raise UsageError(
            f"this environment has no converted {settings.model} for these settings, and no "
            f"{missing[0]} to convert it with; pack it with make dist CONFIG=your.toml"
        )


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


def _given(settings: Settings) -> list[object]:
    return [settings.model, settings.tokenizer, settings.model_revision]


def _names(settings: Settings) -> list[object]:
    names = filter(None, (settings.model, settings.tokenizer))
    files = (file for name in names for file in model_files(Path(name).expanduser()))
    stamps = [(str(f.resolve()), f.stat().st_size, f.stat().st_mtime_ns) for f in files]
    return [*_given(settings), *stamps]


def _pointer(names: list[object]) -> str:
    """A small file leads from a hub name, or a folder's paths and times, to the files' digest."""
    return f"name-{_digest(names)}"


def _place(files: str, settings: Settings) -> str:
    key = [_LAYOUT, files, settings.device, *(getattr(settings, name) for name in _SHAPING)]
    return f"bundle-{_digest(key)}"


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
    has_card = any(map(os.path.exists, ("/dev/nvidiactl", "/dev/dxg")))
    if settings.precision == "int8" or not (has_card and find_spec("torch")):
        return "cpu"
    import torch

    return "cuda" if torch.cuda.is_available() else "cpu"
