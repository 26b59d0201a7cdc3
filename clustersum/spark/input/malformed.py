"""Finds the faults in CSV and JSON Lines that Spark's strictest mode still lets swallow records."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from clustersum.errors import UsageError
from clustersum.spark.input.loading import URI


def check_utf8(lines: DataFrame) -> None:
    """Spark replaces what it cannot decode, so another encoding would pass as damaged text."""
    for (file,) in lines.where(~F.is_valid_utf8("value")).select(URI).take(1):
        raise UsageError(f"{file} is not UTF-8; give --encoding, such as GB18030 or cp1252")


def check_json_lines(lines: DataFrame, encoding: str) -> None:
    """Spark reads the first value of a line and drops the rest."""
    line = F.decode(F.col("value").cast("binary"), encoding)
    line = F.ltrim(line, F.lit("\ufeff"))
    strict = F.replace(F.replace(line, F.lit("NaN"), F.lit("0")), F.lit("Infinity"), F.lit("0"))
    values = F.json_array_length(F.concat(F.lit("["), strict, F.lit("]")))
    broken = lines.where(values.isNull() | (values > 1))
    for file, start in broken.select(URI, F.substring(line, 1, 40)).take(1):
        raise UsageError(
            f"{file} has a line that is not one JSON record ({start!r}); "
            "repair it, or check --encoding"
        )


def check_csv_quotes(lines: DataFrame) -> None:
    """Spark lets a quote that never closes take in the rest of the file."""
    raw = F.col("value")
    quotes = F.octet_length(raw) - F.octet_length(F.replace(raw, F.lit('"'), F.lit("")))
    by_file = lines.groupBy(URI).agg(F.sum(quotes).alias("quotes"))
    for file, _ in by_file.where("quotes % 2 = 1").take(1):
        raise UsageError(
            f"{file} has a quote without its partner; "
            "put that cell in quotes and double the quotes inside it"
        )
