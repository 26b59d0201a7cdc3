"""A grouped map on Arrow tables."""

from collections.abc import Callable, Iterator
from inspect import signature
from itertools import groupby, pairwise
from typing import Any

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame, GroupedData
from pyspark.sql.pandas.types import to_arrow_schema
from pyspark.sql.types import StructType


def grouped_map(
    rows: DataFrame, keys: list[str], function: Callable[[pa.Table], pa.Table], schema: StructType
) -> DataFrame:
    """`rows` are partitioned by some of the `keys`, which are whole numbers and never null."""
    expected = arrow_schema(rows, schema)

    def apply(table: pa.Table) -> pa.Table:
        # Spark sends timestamps in the session's zone, and wants them back in UTC.
        return function(table).cast(expected)

    if hasattr(GroupedData, "applyInArrow"):
        return rows.groupBy(*keys).applyInArrow(apply, schema)

    # Spark 3.5 has only applyInPandas, and pandas would change a caller's values.
    def apply_in_order(batches: Any) -> Iterator[pa.RecordBatch]:
        for _, runs in groupby(_runs(batches, keys), lambda run: run[0]):
            yield from apply(pa.Table.from_batches([run for _, run in runs])).to_batches()

    return rows.sortWithinPartitions(*keys).mapInArrow(apply_in_order, schema)


def arrow_schema(rows: DataFrame, schema: StructType) -> pa.Schema:
    large = rows.sparkSession.conf.get("spark.sql.execution.arrow.useLargeVarTypes") == "true"
    wanted: Any = {"timezone": "UTC", "prefers_large_types": large}
    known = signature(to_arrow_schema).parameters  # they differ between releases
    return to_arrow_schema(schema, **{name: wanted[name] for name in wanted if name in known})


def _runs(
    batches: Iterator[pa.RecordBatch], keys: list[str]
) -> Iterator[tuple[list[int], pa.RecordBatch]]:
    for batch in filter(len, batches):
        values = np.array([batch[key] for key in keys], np.int64).T
        edges = np.flatnonzero((values[1:] != values[:-1]).any(axis=1)) + 1
        for start, end in pairwise([0, *edges, len(batch)]):
            yield values[start].tolist(), batch[start:end]
