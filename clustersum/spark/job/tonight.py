"""Tonight's rows: which columns they carry, how many they are, and whether they can be used."""

from dataclasses import dataclass, replace
from functools import reduce

from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.types import AtomicType, BinaryType, StringType, StructField, StructType

from clustersum.errors import UsageError
from clustersum.settings import Settings
from clustersum.spark.columns import Found, empty_frame, find, named_columns, quoted, require
from clustersum.spark.hadoop_path import is_hidden
from clustersum.spark.input.reading import Input
from clustersum.spark.pipeline.documents import (
    DOCUMENT,
    HASH,
    as_documents,
    id_column,
    refuse_clashes,
)
from clustersum.spark.pipeline.stages import summary_fields

SIZE = "__size"


@dataclass
class Tonight:
    documents: DataFrame  # carried columns, HASH and DOCUMENT
    rows: DataFrame  # carried columns, HASH and SIZE; cached, as it has no text
    carried: list[str]  # the id first
    partitions: list[str]
    count: int = 0
    size: int = 0

    @classmethod
    def of(cls, frame: DataFrame, settings: Settings) -> "Tonight":
        """Checks names and types, and reads nothing yet."""
        if settings.group_by and settings.keep:
            raise UsageError("a group has no single value to keep; drop keep or group_by")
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
        found = list(dict.fromkeys([*filter(None, [key]), *kept, *partitions]))
        carried = [f.name for f in found] if key else ["id", *(f.name for f in found)]
        for number, name in enumerate(carried):
            others = [*carried[:number], HASH, *(field.name for field in summary_fields(settings))]
            refuse_clashes([name], others, "leave it out, or rename it in the input")
        columns = [_partition_value(f) if f in partitions else f.column for f in found]
        documents = as_documents(
            frame, settings, [c.alias(f.name) for c, f in zip(columns, found, strict=True)]
        )
        if not key:
            documents = documents.select(F.col(HASH).alias("id"), "*")
        texts = F.col(DOCUMENT)["texts"]
        size = F.aggregate(texts, F.lit(0).cast("long"), lambda sum, text: sum + _bytes(text))
        missing = F.exists(texts, lambda text: text.isNull())
        rows = documents.select(
            *map(quoted, carried),
            HASH,
            F.struct(size.alias("bytes"), missing.alias("missing")).alias(SIZE),
        )
        return cls(documents, rows, carried, [f.name for f in partitions])

    @classmethod
    def empty(cls, spark: SparkSession, settings: Settings, before: StructType) -> "Tonight":
        """For a night without rows. `before` has the columns of the output so far."""

        def stored(name: str) -> str:
            found = find(before, name)
            return found.name if found else name.rpartition(".")[2]

        flat = replace(
            settings,
            id_column=stored(settings.id_column or "id"),
            group_by=settings.group_by and stored(settings.group_by),
            keep=tuple(map(stored, settings.keep)),
            partition_by=tuple(map(stored, settings.partition_by)),
        )
        fields = {name.lower(): StructField(name, StringType()) for name in named_columns(flat)}
        return cls.of(empty_frame(spark, StructType(list(fields.values()))), flat)

    def survey(self, source: Input) -> None:
        """Reads all the input once, so that a bad file stops the run before any work is done."""
        settings = source.settings
        self.rows = self.rows.cache()
        no_id = F.col(quoted(self.carried[0])).isNull()
        totals = self.rows.agg(
            F.count("*"), F.sum(f"{SIZE}.bytes"), F.bool_or(f"{SIZE}.missing"), F.bool_or(no_id)
        )
        self.count, size, null_texts, null_ids = totals.collect()[0]
        self.size = size or 0
        if null_texts:
            source.require_in_each_file(settings.text_column, "text_column")
        if null_ids and not settings.group_by:
            source.require_in_each_file(settings.id_column or "id", "id_column")
        if settings.mode == "update":
            require_unique_ids(self.rows, self.identity(settings), "the input")

    def identity(self, settings: Settings) -> list[str]:
        """The columns by which an update recognizes a row."""
        return list(
            dict.fromkeys([self.carried[0], *(self.partitions if settings.group_by else [])])
        )


def require_unique_ids(rows: DataFrame, names: list[str], place: str) -> None:
    columns = [F.col(quoted(name)) for name in names]
    counted = rows.groupBy(*columns).agg(F.count("*").alias("__rows"))
    offenders = counted.where((F.col("__rows") > 1) | columns[0].isNull()).take(6)
    if offenders:
        named = ", ".join(
            f"{'null' if r[0] is None else repr(r[0])} ({r[-1]} rows)" for r in offenders[:5]
        )
        more = " and more" if len(offenders) > 5 else ""
        raise UsageError(
            f"mode update needs unique, non-null ids, but {names[0]} in {place} has {named}{more}; "
            "mend them or use --mode overwrite"
        )


def same_values(left: DataFrame, right: DataFrame, names: list[str]) -> Column:
    pairs = (left[quoted(name)].eqNullSafe(right[quoted(name)]) for name in names)
    return reduce(lambda both, pair: both & pair, pairs)


def _partition_value(found: Found) -> Column:
    if not isinstance(found.type, AtomicType) or isinstance(found.type, BinaryType):
        kind = found.type.simpleString()[:60]
        raise UsageError(f"column {found.name!r} holds {kind}; partition_by needs a plain column")
    if is_hidden(found.name):
        raise UsageError(
            f"readers skip folders named {found.name}=...; partition_by another column"
        )
    # A folder name cannot tell empty text from null.
    return F.nullif(found.column, F.lit("")) if isinstance(found.type, StringType) else found.column


def _bytes(text: Column) -> Column:
    return F.coalesce(F.octet_length(text), F.lit(0))
