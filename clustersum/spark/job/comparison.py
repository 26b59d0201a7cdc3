"""Compares tonight's rows with the stored ones: what is written, what goes, and what is reused."""

from collections import Counter
from dataclasses import dataclass, field
from functools import reduce
from typing import Any

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from clustersum.errors import UsageError
from clustersum.settings import Settings
from clustersum.spark.caching import Cache
from clustersum.spark.columns import quoted
from clustersum.spark.files import FILE, frame_of, in_files
from clustersum.spark.input.damage import file_in
from clustersum.spark.job.matching import KEY, Neighbours, matched
from clustersum.spark.job.shape import (
    require_same_ids,
    require_same_partitions,
    require_same_prefix,
    with_same_types,
)
from clustersum.spark.job.tonight import Tonight
from clustersum.spark.output.dataset import MEMBERS, PLACE, RUN, Dataset, StoredFile
from clustersum.spark.output.revision import Removal

DAMAGED = "invalid_record"  # the status of a record that could not be read


@dataclass(frozen=True)
class Night:
    """What a comparison needs to know of this run."""

    settings: Settings
    recipe: dict[str, Any]
    files: list[str]  # of the input
    dates: list[str] | None  # the first and last of their folders
    reach: DataFrame  # tonight's rows before any lost to a later version
    cache: Cache


@dataclass(frozen=True)
class Comparison:
    stored: Dataset | None  # with tonight's types; None if none of its rows can stay
    tonight: Tonight  # with the stored types
    incoming: DataFrame  # those of tonight's rows that are written
    removal: Removal = field(default_factory=Removal)
    unchanged: Counter[str] = field(default_factory=Counter)  # by status
    outranked: int = 0  # tonight's rows that lose to a stored one
    removed: int = 0  # stored rows that the input no longer has
    reusable: DataFrame | None = None  # stored rows of tonight's recipe

    @property
    def written(self) -> int:
        return self.tonight.count - self.unchanged.total() - self.outranked


def compare(stored: Dataset | None, tonight: Tonight, night: Night) -> Comparison:
    if stored is None:
        return Comparison(None, tonight, tonight.rows)
    if not (stored.files and stored.record.dataset_counts):
        return _replacing_all(stored, tonight)
    require_same_prefix(stored, night.settings)
    require_same_partitions(stored, tonight)
    mode, partitions = night.settings.mode, tonight.columns.partitions
    if mode == "overwrite" and not partitions:
        if tonight.count == tonight.nameless:
            raise UsageError(
                "the input has no rows to put in the output's place, so the output stays; "
                "check input and where"
            )
        return _replacing_all(stored, tonight)
    if tonight.count:
        if mode != "overwrite":
            require_same_ids(stored, tonight, night.settings)
        names = partitions if mode == "overwrite" else tonight.columns.carried
        stored, tonight = with_same_types(stored, tonight, names)
    files = _survey(stored, tonight, night)
    reached = frozenset(uri for uri, file in files.items() if file.marked["reached"])
    mended = _mended(stored, files, night)
    if mode != "overwrite":
        return _updating(stored, tonight, night, files, reached, mended)
    if reached == files.keys():
        return _replacing_all(stored, tonight)
    if tonight.count:
        require_same_ids(stored, tonight, night.settings)
        stored, tonight = with_same_types(stored, tonight, tonight.columns.carried)
    return Comparison(stored, tonight, tonight.rows, Removal(files, reached, mended))


def _replacing_all(stored: Dataset, tonight: Tonight) -> Comparison:
    files = {uri: StoredFile() for uri in stored.files}
    return Comparison(None, tonight, tonight.rows, Removal(files, frozenset(files)))


def _survey(stored: Dataset, tonight: Tonight, night: Night) -> dict[str, StoredFile]:
    """The one pass over the whole history. It marks tonight's ids and tonight's partitions."""
    mode, columns, rows = night.settings.mode, tonight.columns, stored.rows
    marks = {"reached": F.lit(mode == "sync" and not columns.partitions)}
    if tonight.count and mode != "overwrite":
        ids = tonight.rows.select(columns.id.alias("__id")).distinct()
        rows = rows.join(shrunk(ids, tonight.count), columns.id == F.col("__id"), "left")
        marks["matched"] = F.col("__id").isNotNull()
    if tonight.count and mode != "update" and columns.partitions:
        # As text: the stored type may be wider.
        place = F.struct(
            *(
                F.col(quoted(name)).cast("string").alias(f"p{n}")
                for n, name in enumerate(columns.partitions)
            )
        )
        places = night.reach.where(~columns.nameless).select(place.alias("__reach")).distinct()
        rows = rows.join(F.broadcast(places), place == F.col("__reach"), "left")
        marks["reached"] = F.col("__reach").isNotNull()
    return stored.survey(rows, **marks)


