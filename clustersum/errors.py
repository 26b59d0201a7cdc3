"""Failures that a user can act on. Each message is one line: the cause, then the fix."""

import re

INTERRUPTED = 130  # the exit code


class ClustersumError(Exception):
    exit_code = 1


class UsageError(ClustersumError, ValueError):
    """A wrong setting, path, column, file or model."""

    exit_code = 2


class TooManyRejectedError(ClustersumError):
    exit_code = 3


class OutputLockedError(ClustersumError):
    exit_code = 4


def first_line(error: BaseException) -> str:
    return (str(error).strip().splitlines() or [type(error).__name__])[0][:300]


def is_machine_fault(error: Exception) -> bool:
    """Such an error says nothing of the document at hand, and another try may pass."""
    allocation = re.search(r"(?i)bad_alloc|allocate memory|out of memory|CUDA error", str(error))
    known = isinstance(error, ImportError | MemoryError | OSError | SystemError)
    return known or bool(allocation)
