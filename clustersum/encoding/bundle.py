"""A bundle is a model converted for one engine: a cached folder that needs nothing else."""

import hashlib
import os
import tempfile
from dataclasses import replace
from pathlib import Path

from clustersum.encoding.source import cache_folder, locate, model_files
from clustersum.errors import UsageError
from clustersum.settings import Settings

_LAYOUT = 1  # raise it when a conversion's result changes
_SHAPING = ("encoder", "layers", "combine", "pooling", "special_tokens", "max_tokens", "precision")


def prepare_bundle(settings: Settings) -> Path:
    """The bundle for these settings. Only the first call downloads and converts."""
    settings = replace(settings, device=_device(settings))
    model = locate(settings.model)
    tokenizer = locate(settings.tokenizer or settings.model, weights=False)
    files = [(str(f), f.stat().st_size, f.stat().st_mtime_ns) for f in model_files(model)]
    files += [(str(f), f.stat().st_size, f.stat().st_mtime_ns) for f in model_files(tokenizer)]
    key = [_LAYOUT, files, settings.device, [getattr(settings, name) for name in _SHAPING]]
    bundle = cache_folder() / f"bundle-{hashlib.sha256(repr(key).encode()).hexdigest()[:16]}"
    if not bundle.exists():
        from clustersum.encoding.convert import convert

        with tempfile.TemporaryDirectory(dir=bundle.parent) as scratch:
            draft = Path(scratch, "bundle")
            draft.mkdir()
            convert(model, tokenizer, settings, draft)
            move_into_place(draft, bundle)
    return bundle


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
