"""Spark with the real Iceberg and Delta runtimes, which it fetches. Run by make check-tables."""

import os
import sys
from itertools import count

import pyspark
import pytest
from pyspark.sql import SparkSession

from tests.corpora import write_parquet

RELEASE = pyspark.__version__.rpartition(".")[0]
PACKAGES = {
    "3.5": "org.apache.iceberg:iceberg-spark-runtime-3.5_2.12:1.12.0,"
    "io.delta:delta-spark_2.12:3.3.3",
    "4.1": "org.apache.iceberg:iceberg-spark-runtime-4.1_2.13:1.12.0,"
    "io.delta:delta-spark_4.1_2.13:4.4.1",
}
collect_ignore_glob = [] if RELEASE in PACKAGES else ["*"]
_numbers = count()


@pytest.fixture(scope="session")
def spark(tmp_path_factory):
    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    settings = {
        "spark.jars.packages": PACKAGES[RELEASE],
        "spark.sql.catalog.lake": "org.apache.iceberg.spark.SparkCatalog",
        "spark.sql.catalog.lake.type": "hadoop",
        "spark.sql.catalog.lake.warehouse": str(tmp_path_factory.mktemp("lake")),
        "spark.sql.extensions": "io.delta.sql.DeltaSparkSessionExtension",
        "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
        "spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("warehouse")),
        "spark.databricks.delta.snapshotPartitions": "1",
        "spark.sql.shuffle.partitions": "2",
        "spark.driver.memory": "2g",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.log.level": "OFF",
    }
    session = SparkSession.builder.master("local[2]").config(map=settings).getOrCreate()
    yield session
    session.stop()


class Lake:
    """One output table."""

    def __init__(self, spark, command, folder, format):
        self.spark, self.command, self.folder, self.format = spark, command, folder, format
        self.name = f"{'lake.news' if format == 'iceberg' else 'default'}.t{next(_numbers)}"

    def night(self, *options, job="summarize", succeeds=True, **columns):
        source = write_parquet(self.folder / f"{next(_numbers)}.parquet", **columns)
        given = ("--input", source, "--output-table", self.name, "--preset", "fast")
        result = self.command(job, *given, *options)
        assert result.code == 0 or not succeeds, result.err
        return result

    def cells(self, *names, suffix=""):
        self.spark.catalog.refreshTable(self.name + suffix)
        rows = self.spark.table(self.name + suffix).select(*names).collect()
        return sorted(map(tuple, rows), key=str)

    def commits(self):
        """Those that change rows."""
        self.spark.catalog.refreshTable(self.name)
        if self.format == "iceberg":
            return self.spark.table(f"{self.name}.snapshots").count()
        history = self.spark.sql(f"DESCRIBE HISTORY {self.name}")
        return history.where("operation not like '%COLUMN%'").count()


@pytest.fixture(params=["iceberg", "delta"])
def lake(request, spark, command, tmp_path):
    return Lake(spark, command, tmp_path, request.param)
