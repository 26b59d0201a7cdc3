"""Reads each Parquet file by its own schema, in the forms that pandas, Polars and DuckDB write."""

import json
from collections import defaultdict
from collections.abc import Iterator

from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import StructType

from clustersum.spark.files import FILE, load
from clustersum.spark.hadoop_path import HadoopPath
from clustersum.spark.input.footers import Layout, layout_of
from clustersum.spark.input.listing import Source
from clustersum.spark.input.partitions import File

_FEW_FILES = 50  # the driver has read their footers before a worker could start
_SMALL_BYTES, _USUAL_FOOTER = 8 << 20, 32 << 10


def read_parquet(source: Source) -> Iterator[tuple[File, DataFrame]]:
    small = _small_files(source) if len(source.files) > _FEW_FILES else {}
    groups = defaultdict(list)
    for file in source.files:
        layout = small.get(file.uri) or layout_of(_footer(source, file), file.uri, source.settings)
        groups[layout, file.uri in small].append(file)
    has_rows = any(layout.has_rows for layout, _ in groups)
    for (layout, was_read), files in groups.items():
        if layout.has_rows or not has_rows:  # pandas gives the columns of an empty table odd types
            reader = source.spark.read.schema(StructType.fromJson(json.loads(layout.schema)))
            frame = load(source.spark, reader.format("parquet"), [file.uri for file in files])
            frame = frame.withColumns({name: F.expr(sql) for name, sql in layout.restored})
            yield files[0], source.cache(frame) if was_read else frame


def _small_files(source: Source) -> dict[str, Layout]:
    """Spark cannot fetch part of a file, so its tasks read these whole."""
    settings, whole = source.settings, source.load("binaryFile")
    ends = whole.where(F.col("length") <= _SMALL_BYTES)
    ends = ends.select(FILE, F.substring("content", -_USUAL_FOOTER, _USUAL_FOOTER))
    ends = ends.coalesce(source.spark.sparkContext.defaultParallelism)
    enough = ends.rdd.filter(lambda row: _footer_size(row[1]) <= len(row[1]))
    return enough.map(
        lambda row: (row[0], layout_of(bytes(row[1]), row[0], settings))
    ).collectAsMap()


def _footer(source: Source, file: File) -> bytes:
    path = HadoopPath.of(source.spark, file.uri)
    end = path.read(max(0, (size := path.size()) - _USUAL_FOOTER))
    return end if _footer_size(end) <= len(end) else path.read(max(0, size - _footer_size(end)))


def _footer_size(end: bytes) -> int:
    return 8 + int.from_bytes(end[-8:-4], "little") if end.endswith(b"PAR1") else 0
