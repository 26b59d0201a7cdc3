"""What a command acts on, and the files that it writes."""

import os
from pathlib import Path

from clustersum.errors import UsageError
from clustersum.settings import Settings


def writable(name: str, own_start: str) -> Path:
    """Checked before the work. An existing file is replaced only if it starts as ours do."""
    path = Path(name)
    if path.is_dir() or not os.access(path.parent, os.W_OK):
        raise UsageError(f"cannot write {name}; name a file in a folder that exists")
    if path.is_file():
        with path.open("rb") as file:
            start = file.read(len(own_start))
        if start not in (b"", own_start.encode()):
            raise UsageError(f"{name} exists and this command did not write it; name another file")
    return path


def output_name(settings: Settings) -> str:
    if not (name := settings.output or settings.output_table):
        raise UsageError("no output is named; give a job's OUTPUT folder, or --output-table NAME")
    return name
