"""Reads each Parquet file by its own schema, in the forms that pandas, Polars and DuckDB write."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from pyspark.errors import AnalysisException
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.types import BinaryType, LongType, StructField, StructType

from clustersum.errors import UsageError
from clustersum.settings import Settings
from clustersum.spark.columns import is_named, quoted, without_twins
from clustersum.spark.failures import root_cause
from clustersum.spark.hadoop_path import java_class
from clustersum.spark.input.listing import File
from clustersum.spark.input.loading import by_layout, load

_UUID = "regexp_replace(lower(hex({})), '(.{{8}})(....)(....)(....)', '$1-$2-$3-$4-')"
_LOCAL_TIME = "timestamp_ntz'1970-01-01' + make_dt_interval(0, 0, 0, 0.000001) * ({} div 1000)"
# Parquet's types that Spark lacks: what to read them as, and how to restore the value.
_RESTORED = {
    "TIMESTAMP(NANOS,true)": (LongType(), "timestamp_micros({} div 1000)"),
    "TIMESTAMP(NANOS,false)": (LongType(), _LOCAL_TIME),
    "UUID": (BinaryType(), _UUID),
    "UNKNOWN": (None, "null"),  # a column of nothing but None
}
_CONVERTER = "org.apache.spark.sql.execution.datasources.parquet.ParquetToSparkSchemaConverter"
_SPARK_SCHEMA = "org.apache.spark.sql.parquet.row.metadata"


class _Layout(NamedTuple):
    schema: str
    spark_schema: str | None


def read_parquet(
    spark: SparkSession, settings: Settings, files: list[File]
) -> Iterator[tuple[File, DataFrame]]:
    for file in files:
        if not file.size:
            raise UsageError(f"cannot read {file.uri} (it has 0 bytes); repair it or leave it out")
    open_file = java_class(spark, "org.apache.parquet.hadoop.ParquetFileReader").open
    input_file = java_class(spark, "org.apache.parquet.hadoop.util.HadoopInputFile").fromPath
    messages = {}

    def inspect(conf: Any, path: Any) -> _Layout:
        reader = open_file(input_file(path, conf))
        try:
            footer = reader.getFileMetaData()
            message, stored = footer.getSchema(), footer.getKeyValueMetaData()
            layout = _Layout(message.toString(), stored.get(_SPARK_SCHEMA))
            messages[layout] = message
            return layout
        finally:
            reader.close()

    for layout, group in by_layout(spark, files, inspect).items():
        yield group[0], _read(spark, settings, group, messages[layout], layout)


def _read(
    spark: SparkSession, settings: Settings, files: list[File], message: Any, layout: _Layout
) -> DataFrame:
    session: Any = spark
    converter = java_class(spark, _CONVERTER)(session._jsparkSession.sessionState().conf())
    message_of = java_class(spark, "org.apache.parquet.schema.MessageType")
    own_types = _types_of_spark_alone(layout)
    fields, restored = [], {}
    for field in message.getFields():
        name, annotation = field.getName(), field.getLogicalTypeAnnotation()
        if special := _RESTORED.get(annotation and annotation.toString()):
            fields += [StructField(name, special[0])] if special[0] else []
            restored[name] = F.expr(special[1].format(quoted(name)))
            continue
        try:
            [converted] = json.loads(converter.convert(message_of("row", [field])).json())["fields"]
            fields.append(StructField.fromJson(own_types.get(name, converted)))
        except AnalysisException as error:
            if is_named(name, settings):
                kind = root_cause(error).rpartition(": ")[2]
                raise UsageError(
                    f"Spark cannot read column {name!r} of {files[0].uri} ({kind}); "
                    "store it as another type, or do not name it"
                ) from None
    schema = without_twins(StructType(fields), settings, files[0].uri)
    frame = load(spark.read.format("parquet").schema(schema), files)
    return frame.withColumns(restored) if restored else frame


def _types_of_spark_alone(layout: _Layout) -> dict[str, Any]:
    """Intervals and ML vectors, which Parquet's own schema shows as numbers and structs."""
    fields = json.loads(layout.spark_schema)["fields"] if layout.spark_schema else []
    return {
        field["name"]: field
        for field in fields
        if re.search(r'"interval |"type": "udt"', json.dumps(field["type"]))
    }
