"""Finds the columns that settings name."""

from collections import Counter
from dataclasses import dataclass

from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.types import (
    ArrayType,
    AtomicType,
    BinaryType,
    DataType,
    MapType,
    NullType,
    StringType,
    StructField,
    StructType,
)

from clustersum.errors import UsageError
from clustersum.settings import Settings


@dataclass(frozen=True)
class Found:
    path: tuple[str, ...]
    type: DataType

    @property
    def name(self) -> str:
        return self.path[-1]

    @property
    def is_text(self) -> bool:
        return isinstance(self.type, StringType | BinaryType | NullType)

    @property
    def column(self) -> Column:
        return F.col(".".join(map(quoted, self.path)))


def named_columns(settings: Settings) -> list[str]:
    single = (
        settings.title_column,
        settings.query_column,
        settings.group_by,
        settings.version_column,
        settings.reference_column,
    )
    named = (settings.id_column or "id", settings.text_column, *filter(None, single))
    return [*named, *settings.keep, *settings.partition_by]


def is_named(field: str, settings: Settings) -> bool:
    """Whether a setting names this column, or a path through it."""
    names = named_columns(settings)
    field = field.strip().lower()
    return any(field == name.lower() or f".{field}." in f".{name.lower()}." for name in names)


def is_used(field: str, settings: Settings) -> bool:
    return is_named(field, settings) or field.lower() in (settings.where or "").lower()


def without_twins(schema: StructType, settings: Settings, place: str) -> StructType:
    """Spark cannot tell apart names that differ only in case."""
    counts = Counter(name.lower() for name in schema.names)
    fields = []
    for field in schema:
        if counts[field.name.lower()] == 1:
            inner = field.dataType
            kind = without_twins(inner, settings, place) if isinstance(inner, StructType) else inner
            fields.append(StructField(field.name, kind))
        elif is_named(field.name, settings):
            twins = " and ".join(repr(n) for n in schema.names if n.lower() == field.name.lower())
            raise UsageError(f"{place} has both {twins}; spell that column one way")
    return StructType(fields)


def quoted(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"


def sql_type(kind: DataType) -> str:
    """Unlike simpleString, it quotes the names of fields."""
    match kind:
        case StructType():
            return f"struct<{', '.join(f'{quoted(f.name)}: {sql_type(f.dataType)}' for f in kind)}>"
        case ArrayType():
            return f"array<{sql_type(kind.elementType)}>"
        case MapType():
            return f"map<{sql_type(kind.keyType)}, {sql_type(kind.valueType)}>"
    return kind.simpleString()


def try_cast(name: str, kind: str) -> Column:
    return F.expr(f"try_cast({quoted(name)} as {kind})")


def find(schema: DataType, name: str) -> Found | None:
    """By its exact name, in another case, or as a dotted path into nested fields."""
    if not isinstance(schema, StructType):
        return None
    if field := _field(schema, name):
        return Found((field.name,), field.dataType)
    for dot in (i for i, char in enumerate(name) if char == "."):
        outer = _field(schema, name[:dot])
        if outer and (inner := find(outer.dataType, name[dot + 1 :])):
            return Found((outer.name, *inner.path), inner.type)
    return None


def stored_name(schema: StructType, name: str) -> str:
    """What an output with this schema calls an input column. A nested one has its last name."""
    found = find(schema, name) or find(schema, name.rpartition(".")[2])
    return found.name if found else name.rpartition(".")[2]


def require(schema: StructType, name: str, setting: str, place: str = "the input") -> Found:
    found = find(schema, name)
    if found is None:
        has = ", ".join(schema.names[:20])
        raise UsageError(f"{place} has no column {name!r} (it has {has}); set {setting}")
    return found


def require_text(schema: StructType, name: str, setting: str) -> Found:
    found = require(schema, name, setting)
    if not found.is_text:
        kind = found.type.simpleString()[:60]
        raise UsageError(f"column {name!r} holds {kind}, not text; set {setting} to a text column")
    return found


def empty_frame(spark: SparkSession, schema: StructType) -> DataFrame:
    return spark.range(0).select(*(F.lit(None).cast(f.dataType).alias(f.name) for f in schema))


def _field(schema: StructType, name: str) -> StructField | None:
    alike = [field for field in schema.fields if field.name.strip().lower() == name.lower()]
    return next(
        (field for field in schema.fields if field.name == name), alike[0] if alike else None
    )


def comparable(frame: DataFrame, names: list[str]) -> Column:
    """One value that is equal where these columns are. Spark cannot compare maps."""
    micros = "yyyy-MM-dd HH:mm:ss.SSSSSS"
    exact = {"timestampFormat": f"{micros}XXX", "timestampNTZFormat": micros}
    values = (
        F.col(quoted(field.name))
        if isinstance(field.dataType, AtomicType) and field.dataType.typeName() != "variant"
        else F.to_json(F.struct(F.col(quoted(field.name)).alias("v")), exact)
        for field in frame.select(*map(quoted, names)).schema
    )
    return F.struct(*(value.alias(f"c{number}") for number, value in enumerate(values)))
