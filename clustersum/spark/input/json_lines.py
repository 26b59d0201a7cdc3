"""Reads JSON Lines, in one pass over the files."""

import re
from collections.abc import Iterator
from operator import itemgetter
from typing import Any

from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.types import ArrayType, DoubleType, StringType, StructType

from clustersum.errors import UsageError
from clustersum.settings import Settings
from clustersum.spark.columns import find, without_twins
from clustersum.spark.files import FILE
from clustersum.spark.input.damage import DAMAGE, MALFORMED, surveyed, with_damage
from clustersum.spark.input.listing import Source
from clustersum.spark.input.partitions import File

_CASE = "spark.sql.caseSensitive"
_OPTIONS = {"maxStringLen": str(2**31 - 1), "allowUnquotedControlChars": "true"}


def read_json_lines(source: Source) -> Iterator[tuple[File, DataFrame]]:
    spark, settings, files, cache = source
    if re.match("(?i)utf-?(16|32)", settings.encoding):
        raise UsageError(f"Spark cannot read JSON Lines in {settings.encoding}; save them as UTF-8")
    lines = cache(_lines(source.load("text"), settings.encoding))
    needed = {"text_column": settings.text_column, "id_column": settings.id_column or "id"}
    if not (rows := surveyed(lines, settings, *(_has(n).alias(s) for s, n in needed.items()))):
        return
    schema = _schema(spark, settings, lines)
    for setting, name in needed.items():  # Spark reads a field that a file lacks as nulls
        lacking = [row[FILE] for row in rows if row[setting] is False]
        if lacking and find(schema, name) and name not in files[0].keys:
            raise UsageError(f"{lacking[0]} has no column {name!r}; set {setting}")
    whole = F.when(~F.col(MALFORMED), F.col("line"))
    records = F.explode_outer(F.from_json(whole, ArrayType(schema), _OPTIONS)).alias("record")
    frame = with_damage(lines, settings).select(records, FILE, DAMAGE, MALFORMED)
    yield files[0], frame.select("record.*", FILE, DAMAGE, MALFORMED)


def _lines(lines: DataFrame, encoding: str) -> DataFrame:
    raw, line = F.col("value").cast("binary"), F.col("line")
    decoded = F.decode(raw, encoding)
    lines = lines.select(
        FILE,
        F.regexp_replace(decoded, "^\ufeff", "").alias("line"),
        (decoded.contains("\ufffd") & (F.encode(decoded, encoding) != raw)).alias("undecoded"),
        (F.length(decoded) == F.octet_length(decoded)).alias("ascii"),
    )
    # Spark's parser reads the first value of a line and drops the rest, so count the values.
    strict = F.replace(F.replace(line, F.lit("NaN"), F.lit("0")), F.lit("Infinity"), F.lit("0"))
    values = F.json_array_length(F.concat(F.lit("["), strict, F.lit("]")))
    sound = values.eqNullSafe(1) & line.rlike(r"^\s*(\[\s*)?\{")
    added = {MALFORMED: ~sound, "start": F.substring(line, 1, 40)}
    return lines.where(~line.rlike(r"^\s*(\[\s*\]\s*)?$")).withColumns(added)


def _has(name: str) -> Column:
    """Whether any record of a file has this field. Null if none could tell."""
    keys = F.transform(F.json_object_keys("line"), lambda key: F.lower(F.trim(key)))
    starts = [name.lower()[: dot.start()] for dot in re.finditer(r"\.|$", name)]
    has = F.arrays_overlap(keys, F.array(*map(F.lit, starts)))
    return F.bool_or(F.when(~F.col(MALFORMED) & ~F.col("undecoded"), has))


def _schema(spark: SparkSession, settings: Settings, lines: DataFrame) -> StructType:
    sound: Any = lines.where(~F.col(MALFORMED)).select(F.col("line").alias("value"))
    if tuple(map(int, spark.version.split(".")[:2])) < (4, 2):  # its reader takes no DataFrame
        sound = sound.rdd.map(itemgetter(0))
    # Spark would take Text and text for one column, and then read only one spelling of it.
    before = spark.conf.get(_CASE) or "false"
    spark.conf.set(_CASE, True)
    try:
        schema = spark.read.options(**_OPTIONS).json(sound).schema
    finally:
        spark.conf.set(_CASE, before)
    schema = without_twins(schema, settings, "the input")
    key = find(schema, settings.id_column or "id")
    if key and len(key.path) == 1 and isinstance(key.type, DoubleType):
        schema[key.name].dataType = StringType()  # one NaN must not round every 64-bit id
    return schema if schema.names else StructType().add(settings.text_column, StringType())
