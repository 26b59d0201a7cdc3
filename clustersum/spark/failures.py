"""Turns the JVM's exceptions into one line. In doubt, a fault is the machine's."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import unquote

from py4j.protocol import Py4JError, Py4JJavaError
from pyspark.errors import PySparkException, PythonException

from clustersum.errors import ClustersumError, UsageError

SPARK_ERRORS = (Py4JError, PySparkException)

_FILE = re.compile(
    r"(?:reading file|footer for file:|schema of file|for file:?) (\w+:/\S+?)[.:;]?(?:\s|$)"
)
_OUR_ERROR = re.compile(r"clustersum\.errors\.UsageError: (.*)")
_NO_ENVIRONMENT = re.compile(r"ModuleNotFoundError: No module named|Cannot run program .*python")
_NO_BUCKET = re.compile(r"UnknownStoreException: .*?\w+://([\w.-]+)")
_NO_FILESYSTEM = ("No FileSystem for scheme", "FileSystem not found")
# Decoders also pass on a store's exceptions, so only the innermost one counts.
_BAD_BYTES = re.compile(
    r"parquet\.(io|format)\.|thrift\.protocol|java\.util\.zip|ZstdIOException|Zstd\w*: |BZip2"
    r"|is not a Parquet file|not a gzip file|FAILED_TO_UNCOMPRESS|PARSING_ERROR|gzip stream"
    r"|[Uu]nexpected end of (input )?stream|(bad|invalid|incorrect) (block|stored|header|code"
    r"|distance|literal|data check)|crc error|stream corrupted|can not read class"
)


@contextmanager
def explained() -> Iterator[None]:
    try:
        yield
    except SPARK_ERRORS as error:
        raise _explain(error) from error


def _causes(error: Exception) -> list[str]:
    """The class and message of an exception and of all that led to it."""
    java = (
        error.java_exception
        if isinstance(error, Py4JJavaError)
        else getattr(error, "_origin", None)
    )
    messages: list[str] = []
    while java is not None and len(messages) < 10:
        messages.append(java.toString())
        java = java.getCause()
    return messages or [str(error)]


def root_cause(error: Exception) -> str:
    lines = _causes(error)[-1].strip().splitlines() or [""]
    line = lines[0]
    if isinstance(error, PythonException):
        line = next(line for line in reversed(lines) if not line.startswith("\t")).strip() or line
    line = re.sub(r"^(?:[a-z0-9]+\.)+(?=[A-Z])|\s*SQLSTATE: \w+", "", line)
    return line[:300].rstrip(". ")


def damaged_file(uri: str, reason: str) -> UsageError:
    return UsageError(f"cannot read {uri} ({reason}); put a sound copy in its place")


def _explain(error: Exception) -> ClustersumError:
    causes, cause = _causes(error), root_cause(error)
    everything = "\n".join(causes)
    if ours := _OUR_ERROR.search(everything):
        return UsageError(ours[1])
    if file := _FILE.search(everything):
        uri = unquote(file[1])
        if "BrotliCodec" in everything:
            return UsageError(f"Spark cannot read the Brotli in {uri}; compress it with zstd")
        if _BAD_BYTES.search(causes[-1]):
            return damaged_file(uri, cause)
        return ClustersumError(f"Spark failed while reading {uri} ({cause}); run again")
    if "CAST_INVALID_INPUT" in everything:
        return UsageError("where takes text for a number or date that it is not; quote the value")
    if any(sign in everything for sign in _NO_FILESYSTEM):
        return UsageError(
            f"{cause}; add that store's Hadoop connector with spark-submit --packages"
        )
    if bucket := _NO_BUCKET.search(everything):
        return UsageError(f"the store has no bucket {bucket[1]}; check the path and the endpoint")
    if _NO_ENVIRONMENT.search(everything):
        return UsageError(
            f"the executors lack the Python environment ({cause}); ship the archive of make dist "
            "as docs/clusters.md shows"
        )
    return ClustersumError(f"Spark or the store failed ({cause}); --spark-log warn shows more")
