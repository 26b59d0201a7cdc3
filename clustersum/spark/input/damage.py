"""Tells a damaged record, which gets a row of its own, from a file that cannot be read as it is."""

from pyspark.sql import Column, DataFrame, Row
from pyspark.sql import functions as F

from clustersum.errors import UsageError
from clustersum.settings import Settings
from clustersum.spark.files import FILE

DAMAGE = "__damage"  # why a record is rejected; null if it is sound
MALFORMED = "__malformed"  # whether its columns are unknown
_AFTER_THE_FILE = " has a record that "


def with_damage(records: DataFrame, settings: Settings) -> DataFrame:
    """`records` has FILE, MALFORMED, `undecoded`, and `start`: the record's first characters."""
    reason = F.when(F.col(MALFORMED), "is cut or malformed").when(
        F.col("undecoded"), f"is not {settings.encoding}"
    )
    detail = F.concat(F.col(FILE), F.lit(_AFTER_THE_FILE), reason, F.lit(": "), F.col("start"))
    return records.withColumn(DAMAGE, detail)


def sound(rows: DataFrame) -> DataFrame:
    return rows.where(F.col(DAMAGE).isNull()) if DAMAGE in rows.columns else rows


def file_in(detail: Column) -> Column:
    return F.substring_index(detail, _AFTER_THE_FILE, 1)


def surveyed(records: DataFrame, settings: Settings, *more: Column) -> list[Row]:
    """A row for each file. `records` also has `ascii`, true where every encoding reads alike."""
    files = records.groupBy(FILE).agg(
        F.count("*").alias("records"),
        F.count_if("undecoded").alias("undecoded"),
        F.count_if(~F.col("undecoded") & ~F.col("ascii")).alias("decoded"),
        F.count_if(MALFORMED).alias("malformed"),
        *more,
    )
    rows = sorted(files.collect())
    for row in rows:
        habit = row.undecoded >= max(5, row.records / 100, 4 * row.decoded)
        if habit or 2 * row.undecoded > row.records:
            # Another encoding is no cure if it would garble files that are right as they are.
            others = any(other.decoded > other.undecoded for other in rows if other is not row)
            fix = "save it as the other files are" if others else "give its own with --encoding"
            raise UsageError(f"{row[FILE]} is not in the encoding {settings.encoding}; {fix}")
        if row.malformed > max(2, 0.9 * row.records):
            fix = "check --format, --delimiter and --encoding; JSON needs one record on each line"
            raise UsageError(f"nearly every record of {row[FILE]} is malformed; {fix}")
    return rows
