"""Tells a scheduler how a run ended. In cluster mode, spark-submit does not pass on exit codes."""

import json
from collections.abc import Iterator
from contextlib import contextmanager

from pyspark.sql import SparkSession

from clustersum.errors import INTERRUPTED, UsageError, first_line
from clustersum.spark.failures import explained
from clustersum.spark.hadoop_path import HadoopPath

FORMAT = "clustersum-outcome"
_OUTCOMES = {
    None: "running", 0: "published", 1: "failed", 2: "refused", 3: "rejected", 4: "locked",
    INTERRUPTED: "interrupted",
}  # fmt: skip


@contextmanager
def reporting(spark: SparkSession, uri: str | None, output: str | None) -> Iterator[None]:
    if not uri:
        yield
        return
    file = HadoopPath.of(spark, uri).resolved()
    if output and f"{file}/".startswith(f"{HadoopPath.of(spark, output).resolved()}/"):
        raise UsageError(f"outcome_file {uri} lies in the output; name a file elsewhere")
    if file.exists() and (file.is_folder() or not _is_ours(file)):
        raise UsageError(f"{uri} exists and is no outcome file; name another file")

    def write(code: int | None, message: str | None = None) -> None:
        stored = {"format": FORMAT, "version": 1, "exit_code": code, "outcome": _OUTCOMES[code]}
        stored |= {"message": message, "application": spark.sparkContext.applicationId}
        file.write(json.dumps(stored) + "\n")

    write(None)
    try:
        with explained():
            yield
    except KeyboardInterrupt:
        write(INTERRUPTED)
        raise
    except Exception as error:
        write(getattr(error, "exit_code", 1), first_line(error))
        raise
    write(0)


def _is_ours(file: HadoopPath) -> bool:
    size = file.size()
    return not size or (size < 10_000 and FORMAT.encode() in file.read())
