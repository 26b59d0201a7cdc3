"""From a Parquet file's footer: how Spark must read the columns that the settings use."""

import json
import re
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.sql import types as T
from pyspark.sql.pandas.types import from_arrow_type

from clustersum.errors import UsageError, first_line
from clustersum.settings import Settings
from clustersum.spark.columns import is_named, is_used, quoted, without_twins
from clustersum.spark.failures import damaged_file

_UUID = "regexp_replace(lower(hex({})), '(.{{8}})(....)(....)(....)', '$1-$2-$3-$4-')"
_LOCAL_TIME = "timestamp_ntz'1970-01-01' + make_dt_interval(0, 0, 0, 0.000001) * ({} div 1000)"
_SPARK_SCHEMA = b"org.apache.spark.sql.parquet.row.metadata"
_SPARKS_OWN = re.compile('"interval |"udt"|"variant"')  # Parquet shows numbers and structs
# By the start of Arrow's name for a type. Parquet has no seconds, so those stand for INT96.
_READ_AS = {
    "uint8": T.ShortType(), "uint16": T.IntegerType(), "uint32": T.LongType(),
    "uint64": T.DecimalType(20, 0), "duration": T.LongType(), "timestamp[ns": T.LongType(),
    "timestamp[s": T.TimestampType(), "string": T.StringType(), "binary": T.BinaryType(),
    "fixed_size_binary": T.BinaryType(), "null": T.IntegerType(),
}  # fmt: skip


class Layout(NamedTuple):
    """The same for files that Spark can read together."""

    schema: str  # as JSON
    restored: tuple[tuple[str, str], ...]  # SQL for the columns whose type Spark lacks
    has_rows: bool


def layout_of(footer: bytes, uri: str, settings: Settings) -> Layout:
    try:
        file = pq.ParquetFile(pa.BufferReader(footer), coerce_int96_timestamp_unit="s")
        arrow = file.schema_arrow
    except (ValueError, OSError) as error:  # the bytes are in memory, so the store is not at fault
        raise damaged_file(uri, first_line(error).rstrip(".")) from None
    written = json.loads((arrow.metadata or {}).get(_SPARK_SCHEMA, '{"fields": []}'))["fields"]
    own = {f["name"]: f for f in written if _SPARKS_OWN.search(json.dumps(f["type"]))}
    intervals = {column.path for column in file.schema if column.converted_type == "INTERVAL"}
    fields, restored = [], {}
    for name, kind in zip(arrow.names, arrow.types, strict=True):
        if not is_used(name, settings):  # its name alone, for messages
            restored[name.lower()] = "null"
            continue
        try:
            if name in intervals:
                raise TypeError("INTERVAL")
            typed = T.StructField(name, _spark_type(kind))
        except TypeError as error:
            if not is_named(name, settings):
                continue
            problem = f"Spark cannot read column {name!r} of {uri} ({first_line(error)})"
            raise UsageError(f"{problem}; store it as another type") from None
        fields.append(T.StructField.fromJson(own[name]) if name in own else typed)
        if str(kind).startswith("timestamp[ns"):
            restored[name] = "timestamp_micros({} div 1000)" if kind.tz else _LOCAL_TIME
        elif special := {"extension<arrow.uuid>": _UUID, "null": "null"}.get(str(kind)):
            restored[name] = special
    schema = without_twins(T.StructType(fields), settings, uri).json()
    sql = tuple((name, template.format(quoted(name))) for name, template in restored.items())
    return Layout(schema, sql, file.metadata.num_rows > 0)


def _spark_type(kind: pa.DataType) -> T.DataType:
    if isinstance(kind, pa.BaseExtensionType):
        return _spark_type(kind.storage_type)
    if pa.types.is_struct(kind):
        return T.StructType([T.StructField(f.name, _spark_type(f.type)) for f in kind])
    if pa.types.is_map(kind):
        return T.MapType(_spark_type(kind.key_type), _spark_type(kind.item_type))
    if hasattr(kind, "value_type"):
        inner = _spark_type(kind.value_type)
        return inner if pa.types.is_dictionary(kind) else T.ArrayType(inner)
    if pa.types.is_time(kind):
        raise TypeError("TIME")
    found = (spark for name, spark in _READ_AS.items() if str(kind).startswith(name))
    return next(found, None) or from_arrow_type(kind, prefer_timestamp_ntz=True)
