"""Gives stored rows and tonight's one set of columns, or says why they cannot share an output."""

from dataclasses import replace

from pyspark.sql import functions as F
from pyspark.sql.types import IntegerType, StringType, StructField, StructType

from clustersum.errors import UsageError
from clustersum.settings import Settings
from clustersum.spark.columns import find, quoted
from clustersum.spark.files import FILE
from clustersum.spark.job.tonight import Tonight
from clustersum.spark.output.dataset import MEMBERS, PLACE, RUN, Dataset
from clustersum.spark.pipeline.documents import HASH
from clustersum.spark.pipeline.stages import summary_fields
from clustersum.spark.stories.assembly import STORY_COLUMNS
from clustersum.spark.widening import Clash, widened


def schema_of(tonight: Tonight, settings: Settings, stored: Dataset | None) -> StructType:
    """No stored column is ever dropped. New ones go last."""
    carried = tonight.rows.select(*map(quoted, tonight.columns.carried)).schema
    own = [*carried, *summary_fields(settings), StructField(HASH, StringType())]
    own += [StructField(RUN, IntegerType())]
    own += [tonight.rows.schema[MEMBERS]] if MEMBERS in tonight.rows.columns else []
    fields = stored.rows.drop(FILE, PLACE).schema.fields if stored else []
    if not stored or tonight.count:
        for field in own:
            before = find(StructType(fields), field.name)
            if not before:
                fields.append(field)
            elif before.type.simpleString() != field.dataType.simpleString():
                raise _clash(field.name, before.type.simpleString(), field.dataType.simpleString())
    return StructType([StructField(field.name, field.dataType) for field in fields])


def with_same_types(stored: Dataset, tonight: Tonight, names: list[str]) -> tuple[Dataset, Tonight]:
    old, new = stored.rows, tonight.rows
    for name in names:
        if before := find(old.schema, name):
            frames = [old, new.withColumnRenamed(name, before.name)]
            try:
                old, new = widened(frames, before.name)
            except Clash:
                kinds = (frame.schema[before.name].dataType.simpleString() for frame in frames)
                raise _clash(name, *kinds) from None
    return replace(stored, rows=old), replace(tonight, rows=new)


def require_same_prefix(stored: Dataset, settings: Settings) -> None:
    if (before := stored.record.prefix) != settings.column_prefix:
        fix = f"give --column-prefix {before}" if before else "leave out --column-prefix"
        raise UsageError(f"the output's columns have other names; {fix}, or name another output")


def require_same_partitions(stored: Dataset, tonight: Tonight) -> None:
    before, now = stored.partitions, tonight.columns.partitions
    if list(map(str.lower, before)) != list(map(str.lower, now)):
        flag = ",".join(stored.record.settings.partition_by)
        fix = f"give --partition-by {flag}" if before else "leave out --partition-by"
        raise UsageError(
            f"the output is partitioned by {', '.join(before) or 'nothing'}; "
            f"{fix}, or name another output"
        )


def require_same_ids(stored: Dataset, tonight: Tonight, settings: Settings) -> None:
    """Under other ids, each row would count as new and stand beside its stored self."""
    key = F.col(quoted(stored.id))
    hashed = stored.id == "id" and any(
        id == digest for id, digest in stored.rows.where(key.isNotNull()).select(key, HASH).take(1)
    )
    then = _kind(stored.id, stored.is_grouped, hashed, stored.record.settings)
    columns = tonight.columns
    now = _kind(columns.carried[0], columns.grouped, columns.hash_ids, settings)
    if stored.has_stories != (columns.carried[: len(STORY_COLUMNS)] == STORY_COLUMNS):
        held = "stories" if stored.has_stories else "summaries, not stories"
        raise UsageError(f"the output holds {held}; name another output")
    if then != now:
        raise UsageError(
            f"the kind of id has changed: stored rows go by {then}, and tonight's by {now}; "
            "name the columns as before, or name another output"
        )


def _kind(id: str, grouped: bool, hashed: bool, settings: Settings) -> str:
    if hashed:
        return "the hash of text and title" if settings.title_column else "the text's hash"
    return f"the {'group' if grouped else 'column'} {id.lower()!r}"


def _clash(name: str, then: str, now: str) -> UsageError:
    return UsageError(
        f"column {name!r} holds {then[:60]} in the output but {now[:60]} tonight; "
        "give it the stored type, or name another output"
    )
