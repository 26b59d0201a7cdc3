"""clustersum report."""

from typing import Any

from clustersum.cli.targets import writable
from clustersum.config import load_settings
from clustersum.errors import UsageError
from clustersum.report.facts import gather, latest_record
from clustersum.report.page import render
from clustersum.settings import names_in
from clustersum.spark.session import spark_session

_MOST_SAMPLES = 1000


def run(given: dict[str, Any]) -> None:
    dataset, size = given.pop("dataset"), given.pop("sample", 100)
    target = writable(given.pop("html"), own_start="<!doctype html><!-- clustersum report -->")
    if not 0 <= size <= _MOST_SAMPLES:
        raise UsageError(f"sample is {size}; it must be at least 0 and at most {_MOST_SAMPLES}")
    with spark_session(load_settings(given)) as spark:
        record = latest_record(spark, dataset)
        # The input is read as the run read it; an update's older rows lie outside its `where`.
        names = [*names_in(("input", "columns")), "partition_by"]
        as_run = {name: getattr(record.settings, name) for name in names if name != "where"}
        facts = gather(spark, dataset, record, load_settings(as_run | given), size)
    target.write_text(render(facts), encoding="utf-8")
    print(f"Wrote {target}")
