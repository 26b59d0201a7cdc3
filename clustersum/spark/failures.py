"""Turns the JVM's exceptions into one line."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import unquote

from py4j.protocol import Py4JError, Py4JJavaError
from pyspark.errors import PySparkException, PythonException

from clustersum.errors import ClustersumError, UsageError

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


def _causes(error: Exception) -> list[str]:
    """The messages of an exception and of all that led to it."""
    java = (
        error.java_exception
        if isinstance(error, Py4JJavaError)
        else getattr(error, "_origin", None)
    )
    messages: list[str] = []
    while java is not None and len(messages) < 10:
        messages.append(java.getMessage() or java.toString())
        java = java.getCause()
    return messages or [str(error)]


def root_cause(error: Exception) -> str:
    lines = _causes(error)[-1].strip().splitlines() or [""]
    line = lines[-1] if isinstance(error, PythonException) else lines[0]
    return re.sub(r"\s*SQLSTATE: \w+", "", line)[:300].rstrip(". ")


def unreadable(uri: str, error: Exception) -> UsageError:
    if "BrotliCodec" in root_cause(error):
        return UsageError(f"Spark cannot read the Brotli in {uri}; compress it with zstd or snappy")
    return UsageError(f"cannot read {uri} ({root_cause(error)}); repair the file or leave it out")


def _explain(error: Exception) -> ClustersumError:
    everything = "\n".join(_causes(error))
    if ours := _OUR_ERROR.search(everything):
        return UsageError(ours[1])
    if file := _FILE.search(everything):
        return unreadable(unquote(file[1]), error)
    if "CAST_INVALID_INPUT" in everything:
        return UsageError("where takes text for a number or date that it is not; quote the value")
    if any(sign in everything for sign in _NO_FILESYSTEM):
        fix = "add that store's Hadoop connector with spark-submit --packages"
        return UsageError(f"{root_cause(error)}; {fix}")
    return ClustersumError(f"Spark failed ({root_cause(error)}); --spark-log warn shows more")
