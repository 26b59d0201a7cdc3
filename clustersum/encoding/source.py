"""Finds a model's files: a folder, a hub name, or objects in memory."""

import hashlib
import os
import shutil
import tempfile
from pathlib import Path
from typing import Any

from clustersum.errors import UsageError, first_line

_SMALL_FILES = ["*.json", "*.txt", "*.model"]
_WEIGHTS = ("model*.safetensors", "pytorch_model*.bin")  # transformers reads .bin as data alone


def cache_folder() -> Path:
    home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    folder = Path(os.environ.get("CLUSTERSUM_CACHE") or home / "clustersum")
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(f"cannot make {folder}: {error.strerror}; set CLUSTERSUM_CACHE") from None
    return folder


def locate(name: str, weights: bool = True, download: bool = False) -> Path:
    """The folder of a model or, without `weights`, of a tokenizer. Asks the hub only once."""
    folder = Path(name).expanduser()
    if folder.is_dir():
        if not _complete(folder, weights):
            raise UsageError(f"{name} lacks a model's files; give a folder from save_pretrained")
        return folder.resolve()
    if folder.is_absolute() or name.startswith(".") or name.count("/") > 1:
        raise UsageError(f"model folder {name} does not exist; check the path")

    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    import huggingface_hub

    try:
        marker = "config.json" if weights else "tokenizer_config.json"
        cached = huggingface_hub.try_to_load_from_cache(name, marker)
        if not download and isinstance(cached, str) and _complete(Path(cached).parent, weights):
            return Path(cached).parent
        for pattern in _WEIGHTS:
            wanted = [*_SMALL_FILES, pattern] if weights else _SMALL_FILES
            folder = Path(huggingface_hub.snapshot_download(name, allow_patterns=wanted))
            if _complete(folder, weights):
                return folder
        reason = "it has no transformers weights or no tokenizer"
    except Exception as error:  # the hub's client raises its HTTP library's errors too
        reason = first_line(error)
    raise UsageError(
        f"cannot get model {name!r} ({reason}); check the name and the network, or give a folder"
    )


def _complete(folder: Path, weights: bool) -> bool:
    if weights:
        has_weights = any(any(folder.glob(pattern)) for pattern in _WEIGHTS)
        return has_weights and (folder / "config.json").is_file()
    return any(any(folder.glob(p)) for p in ("tokenizer.json", "vocab.*", "*.model"))


def model_files(folder: Path) -> list[Path]:
    return sorted(file for pattern in (*_SMALL_FILES, *_WEIGHTS) for file in folder.glob(pattern))


def drop_damaged_downloads(*folders: Path) -> bool:
    """Whether there were any. The hub's cache names each file by the hash of its content."""
    damaged = False
    for file in {file for folder in folders for file in model_files(folder)}:
        blob = file.resolve()
        if blob.parent.name == "blobs" and len(blob.name) in (40, 64):
            git = hashlib.sha1(b"blob %d\0" % blob.stat().st_size)
            with blob.open("rb") as stream:
                found = hashlib.file_digest(stream, git.copy if len(blob.name) == 40 else "sha256")
            if found.hexdigest() != blob.name:
                blob.unlink()
                file.unlink()
                damaged = True
    return damaged


def content_digest(*folders: Path) -> str:
    """A revision that is the same for a hub model and for a copy of its folder."""
    digest = hashlib.sha256()
    for folder in dict.fromkeys(folders):
        for file in model_files(folder):
            with file.open("rb") as stream:
                digest.update(hashlib.file_digest(stream, "sha256").digest())
    return digest.hexdigest()[:16]


def save_objects(given: dict[str, Any]) -> dict[str, Any]:
    """Replace a `model` or `tokenizer` object by a folder, which every later step can read."""
    saved = dict(given)
    for key in ("model", "tokenizer", "budget_tokenizer"):
        if hasattr(given.get(key), "save_pretrained"):
            with tempfile.TemporaryDirectory(dir=cache_folder()) as scratch:
                draft = Path(scratch, key)
                given[key].save_pretrained(draft)
                folder = cache_folder() / f"{key}-{content_digest(draft)}"
                if not folder.name.endswith(content_digest(folder)):  # absent, or damaged
                    shutil.rmtree(folder, ignore_errors=True)
                    draft.rename(folder)
            saved[key] = str(folder)
    if hasattr(given.get("model"), "save_pretrained") and not given.get("tokenizer"):
        raise UsageError("a model object needs its tokenizer; pass tokenizer= as well")
    return saved
