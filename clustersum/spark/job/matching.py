"""Pairs each of tonight's rows with its stored selves, and decides which side stays."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import reduce

from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

from clustersum.spark.columns import comparable, find
from clustersum.spark.files import FILE
from clustersum.spark.job.tonight import Columns, Tonight
from clustersum.spark.job.versions import version_of
from clustersum.spark.output.dataset import PLACE, RUN
from clustersum.spark.output.record import Record
from clustersum.spark.pipeline.documents import HASH

KEY = "__key"  # unique among those of tonight's rows that have an id


@dataclass(frozen=True)
class Neighbours:
    """The stored rows of the files that have one of tonight's ids."""

    rows: DataFrame
    records: Mapping[int, Record | None]  # of their runs
    current: list[int]  # the runs with tonight's recipe
    later: list[int]  # the runs that read only later date folders than tonight's
    in_reach: Column  # where tonight's input is the whole truth, so that no date outranks it


def matched(near: Neighbours, tonight: Tonight) -> tuple[DataFrame, DataFrame]:
    """Tonight's rows with KEY; and KEY, FILE, PLACE, `status` and `fate` of each stored match.

    The fate is `same`, `outranks` or `replaced`.
    """
    columns = tonight.columns
    keyed = tonight.rows.withColumn(KEY, _key(tonight.rows, columns.identity, columns, [HASH]))
    # A column that is no longer kept becomes null, which is a change too.
    ever = (
        record.schema_names(record.settings.keep) for record in filter(None, near.records.values())
    )
    names = list(
        {n.lower(): n for n in (*(n for kept in ever for n in kept), *columns.carried)}.values()
    )
    old, new = _filled(near.rows, keyed, names), _filled(keyed, near.rows, names)
    old = old.withColumns(
        {"__old": comparable(old, [*names, HASH]), "__was": version_of(old, columns)}
    )
    new = new.withColumns(
        {"__new": comparable(new, [*names, HASH]), "__is": version_of(new, columns)}
    )
    old, new = old.where(columns.id.isNotNull()), new.where(columns.id.isNotNull())

    pairs = []
    for identity, runs in _identities(near, columns):
        stored = old.where(F.col(RUN).isin(runs))
        stored = stored.select(
            _key(stored, identity, columns, [FILE, PLACE]).alias("__by"),
            FILE, PLACE, RUN, "status", "__old", "__was",
        )  # fmt: skip
        by = _key(new, identity, columns, [KEY]).alias("__by")
        pairs.append(stored.join(new.select(by, KEY, "__new", "__is"), "__by").drop("__by"))
        new = new.join(pairs[-1].select(KEY), KEY, "left_anti")

    outranks = F.col("__was") > F.col("__is")
    if not columns.version:
        outranks = F.coalesce(outranks, F.col(RUN).isin(near.later)) & ~near.in_reach
        outranks &= F.lit(not (columns.hash_ids or columns.grouped))
    own = Window.partitionBy(KEY)
    sound = F.col(RUN).isin(near.current) & (F.col("status") != "failed")
    same = sound & (F.col("__old") == F.col("__new")) & (F.count("*").over(own) == 1)
    fate = (
        F.when(same, "same").when(F.bool_or(outranks).over(own), "outranks").otherwise("replaced")
    )
    return keyed, reduce(DataFrame.union, pairs).select(
        KEY, FILE, PLACE, "status", fate.alias("fate")
    )


def _identities(near: Neighbours, columns: Columns) -> list[tuple[list[str], list[int]]]:
    """The columns to match by, with the runs whose rows have them; the most telling first."""
    runs = defaultdict(list)
    for number, record in near.records.items():
        identity = columns.identity
        if columns.hash_ids and record:  # a column that was not kept then cannot tell rows apart
            kept = record.schema_names([*record.settings.keep, *record.settings.partition_by])
            identity = [n for n in identity if n.lower() in ("id", *map(str.lower, kept))]
        runs[tuple(identity)].append(number)
    return [(list(names), runs[names]) for names in sorted(runs, key=len, reverse=True)]


def _key(rows: DataFrame, names: list[str], columns: Columns, order: list[str]) -> Column:
    """Without ids, equal rows may be several, and the nth of tonight is the nth stored one."""
    value = comparable(rows, names)
    if not columns.hash_ids:
        return value
    copy = F.row_number().over(Window.partitionBy(value).orderBy(*order))
    return F.struct(value.alias("value"), copy.alias("copy"))


def _filled(rows: DataFrame, other: DataFrame, names: list[str]) -> DataFrame:
    """With nulls for those of `names` that only `other` has."""
    lacking = {name: find(other.schema, name) for name in names if not find(rows.schema, name)}
    return rows.withColumns({n: F.lit(None).cast(f.type) for n, f in lacking.items() if f})
