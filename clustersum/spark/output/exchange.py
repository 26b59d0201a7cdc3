"""Publishes in one step on Linux: builds the next dataset of hard links, and swaps it in."""

import ctypes
import os
import sys
from pathlib import Path

from clustersum.spark.hadoop_path import checksum_of
from clustersum.spark.output.access import copy_local_access, has_acl

_AT_FDCWD, _RENAME_EXCHANGE = -100, 2


def assemble(output: Path, retired: list[str], staged: Path, draft: Path) -> bool:
    """Fills `draft` with the output less `retired`, plus `staged`. False if no swap can work."""
    leaving = {output / name for name in retired}
    try:
        for folder in (draft, draft.with_name("probe")):
            folder.mkdir()
        exchange(draft, draft.with_name("probe"))
        _link(output, staged, draft, leaving | set(map(checksum_of, leaving)))
    except OSError:  # no such swap, no hard links, or folders of another owner
        return False
    return True


def exchange(one: Path, other: Path) -> None:
    swap = sys.platform == "linux" and getattr(ctypes.CDLL(None, use_errno=True), "renameat2", None)
    if not swap:
        raise OSError("this system cannot swap folders")
    if swap(_AT_FDCWD, os.fsencode(one), _AT_FDCWD, os.fsencode(other), _RENAME_EXCHANGE):
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()), str(other))


def _link(old: Path, new: Path, draft: Path, leaving: set[Path]) -> None:
    stored, added = _entries(old), _entries(new)
    for name, entry in sorted((stored | added).items(), key=lambda item: item[0] == "_SUCCESS"):
        linked = name in stored and stored[name].is_symlink()
        if linked and (name in added or any(old / name in file.parents for file in leaving)):
            raise OSError("a linked folder must change where it is")
        if entry.is_dir(follow_symlinks=False):
            (draft / name).mkdir()
            _link(old / name, new / name, draft / name, leaving)
        elif name in added or old / name not in leaving:
            os.link(entry.path, draft / name, follow_symlinks=False)
    if stored and not os.listdir(draft):  # a partition whose last row left
        draft.rmdir()
    elif old.exists():
        copy_local_access(old, draft)
    else:
        parent = next(folder for folder in old.parents if folder.exists())
        copy_local_access(parent if has_acl(parent) else new, draft)


def _entries(folder: Path) -> dict[str, os.DirEntry[str]]:
    return {entry.name: entry for entry in os.scandir(folder)} if folder.is_dir() else {}
