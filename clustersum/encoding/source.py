"""Finds a model's files: a folder, a hub name, or objects in memory."""

import hashlib
import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

from clustersum.errors import UsageError, first_line

_SMALL_FILES = ["*.json", "*.txt", "*.model"]
_WEIGHTS = ("model*.safetensors", "pytorch_model*.bin")  # transformers reads .bin as data alone
_STEPS = ("[0-9]_*/*.safetensors", "[0-9]_*/*.bin")  # of a sentence-transformers model


def cache_folder() -> Path:
    home = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "clustersum")
    named = os.environ.get("CLUSTERSUM_CACHE")
    if not named and not _is_writable(home):  # as under YARN
        return _temporary_cache()
    try:
        (folder := Path(named or home)).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(f"cannot make {folder}: {error.strerror}; set CLUSTERSUM_CACHE") from None
    return folder


def _is_writable(folder: Path) -> bool:
    with suppress(OSError):
        if folder.is_absolute():
            folder.mkdir(parents=True, exist_ok=True)
    return os.access(folder, os.W_OK)


def _temporary_cache() -> Path:
    folder = Path(tempfile.gettempdir(), f"clustersum-{os.getuid()}")
    folder.mkdir(0o700, exist_ok=True)
    if folder.is_symlink() or folder.stat().st_uid != os.getuid():
        raise UsageError(f"{folder} is another user's; set CLUSTERSUM_CACHE")
    return folder


def locate(
    name: str, weights: bool = True, download: bool = False, revision: str | None = None
) -> Path:
    """The folder of a model or, without `weights`, of a tokenizer. Asks the hub only once."""
    folder = Path(name).expanduser()
    if folder.is_dir():
        if not _complete(folder, weights):
            raise UsageError(f"{name} lacks a model's files; give a folder from save_pretrained")
        return folder.resolve()
    if folder.is_absolute() or name.startswith(".") or name.count("/") > 1:
        raise UsageError(f"model folder {name} does not exist; check the path")

    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    usual = Path(os.environ.get("HF_HOME") or os.path.expanduser("~/.cache/huggingface"))
    if not (os.environ.get("HF_HUB_CACHE") or (usual / "hub").is_dir() or _is_writable(usual)):
        os.environ["HF_HOME"] = str(cache_folder() / "huggingface")
    import huggingface_hub

    try:
        marker = "config.json" if weights else "tokenizer_config.json"
        cached = huggingface_hub.try_to_load_from_cache(name, marker, revision=revision)
        if not download and isinstance(cached, str) and _is_fetched(Path(cached).parent, weights):
            return Path(cached).parent
        for pattern in _WEIGHTS:
            wanted = [*_SMALL_FILES, pattern, *_STEPS] if weights else _SMALL_FILES
            folder = Path(
                huggingface_hub.snapshot_download(name, revision=revision, allow_patterns=wanted)
            )
            if _complete(folder, weights):
                return folder
        reason = "it has no transformers weights or no tokenizer"
    except Exception as error:  # the hub's client raises its HTTP library's errors too
        reason = first_line(error)
    raise UsageError(
        f"cannot get model {name!r} ({reason}); check the name and the network, "
        "set HF_ENDPOINT to a mirror, or give a folder"
    )


def _complete(folder: Path, weights: bool) -> bool:
    if weights:
        return _complete_weights(folder) and (folder / "config.json").is_file()
    return any(any(folder.glob(p)) for p in ("tokenizer.json", "vocab.*", "*.model"))


def _is_fetched(folder: Path, weights: bool) -> bool:
    steps = (step for kind in ("Dense", "LayerNorm") for step in folder.glob(f"[0-9]_{kind}"))
    return _complete(folder, weights) and all(_complete_weights(step) for step in steps)


def _complete_weights(folder: Path) -> bool:
    return any(any(folder.glob(pattern)) for pattern in _WEIGHTS)


def model_files(folder: Path) -> list[Path]:
    patterns = (*_SMALL_FILES, *_WEIGHTS, *_STEPS, "[0-9]_*/*.json")
    return sorted(file for pattern in patterns for file in folder.glob(pattern))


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
    """Of their files, wherever they lie."""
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
    if (
        hasattr(given.get("model"), "save_pretrained")
        and not given.get("tokenizer")
        and not _complete(Path(saved["model"]), weights=False)
    ):
        raise UsageError("a model object needs its tokenizer; pass tokenizer= as well")
    return saved
