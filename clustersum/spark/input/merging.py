"""Joins the rows of files whose columns differ, where no value changes by it."""

from functools import reduce

from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import (
    ArrayType,
    BinaryType,
    DataType,
    DoubleType,
    FloatType,
    IntegralType,
    NullType,
    StringType,
    StructType,
)

from clustersum.errors import UsageError
from clustersum.settings import Settings
from clustersum.spark.columns import find, named_columns, quoted, require


def merged(frames: dict[str, DataFrame], settings: Settings) -> DataFrame:
    """`frames` go by the URI of one of their files. Only the columns that settings name remain."""
    has_ids = any(find(frame.schema, "id") for frame in frames.values())
    needed = [
        (settings.text_column, "text_column"),
        (settings.id_column or ("id" if has_ids else None), "id_column"),
        (settings.group_by, "group_by"),
        *((name, "partition_by") for name in settings.partition_by),
    ]
    seen: dict[str, dict[DataType, str]] = {}
    narrowed = []
    for uri, frame in frames.items():
        for name, setting in needed:
            if name:
                require(frame.schema, name, setting, place=uri)
        found = filter(None, (find(frame.schema, name) for name in named_columns(settings)))
        fields = [frame.schema[name] for name in dict.fromkeys(f.path[0] for f in found)]
        for field in fields:
            others = seen.setdefault(field.name.lower(), {})
            for kind, other in others.items():
                if not _fit(kind, field.dataType):
                    raise UsageError(
                        f"column {field.name!r} holds {kind.simpleString()[:60]} in {other} but "
                        f"{field.dataType.simpleString()[:60]} in {uri}; rewrite one of them"
                    )
            others.setdefault(field.dataType, uri)
        narrowed.append(frame.select(*(quoted(field.name) for field in fields)))
    texts = {name for name, kinds in seen.items() if {StringType(), BinaryType()} <= set(kinds)}
    aligned = (
        frame.withColumns(
            {n: F.col(quoted(n)).cast("string") for n in frame.columns if n.lower() in texts}
        )
        for frame in narrowed
    )
    return reduce(lambda a, b: a.unionByName(b, allowMissingColumns=True), aligned)


def _fit(one: DataType, other: DataType) -> bool:
    if isinstance(one, StructType) and isinstance(other, StructType):
        return all(_fit(f.dataType, other[f.name].dataType) for f in one if f.name in other.names)
    if isinstance(one, ArrayType) and isinstance(other, ArrayType):
        return _fit(one.elementType, other.elementType)
    families = (IntegralType, (FloatType, DoubleType), (StringType, BinaryType))
    return (
        one.simpleString() == other.simpleString()
        or NullType() in (one, other)
        or any(isinstance(one, family) and isinstance(other, family) for family in families)
    )
