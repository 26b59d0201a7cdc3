"""Starts Spark for the commands. The library never touches a session's settings."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path

from pyspark import SparkConf, SparkContext
from pyspark.sql import SparkSession

from clustersum.errors import UsageError, first_line
from clustersum.settings import Settings
from clustersum.spark.failures import explained
from clustersum.spark.waiting import lacks_executors, saying_while

_INSTALL_JAVA = "install Java 17 or newer, such as with: sudo apt install default-jre-headless"
_NO_EXECUTORS = (
    "waiting for executors ({}); the cluster has no room for one of this size, or they fail to "
    "start, which --spark-log warn shows"
)

# The job is wrong without these.
_REQUIRED = {
    "spark.sql.legacy.parquet.nanosAsLong": "true",  # pandas writes such timestamps
    "spark.sql.legacy.javaCharsets": "true",  # GB18030
    "spark.sql.legacy.codingErrorAction": "true",  # a bad byte is U+FFFD
    "spark.sql.files.ignoreCorruptFiles": "false",
    "spark.sql.files.ignoreMissingFiles": "false",
    "spark.sql.parquet.datetimeRebaseModeInWrite": "CORRECTED",
    "spark.sql.parquet.outputTimestampType": "TIMESTAMP_MICROS",
}
# These yield to the user's.
_DEFAULTS = {
    "spark.sql.ansi.enabled": "true",  # as in Spark 4; else a mistyped `where` selects nothing
    "spark.ui.showConsoleProgress": "false",
    "spark.python.sql.dataFrameDebugging.enabled": "false",  # slows the making of each column
    "spark.sql.parquet.columnarReaderBatchSize": "256",  # rows are whole documents
    "spark.sql.inMemoryColumnarStorage.batchSize": "256",
    "spark.sql.execution.arrow.maxBytesPerBatch": str(16 << 20),
    "spark.sql.sources.parallelPartitionDiscovery.parallelism": "32",  # not a task for each file
    "spark.hadoop.fs.s3a.input.stream.type": "classic",  # the newer one fetches small files whole
    "spark.broadcast.compress": "false",  # weights do not compress
}
_LOCAL_DEFAULTS = {
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.ui.enabled": "false",
    "spark.sql.shuffle.partitions": "32",
}
# On a few rows, compiling and re-planning a query take longer than running it.
_FOR_FEW_ROWS = {
    "spark.sql.codegen.wholeStage": "false",
    "spark.sql.codegen.factoryMode": "NO_CODEGEN",
    "spark.sql.adaptive.enabled": "false",
    "spark.sql.shuffle.partitions": "1",
}


def expect_few_rows(spark: SparkSession) -> None:
    for key, value in _FOR_FEW_ROWS.items():
        spark.conf.set(key, value)


@contextmanager
def spark_session(settings: Settings) -> Iterator[SparkSession]:
    """A session in which Spark's failures become one-line errors."""
    with suppress(ImportError):  # Spark 3.5 does not log a query's errors
        from pyspark.logger import PySparkLogger

        for name in ("SQLQueryContextLogger", "DataFrameQueryContextLogger"):
            PySparkLogger.getLogger(name).disabled = settings.spark_log == "off"
    active = SparkSession.getActiveSession()
    with explained():
        spark = active.newSession() if active else _start(settings)
        for key, value in _REQUIRED.items():
            spark.conf.set(key, value)
        local = str(spark.conf.get("spark.master")).partition("[")[0] == "local"
        try:
            with saying_while(lambda: not local and lacks_executors(spark), _NO_EXECUTORS):
                yield spark
        finally:
            # A local spark-submit stops Spark itself, and half a second sooner.
            if not active and not (_submitted() and local):
                spark.stop()


def _submitted() -> bool:
    return "PYSPARK_GATEWAY_PORT" in os.environ


def _start(settings: Settings) -> SparkSession:
    if not _submitted():
        _launch_jvm(settings)
    SparkContext._ensure_initialized()
    conf = SparkConf().setAppName("clustersum")
    conf.setMaster(settings.master or conf.get("spark.master") or "local[*]")
    conf.setIfMissing("spark.log.level", settings.spark_log.upper())
    local = str(conf.get("spark.master")).startswith("local")
    for key, value in (_DEFAULTS | (_LOCAL_DEFAULTS if local else {})).items():
        conf.setIfMissing(key, value)
    if local:
        os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    try:
        with saying_while(lambda: not local, _NO_EXECUTORS):
            return SparkSession.builder.config(conf=conf).getOrCreate()
    except Exception as error:
        if "Master URL" not in str(error) and "Master must" not in str(error):
            raise
        raise UsageError(f"master is {settings.master!r}; give one such as local[4]") from None


def _launch_jvm(settings: Settings) -> None:
    fetched = Path(sys.prefix, "java")  # where `make` puts a runtime
    if fetched.is_dir():
        os.environ["JAVA_HOME"] = str(fetched)
    home = os.environ.get("JAVA_HOME")
    if not shutil.which(Path(home, "bin", "java") if home else "java"):
        raise UsageError(f"no Java in {f'JAVA_HOME ({home})' if home else 'PATH'}; {_INSTALL_JAVA}")
    if (settings.master or "local").startswith("local"):
        os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
    # Spark's launch scripts look for these through whichever python3 is first on PATH.
    from pyspark.find_spark_home import _find_spark_home

    os.environ["SPARK_HOME"] = _find_spark_home()
    os.environ.setdefault("SPARK_SCALA_VERSION", "2.13")  # matters only in a source tree
    with tempfile.TemporaryFile() as log:
        try:
            with _stderr_to(log.fileno()) if settings.spark_log == "off" else nullcontext():
                SparkContext._ensure_initialized()
        except Exception as error:
            log.seek(0)
            said = " ".join(log.read(400).decode(errors="replace").split()) or first_line(error)
            raise UsageError(f"Spark did not start ({said}); {_INSTALL_JAVA}") from None


@contextmanager
def _stderr_to(descriptor: int) -> Iterator[None]:
    """A process started meanwhile keeps writing there: no log setting silences the JVM's start."""
    sys.stderr.flush()
    saved = os.dup(2)
    os.dup2(descriptor, 2)
    try:
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)
