"""A table of Spark's catalog."""

import re
from dataclasses import dataclass

from pyspark.errors import AnalysisException
from pyspark.sql import DataFrame, SparkSession

from clustersum.errors import UsageError, first_line
from clustersum.spark.columns import quoted

FORMATS = ("iceberg", "delta")
_PART = r"`((?:[^`]|``)+)`|([\w-]+)"


@dataclass(frozen=True)
class Table:
    spark: SparkSession
    parts: tuple[str, ...]

    @classmethod
    def named(cls, spark: SparkSession, name: str) -> "Table":
        if not re.fullmatch(rf"(?:{_PART})(?:\.(?:{_PART}))*", name):
            raise UsageError(f"{name!r} is no table's name; give one such as lake.news.articles")
        return cls(spark, tuple(a.replace("``", "`") or b for a, b in re.findall(_PART, name)))

    def __str__(self) -> str:
        return ".".join(self.parts)

    @property
    def sql(self) -> str:
        return ".".join(map(quoted, self.parts))

    def with_suffix(self, suffix: str) -> "Table":
        return Table(self.spark, (*self.parts[:-1], self.parts[-1] + suffix))

    def exists(self) -> bool:
        return self.spark.catalog.tableExists(self.sql)

    def read(self) -> DataFrame:
        try:
            self.spark.catalog.refreshTable(self.sql)
            return self.spark.table(self.sql)
        except AnalysisException as error:
            problem = f"cannot read the table {self} ({first_line(error).partition('. ')[0]})"
            raise UsageError(f"{problem}; check its name and Spark's catalog settings") from None

    def detail(self, name: str) -> str | None:
        """Such as its Location. Its columns come first, and one may have that name."""
        rows = self.spark.sql(f"DESCRIBE TABLE EXTENDED {self.sql}").collect()
        return {row[0]: row[1] for row in rows}.get(name)

    def format(self) -> str:
        """One of FORMATS: its own, or else its catalog's."""
        conf = self.spark.conf
        if self.exists():
            signs = [self.detail("Provider")]
        else:
            named = len(self.parts) > 1 and conf.get(f"spark.sql.catalog.{self.parts[0]}", None)
            usual = conf.get(f"spark.sql.catalog.{self.spark.catalog.currentCatalog()}", None)
            signs = [named or usual, conf.get("spark.sql.sources.default")]
        for format in (f for sign in signs for f in FORMATS if f in (sign or "").lower()):
            return format
        raise UsageError(
            f"{self} is not in an Iceberg or Delta catalog; set one up as docs/tables.md shows, "
            "or write a folder with --output"
        )
