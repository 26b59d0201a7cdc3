"""Gives a column one type in several frames, where no value changes by it.

Writers guess a type from the values: numbers vary in width, and nulls may have any type.
"""

from functools import reduce

from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql import types as T

from clustersum.spark.columns import quoted

_NARROWEST_FIRST = (
    (T.ByteType(), T.ShortType(), T.IntegerType(), T.LongType()),
    (T.FloatType(), T.DoubleType()),
    (T.BinaryType(), T.StringType()),
)
_MOST_DIGITS = 38


class Clash(Exception):
    """No type holds the values of both."""


def widened(frames: list[DataFrame], name: str) -> list[DataFrame]:
    kinds = [frame.schema[name].dataType for frame in frames]
    if len({kind.simpleString() for kind in kinds}) == 1:
        return frames
    try:
        common = reduce(_wider, kinds)
    except Clash:
        blank = [_is_blank(frame, name) for frame in frames]
        common = reduce(
            _wider, [k for k, b in zip(kinds, blank, strict=True) if not b] or kinds[:1]
        )
        nothing = F.array() if isinstance(common, T.ArrayType) else F.lit(None)
        filler = F.when(F.col(quoted(name)).isNotNull(), nothing).cast(common)
        frames = [
            f.withColumn(name, filler) if b else f for f, b in zip(frames, blank, strict=True)
        ]
    retyped = T.StructField(name, common)
    return [
        frame.to(T.StructType([retyped if f.name == name else f for f in frame.schema]))
        for frame in frames
    ]


def _is_blank(frame: DataFrame, name: str) -> bool:
    column = F.col(quoted(name))
    is_list = isinstance(frame.schema[name].dataType, T.ArrayType)
    return frame.where(F.size(column) > 0 if is_list else column.isNotNull()).isEmpty()


def _wider(one: T.DataType, other: T.DataType) -> T.DataType:
    match one, other:
        case (T.NullType(), kind) | (kind, T.NullType()):
            return kind
        case T.StructType() as a, T.StructType() as b:
            fields: dict[str, T.StructField] = {}
            for field in (*a, *b):
                first = fields.get(field.name.lower(), field)
                kind = _wider(first.dataType, field.dataType)
                fields[field.name.lower()] = T.StructField(first.name, kind)
            return T.StructType(list(fields.values()))
        case T.ArrayType(elementType=x), T.ArrayType(elementType=y):
            return T.ArrayType(_wider(x, y))
        case T.MapType(keyType=k, valueType=x), T.MapType(keyType=j, valueType=y):
            return T.MapType(_wider(k, j), _wider(x, y))
        case T.DecimalType(precision=p, scale=s), T.DecimalType(precision=q, scale=t):
            if (digits := max(p - s, q - t) + max(s, t)) <= _MOST_DIGITS:
                return T.DecimalType(digits, max(s, t))
    for family in ((one,), *_NARROWEST_FIRST):
        if one in family and other in family:
            return max(one, other, key=family.index)
    raise Clash
