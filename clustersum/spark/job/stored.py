"""What a run keeps of the output that it replaces."""

from contextlib import suppress
from itertools import permutations

from pyspark.sql import DataFrame
from pyspark.sql.types import StringType, StructType

from clustersum.errors import UsageError
from clustersum.settings import Settings
from clustersum.spark.columns import quoted
from clustersum.spark.job.tonight import Tonight, require_unique_ids, same_values
from clustersum.spark.output.record import Record
from clustersum.spark.pipeline.documents import HASH
from clustersum.spark.widening import Clash, widened


def with_same_types(old: DataFrame, new: DataFrame) -> tuple[DataFrame, DataFrame]:
    for name in set(old.columns) & set(new.columns):
        with suppress(Clash):  # `rows_that_stay` says what differs
            old, new = widened([old, new], name)
    return old, new


def rows_that_stay(
    old: DataFrame, earlier: Record, record: Record, roster: Tonight, settings: Settings
) -> DataFrame | None:
    """Earlier rows that tonight's do not replace. Refuses to mix two recipes or two layouts."""
    key = roster.identity(settings) if settings.mode == "update" else roster.partitions
    before = [name.lower() for name in earlier.settings["partition_by"]]
    if before != [name.lower() for name in settings.partition_by]:
        raise UsageError(
            f"the output is partitioned by {', '.join(before) or 'nothing'}; "
            "give the same partition_by, or name another output"
        )
    changes = record.changes_since(earlier)
    stored, tonight_has = _columns(old.schema), _columns(record.columns)
    if stored != tonight_has:
        then, now = (
            ", ".join(sorted(a - b)) or "none" for a, b in permutations((stored, tonight_has))
        )
        changes.append(f"set of columns ({then} then, {now} now)")
    elif settings.mode == "update" and roster.count:
        then, now = _origin_of_ids(old), _origin_of_ids(roster.rows)
        if then != now:
            changes.append(f"kind of id ({then} then, {now} now)")
    if changes and settings.mode == "update":
        raise _mixing(changes, "--mode overwrite")

    tonight = roster.rows.select(*map(quoted, key)).distinct()
    staying = old.join(tonight, same_values(old, tonight, key), "left_anti")
    if changes:
        if staying.isEmpty():
            return None
        raise _mixing(changes, "an input with every partition")
    if settings.mode == "update" and earlier.settings["mode"] != "update":
        require_unique_ids(old, key, "the existing output")
    return staying


def _columns(schema: StructType) -> set[str]:
    return {f"{field.name} {field.dataType.simpleString()}" for field in schema}


def _origin_of_ids(rows: DataFrame) -> str:
    """Were an input to lose its id column, each of its rows would count as new."""
    key = rows.schema.fields[0]
    if isinstance(key.dataType, StringType) and any(
        id == digest for id, digest in rows.select(quoted(key.name), HASH).take(1)
    ):
        return "the text's hash"
    return "a column's"


def _mixing(changes: list[str], way: str) -> UsageError:
    return UsageError(
        f"the output's rows were made with another {'; '.join(changes)}; "
        f"restore that, redo them all with {way}, or name another output"
    )
