"""A bundle is a model converted for one engine: a cached folder that needs nothing else."""

import hashlib
import json
import os
import tempfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from clustersum.encoding.source import cache_folder, drop_damaged_downloads, locate, model_files
from clustersum.errors import UsageError
from clustersum.settings import Settings

_LAYOUT = 1  # raise it when a conversion's result changes
_SIZES = "sizes.json"
_SHAPING = ("encoder", "layers", "combine", "pooling", "special_tokens", "max_tokens", "precision")


def prepare_bundle(settings: Settings) -> Path:
    """The bundle for these settings. Only the first call downloads and converts."""
    settings = replace(settings, device=_device(settings))
    model, tokenizer, bundle = _places(settings)
    try:
        return bundle if _is_whole(bundle) else _built(model, tokenizer, settings, bundle)
    except ValueError:
        if not drop_damaged_downloads(model, tokenizer):
            raise
    model, tokenizer, bundle = _places(settings, download=True)
    return _built(model, tokenizer, settings, bundle)


def _built(model: Path, tokenizer: Path, settings: Settings, bundle: Path) -> Path:
    from clustersum.encoding.convert import convert

    with tempfile.TemporaryDirectory(dir=bundle.parent) as scratch:
        draft = Path(scratch, "bundle")
        draft.mkdir()
        convert(model, tokenizer, settings, draft)
        (draft / _SIZES).write_text(json.dumps(_sizes(draft)))
        if not _is_whole(bundle):
            with suppress(FileNotFoundError):
                bundle.rename(Path(scratch, "damaged"))
            move_into_place(draft, bundle)
    return bundle


def _places(settings: Settings, download: bool = False) -> tuple[Path, Path, Path]:
    """The folders of the model, its tokenizer and their bundle."""
    model = locate(settings.model, download=download)
    tokenizer = locate(settings.tokenizer or settings.model, weights=False, download=download)
    sources = (*model_files(model), *model_files(tokenizer))
    files = [(str(f), f.stat().st_size, f.stat().st_mtime_ns) for f in sources]
    key = [_LAYOUT, files, settings.device, [getattr(settings, name) for name in _SHAPING]]
    name = f"bundle-{hashlib.sha256(repr(key).encode()).hexdigest()[:16]}"
    return model, tokenizer, cache_folder() / name


def _is_whole(bundle: Path) -> bool:
    try:
        return json.loads((bundle / _SIZES).read_bytes()).items() <= _sizes(bundle).items()
    except (FileNotFoundError, ValueError):
        return False


def _sizes(bundle: Path) -> dict[str, int]:
    files = (file for file in bundle.rglob("*") if file.is_file())
    return {str(file.relative_to(bundle)): file.stat().st_size for file in files}


def move_into_place(draft: Path, bundle: Path) -> None:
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
