"""Puts a finished dataset in the output's place, and completes that after a crash."""

import ctypes
import os
import sys

from clustersum.spark.hadoop_path import HadoopPath

_AT_FDCWD, _RENAME_EXCHANGE = -100, 2


def staged_in(run: HadoopPath) -> HadoopPath:
    return run / "staged"


def publish(run: HadoopPath, output: HadoopPath) -> None:
    if not output.exists() and output.local:
        staged_in(run).rename(output)
    elif not _exchange(staged_in(run), output):
        (run / "ready").write()
    complete(run, output)


def complete(run: HadoopPath, output: HadoopPath) -> None:
    """Finish a run's publishing if it had begun, and clear the run away. Safe to repeat."""
    if (run / "ready").exists():
        # The staged dataset holds every row that must stay, so going forward loses nothing.
        if not (run / "retired").exists():
            _move(output, run / "previous")
            (run / "retired").write()
        _move(staged_in(run), output)
        (run / "ready").delete()
    run.delete()


def _move(source: HadoopPath, target: HadoopPath) -> None:
    """Rename, or finish a rename that an object store left half done."""
    if not source.exists():
        return
    if source.is_folder() and target.exists():
        for child in source.children():
            _move(child, target / child.name)
        source.delete()
    else:
        target.delete()
        source.rename(target)


def _exchange(staged: HadoopPath, output: HadoopPath) -> bool:
    """Swap two folders in one step, where the system can: Linux, on most local disks."""
    if sys.platform != "linux" or not (staged.local and output.local):
        return False
    swap = getattr(ctypes.CDLL(None), "renameat2", None)
    one, other = os.fsencode(staged.local), os.fsencode(output.local)
    return swap is not None and swap(_AT_FDCWD, one, _AT_FDCWD, other, _RENAME_EXCHANGE) == 0
