"""Tonight's rows: which columns they carry, how many they are, and which of them count."""

from dataclasses import dataclass, replace

from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.types import AtomicType, BinaryType, StringType, StructField, StructType

from clustersum.errors import UsageError
from clustersum.settings import Settings
from clustersum.spark.caching import Cache
from clustersum.spark.columns import (
    Found,
    empty_frame,
    named_columns,
    quoted,
    require,
    stored_name,
)
from clustersum.spark.hadoop_path import is_hidden
from clustersum.spark.input.damage import DAMAGE, sound
from clustersum.spark.output.dataset import MEMBERS, RUN
from clustersum.spark.pipeline.documents import (
    DOCUMENT,
    HASH,
    as_documents,
    has_text,
    id_column,
    refuse_clashes,
)
from clustersum.spark.pipeline.stages import summary_fields
from clustersum.spark.prefix import swapped

BYTES = "__bytes"  # of a row's texts


@dataclass(frozen=True)
class Columns:
    """The input's columns that the output carries, by their names there."""

    carried: list[str]  # the id first
    partitions: list[str]
    version: str | None
    hash_ids: bool  # whether the input has no ids, so that the text's hash stands in
    grouped: bool

    @property
    def id(self) -> Column:
        return F.col(quoted(self.carried[0]))

    @property
    def identity(self) -> list[str]:
        """What an update knows a row by. A text alone could be that of several rows."""
        if self.hash_ids:
            return self.carried
        return list(dict.fromkeys([self.carried[0], *(self.partitions if self.grouped else [])]))

    @property
    def nameless(self) -> Column:
        """A damaged record whose id is not known."""
        return self.id.isNull() & F.col(DAMAGE).isNotNull()


@dataclass(frozen=True)
class Tonight:
    columns: Columns
    documents: DataFrame  # HASH and DOCUMENT
    rows: DataFrame  # the carried columns, HASH, BYTES, DAMAGE, and a group's MEMBERS; no text
    count: int = 0
    read: int = 0  # with those that lost to a later version, which `documents` still has
    nameless: int = 0


def tonight_of(frame: DataFrame, settings: Settings) -> Tonight:
    """Checks names and types, and reads nothing yet."""
    columns, values = _carried(frame, settings)
    documents = as_documents(sound(frame), settings, values)
    if columns.hash_ids:
        documents = documents.withColumn("id", F.col(HASH))
    members = [F.col(DOCUMENT)["sources"].alias(MEMBERS)] if columns.grouped else []
    rows = documents.select(
        *map(quoted, columns.carried), HASH, bytes_of_texts().alias(BYTES), *members
    )
    rows = rows.withColumn(DAMAGE, F.lit(None).cast("string"))
    if DAMAGE in frame.columns:
        damaged = frame.where(F.col(DAMAGE).isNotNull())
        damaged = damaged.select(*values, F.sha2(DAMAGE, 256).alias(HASH), DAMAGE)
        if not columns.hash_ids:
            known = ~columns.id.cast("string").contains("\ufffd") & F.lit(not columns.grouped)
            damaged = damaged.withColumn(columns.carried[0], F.when(known, columns.id))
        rows = rows.unionByName(damaged, allowMissingColumns=True)
    return Tonight(columns, documents.select(HASH, DOCUMENT), rows)


def bytes_of_texts() -> Column:
    return F.aggregate(
        F.col(DOCUMENT)["texts"],
        F.lit(0).cast("long"),
        lambda total, text: total + F.coalesce(F.octet_length(text), F.lit(0)),
    )


def read_tonight(
    spark: SparkSession,
    frame: DataFrame | None,
    settings: Settings,
    before: StructType,
    cache: Cache,
) -> Tonight:
    """Reads all the input once, so that a bad file stops the run before any work is done.

    `before` has the columns of the output so far, for a night without any of its own.
    """
    # pandas gives the columns of an empty table odd types.
    if frame is None or (not has_text(frame, settings) and frame.isEmpty()):
        return _empty(spark, settings, before)
    tonight = tonight_of(frame, settings)
    rows = cache(tonight.rows)
    [(count, nameless)] = rows.agg(F.count("*"), F.count_if(tonight.columns.nameless)).collect()
    return replace(tonight, rows=rows, count=count, read=count, nameless=nameless)


def _carried(frame: DataFrame, settings: Settings) -> tuple[Columns, list[Column]]:
    if settings.group_by and settings.keep:
        raise UsageError("a group has no single value to keep; give keep or group_by")
    key = id_column(frame, settings)
    if settings.group_by:
        key = require(frame.schema, settings.group_by, "group_by")
    kept = [require(frame.schema, name, "keep") for name in settings.keep]
    partitions = [require(frame.schema, name, "partition_by") for name in settings.partition_by]
    partitions = list(dict.fromkeys(partitions))
    if key in partitions and not settings.group_by:
        raise UsageError(
            "readers would guess the ids' type from folder names; partition_by another column"
        )
    version = None
    if settings.version_column:
        version = _plain(require(frame.schema, settings.version_column, "version_column"))
        if not key:
            raise UsageError("version_column compares the rows of one id; set id_column")
    found = list(dict.fromkeys(filter(None, [key, *kept, version, *partitions])))
    named = {f: swapped(f.name, settings.column_prefix) for f in found}
    carried = [*["id"] * (not key), *named.values()]
    ours = [
        HASH,
        RUN,
        *[MEMBERS] * bool(settings.group_by),
        *(f.name for f in summary_fields(settings)),
    ]
    for number, name in enumerate(carried):
        refuse_clashes([name], carried[:number], "rename it in the input")
    refuse_clashes(carried, ours, "give --column-prefix, or rename it in the input")
    values = [(_partition_value(f) if f in partitions else f.column).alias(named[f]) for f in found]
    names = [named[f] for f in partitions]
    latest = named[version] if version else None
    columns = Columns(carried, names, latest, not key, bool(settings.group_by))
    return columns, values


def _empty(spark: SparkSession, settings: Settings, before: StructType) -> Tonight:
    def stored(name: str) -> str:
        return stored_name(before, name)

    flat = replace(
        settings,
        id_column=stored(settings.id_column or "id"),
        group_by=settings.group_by and stored(settings.group_by),
        version_column=settings.version_column and stored(settings.version_column),
        keep=tuple(map(stored, settings.keep)),
        partition_by=tuple(map(stored, settings.partition_by)),
    )
    fields = {name.lower(): StructField(name, StringType()) for name in named_columns(flat)}
    return tonight_of(empty_frame(spark, StructType(list(fields.values()))), flat)


def _plain(found: Found) -> Found:
    if not isinstance(found.type, AtomicType) or isinstance(found.type, BinaryType):
        kind = found.type.simpleString()[:60]
        raise UsageError(f"column {found.name!r} holds {kind}; name one of numbers, dates or text")
    return found


def _partition_value(found: Found) -> Column:
    if is_hidden(_plain(found).name):
        raise UsageError(
            f"readers skip folders named {found.name}=...; partition_by another column"
        )
    # A folder name cannot tell empty text from null.
    return F.nullif(found.column, F.lit("")) if isinstance(found.type, StringType) else found.column
