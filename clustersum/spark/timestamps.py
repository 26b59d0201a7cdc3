"""Nanosecond timestamps, as pandas writes them. Spark can read them only as numbers."""

import re
from collections.abc import Iterable
from typing import Any

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from clustersum.errors import UsageError
from clustersum.spark.columns import quoted
from clustersum.spark.files import Path

_NANOS = re.compile(r"(?m)^  \w+ int64 (.*) \(TIMESTAMP\(NANOS,(\w+)\)\)")
_FROM_MICROS = {
    "true": "timestamp_micros({})",
    "false": "timestamp_ntz'1970-01-01' + make_dt_interval(0, 0, 0, 0.000001) * ({})",
}


def with_timestamps(frame: DataFrame, files: Iterable[str]) -> DataFrame:
    """Top-level nanosecond columns become timestamps again, cut to microseconds."""
    first, *others = sorted(files)
    columns = dict(_NANOS.findall(_footer(frame, first)))
    for other in others if columns else []:
        footer = _footer(frame, other)
        for name in columns.keys() - dict(_NANOS.findall(footer)).keys():
            if f" {name} (TIMESTAMP" in footer:
                raise UsageError(
                    f"{first} and {other} store {name} in different units; rewrite one"
                )
    for name, in_utc in columns.items():
        micros = f"{quoted(name)} div 1000"
        frame = frame.withColumn(name, F.expr(_FROM_MICROS[in_utc].format(micros)))
    return frame


def _footer(frame: DataFrame, uri: str) -> str:
    spark: Any = frame.sparkSession
    parquet = spark._jvm.org.apache.parquet.hadoop
    conf = spark._jsc.hadoopConfiguration()
    file = parquet.util.HadoopInputFile.fromPath(Path.of(spark, uri).java, conf)
    try:
        reader = parquet.ParquetFileReader.open(file)
    except Exception:  # Parquet's reader raises several kinds
        raise UsageError(f"cannot read {uri} as Parquet; repair it or leave it out") from None
    try:
        return reader.getFileMetaData().getSchema().toString()
    finally:
        reader.close()
