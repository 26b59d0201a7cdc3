"""clustersum report."""

import sys
from typing import Any

from clustersum.cli.targets import writable
from clustersum.config import load_settings
from clustersum.errors import UsageError
from clustersum.report.briefing import gather_briefing
from clustersum.report.facts import gather_facts
from clustersum.report.page import render_briefing, render_summaries
from clustersum.settings import names_in
from clustersum.spark.caching import caching
from clustersum.spark.files import FILE
from clustersum.spark.hadoop_path import HadoopPath
from clustersum.spark.input.listing import Listing
from clustersum.spark.input.reading import read_with_titles
from clustersum.spark.output.dataset import PLACE, Dataset
from clustersum.spark.output.record import Record
from clustersum.spark.session import spark_session

_MOST_SAMPLES = 1000


def run(given: dict[str, Any]) -> None:
    output, size = given.pop("dataset"), given.pop("sample", 100)
    target = writable(given.pop("html"), own_start="<!doctype html><!-- clustersum report -->")
    if not 0 <= size <= _MOST_SAMPLES:
        raise UsageError(f"sample is {size}; it must be at least 0 and at most {_MOST_SAMPLES}")
    with spark_session(load_settings(given)) as spark, caching() as cache:
        path = HadoopPath.of(spark, output)
        if not (Record.latest(path) and (stored := Dataset.open(path))):
            raise UsageError(f"{output} has no run record; give the output of a clustersum job")
        record, rows = stored.record, stored.rows.drop(FILE, PLACE)
        # The input is read as the run read it; an update's older rows lie outside its `where`.
        names = [*names_in(("input", "columns")), "partition_by", "query"]
        as_run = {name: getattr(record.settings, name) for name in names if name != "where"}
        settings = load_settings(as_run | given)
        try:
            source = read_with_titles(spark, settings, Listing.of(spark, settings), cache)
        except UsageError as error:
            if "input" in given:
                raise
            source = None
            print(f"the report goes without the input's texts: {error}", file=sys.stderr)
        if record.has_stories:
            page = render_briefing(
                output, record, gather_briefing(rows, record, source, settings, size)
            )
        else:
            page = render_summaries(output, record, gather_facts(rows, source, settings, size))
    target.write_text(page, encoding="utf-8")
    print(f"Wrote {target}")
