"""Turns the JVM's exceptions into one line."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import unquote

from py4j.protocol import Py4JError, Py4JJavaError
from pyspark.errors import PySparkException, PythonException

from clustersum.errors import ClustersumError, UsageError, first_line

_FILE = re.compile(
    r"(?:reading file|footer for file:|schema of file|for file:?) (\w+:/\S+?)[.:;]?(?:\s|$)"
)
_OUR_ERROR = re.compile(r"clustersum\.errors\.UsageError: (.*)")
_NO_FILESYSTEM = ("No FileSystem for scheme", "FileSystem not found")


@contextmanager
def explained() -> Iterator[None]:
    try:
        yield
    except (Py4JError, PySparkException) as error:
        raise _explain(error) from error


def causes(error: Exception) -> list[str]:
    """The messages of an exception and of all that led to it."""
    java = (
        error.java_exception
        if isinstance(error, Py4JJavaError)
        else getattr(error, "_origin", None)
    )
    messages = []
    while java is not None and len(messages) < 10:
        messages.append(java.getMessage() or java.toString())
        java = java.getCause()
    return messages or [str(error)]


def _explain(error: Exception) -> ClustersumError:
    messages = causes(error)
    everything = "\n".join(messages)
    root = re.sub(r"\s*SQLSTATE: \w+", "", first_line(Exception(messages[-1]))).rstrip(". ")
    if ours := _OUR_ERROR.search(everything):
        return UsageError(ours[1])
    if file := _FILE.search(everything):
        return UsageError(
            f"cannot read {unquote(file[1])} ({root}); repair the file or leave it out"
        )
    if any(sign in everything for sign in _NO_FILESYSTEM):
        return UsageError(f"{root}; add that store's Hadoop connector with spark-submit --packages")
    if isinstance(error, PythonException):
        root = messages[0].strip().splitlines()[-1]
    return ClustersumError(f"Spark failed ({root}); --spark-log warn shows more")
