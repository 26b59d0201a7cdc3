"""Reads a date from partition columns, so that a later day outranks an earlier one."""

from pyspark.sql import Column, SparkSession
from pyspark.sql import functions as F

from clustersum.spark.columns import quoted, try_cast
from clustersum.spark.files import FILE
from clustersum.spark.input.partitions import File, by_keys, folders_of

_DATE = r"^((?:19|20)\d\d)(?:[-/_.](\d\d?)(?:[-/_.](\d\d?))?|(\d\d)(\d\d)?)((?:[ T]\d.*)?)$"


def date_of(names: list[str]) -> Column:
    """From 2027-01-04, 2027/1/4, 20270104, 2027-01, or `year`, `month` and `day`; then `hour`.

    Null for any other partitions. A bare `day=4` is no date, as it may follow `day=31`.
    """
    texts = {name.lower(): F.col(quoted(name)).cast("string") for name in names}
    year, month, day = (texts.get(name, F.lit(None)) for name in ("year", "month", "day"))
    spelled = F.when(year.rlike(r"^(19|20)\d\d$"), F.concat_ws("-", year, month, day))
    whole = (
        F.when(text.rlike(_DATE), F.regexp_replace(text, _DATE, "$1-$2$4-$3$5$6"))
        for text in texts.values()
    )
    plain = (F.regexp_replace(text, "-$", "") for text in (spelled, *whole))
    dates = (F.try_to_timestamp(text).cast("timestamp_ntz") for text in plain)
    hours = F.coalesce(try_cast("hour", "int"), F.lit(0)) if "hour" in texts else F.lit(0)
    return F.greatest(F.lit(None).cast("timestamp_ntz"), *dates) + F.make_dt_interval(hours=hours)


def input_dates(spark: SparkSession, files: list[File]) -> list[str] | None:
    """The first and last date of these files' folders, if each has one."""
    found: list[str | None] = []
    for group in by_keys(files):
        if not group[0].keys:
            return None
        folders = folders_of(spark, group).drop(FILE)
        found += (
            row[0] for row in folders.select(date_of(folders.columns).cast("string")).collect()
        )
    dates = sorted(filter(None, found))
    return [dates[0], dates[-1]] if dates and len(dates) == len(found) else None
