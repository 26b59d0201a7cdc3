"""What a run keeps of the output that it replaces."""

from pyspark.sql import DataFrame
from pyspark.sql.types import StructType

from clustersum.errors import UsageError
from clustersum.settings import Settings
from clustersum.spark.columns import quoted
from clustersum.spark.record import Record
from clustersum.spark.roster import Roster, require_unique_ids, same_values


def rows_that_stay(
    old: DataFrame, earlier: Record, record: Record, roster: Roster, settings: Settings
) -> DataFrame | None:
    """Earlier rows that tonight's do not replace. Refuses to mix two recipes or two layouts."""
    if settings.mode == "update":
        key = roster.identity(settings)
    elif roster.partitions:
        key = roster.partitions
    else:
        return None
    if not earlier.dataset_counts:
        return None
    before = [name.lower() for name in earlier.settings["partition_by"]]
    if before != [name.lower() for name in settings.partition_by]:
        raise UsageError(
            f"the output is partitioned by {', '.join(before) or 'nothing'}; "
            "give the same partition_by, or name another output"
        )
    changes = record.changes_since(earlier)
    if _columns(earlier) != _columns(record):
        then, now = (
            sorted(_columns(a) - _columns(b)) for a, b in ((earlier, record), (record, earlier))
        )
        changes.append(
            f"columns ({', '.join(then) or 'none'} then, {', '.join(now) or 'none'} now)"
        )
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


def _columns(record: Record) -> set[str]:
    fields = StructType.fromJson(record.schema).fields
    return {f"{field.name} {field.dataType.simpleString()}" for field in fields}


def _mixing(changes: list[str], way: str) -> UsageError:
    return UsageError(
        f"the output's rows were made with another {'; '.join(changes)}; "
        f"restore that, redo them all with {way}, or name another output"
    )