def _mended(stored: Dataset, files: dict[str, StoredFile], night: Night) -> DataFrame | None:
    """A nameless record's row goes when its file is read again, and returns if it is still bad."""
    holders = [uri for uri, file in files.items() if file.counts[DAMAGED]]
    if not (holders and night.files):
        return None
    rows = stored.rows.where(stored.within(holders) & _is_nameless(stored))
    read = frame_of(rows.sparkSession, "__read", night.files)
    return rows.join(read, file_in(F.col("detail")) == F.col("__read")).select(FILE, PLACE)


def _updating(
    stored: Dataset,
    tonight: Tonight,
    night: Night,
    files: dict[str, StoredFile],
    reached: frozenset[str],
    mended: DataFrame | None,
) -> Comparison:
    incoming, going, reusable, pairs = tonight.rows, [mended], None, None
    fates: Counter[tuple[str, str]] = Counter()
    if touched := {uri: file for uri, file in files.items() if file.marked["matched"]}:
        near = _neighbours(stored, touched, reached, night)
        keyed, pairs = matched(near, tonight)
        pairs = night.cache(pairs)
        settled = pairs.where("fate != 'replaced'")
        counted = settled.dropDuplicates([KEY]).groupBy("fate", "status").count().collect()
        fates.update({(fate, status): count for fate, status, count in counted})
        incoming = night.cache(keyed.join(settled, KEY, "left_anti").drop(KEY))
        going.append(replaced := pairs.where("fate = 'replaced'").select(FILE, PLACE))
        reusable = near.rows.where(F.col(RUN).isin(near.current)) if near.current else None
        if stored.is_grouped and night.settings.mode == "update":
            _require_whole_groups(near.rows.join(replaced, [FILE, PLACE]), stored, tonight)
    removed = 0
    if reached and not tonight.nameless:  # a record that cannot be read may be any stored row's
        missing = stored.rows.where(stored.within(reached)).select(FILE, PLACE)
        for others in filter(None, (pairs, mended)):
            missing = missing.join(others.select(FILE, PLACE), [FILE, PLACE], "left_anti")
        going.append(missing := night.cache(missing))
        removed = missing.count()
        _require_few_removed(removed, sum(files[uri].counts.total() for uri in reached), night)
    present = list(filter(None, going))
    removal = Removal(files, rows=reduce(DataFrame.union, present) if present else None)
    unchanged = Counter({status: n for (fate, status), n in fates.items() if fate == "same"})
    outranked = fates.total() - unchanged.total()
    return Comparison(stored, tonight, incoming, removal, unchanged, outranked, removed, reusable)


def _neighbours(
    stored: Dataset, touched: dict[str, StoredFile], reached: frozenset[str], night: Night
) -> Neighbours:
    numbers = {number for file in touched.values() for number in file.runs}
    records = {number: stored.record_of(number) for number in numbers}
    known = {number: record for number, record in records.items() if record}
    last = night.dates and night.dates[-1]
    return Neighbours(
        stored.rows.where(stored.within(touched)),
        records,
        [n for n, record in known.items() if record.recipe == night.recipe],
        [n for n, r in known.items() if last and r.input_dates and r.input_dates[0] > last],
        in_files(reached),
    )


def _is_nameless(stored: Dataset) -> Column:
    return (F.col("status") == DAMAGED) & F.col(quoted(stored.id)).isNull()


def _require_whole_groups(replaced: DataFrame, stored: Dataset, tonight: Tonight) -> None:
    """The output keeps no texts, so a group can be made again only from all its documents."""
    before = replaced.select(quoted(stored.id), F.explode(stored.members).alias("__member"))
    now = tonight.rows.select(F.explode(MEMBERS).alias("__member"))
    for member, group in before.dropna().join(now, "__member", "left_anti").take(1):
        raise UsageError(
            f"the summary of group {group!r} would forget document {member!r}, which tonight's "
            "input lacks; give all the documents of each group that changes"
        )


def _require_few_removed(removed: int, in_reach: int, night: Night) -> None:
    if removed > night.settings.max_removed * in_reach:
        raise UsageError(
            f"sync would remove {removed} of {in_reach} rows, where --max-removed allows "
            f"{night.settings.max_removed:g} of them, so the output stays; check input and where"
        )


def shrunk(keys: DataFrame, count: int) -> DataFrame:
    """A few keys go to the other side of a join, which spares shuffling that side."""
    return F.broadcast(keys) if count < 200_000 else keys
