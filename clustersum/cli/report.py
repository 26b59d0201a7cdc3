"""clustersum report."""

import sys
from typing import Any

from clustersum.cli.targets import output_name, writable
from clustersum.config import load_settings
from clustersum.errors import UsageError
from clustersum.report.briefing import gather_briefing
from clustersum.report.facts import gather_facts
from clustersum.report.page import render_briefing, render_summaries
from clustersum.settings import names_in
from clustersum.spark.caching import caching
from clustersum.spark.files import FILE
from clustersum.spark.input.listing import Listing
from clustersum.spark.input.reading import read_with_titles
from clustersum.spark.output.dataset import PLACE
from clustersum.spark.output.destination import stored_in
from clustersum.spark.session import spark_session

_MOST_SAMPLES = 1000


def run(given: dict[str, Any]) -> None:
    size = given.pop("sample", 100)
    target = writable(given.pop("html"), own_start="<!doctype html><!-- clustersum report -->")
    if not 0 <= size <= _MOST_SAMPLES:
        raise UsageError(f"sample is {size}; it must be at least 0 and at most {_MOST_SAMPLES}")
    output = output_name(settings := load_settings(given))
    with spark_session(settings) as spark, caching() as cache:
        if not (stored := stored_in(spark, settings)):
            raise UsageError(f"{output} has no run record; give the output of a clustersum job")
        record, rows = stored.record, stored.rows.drop(FILE, PLACE)
        # The input is read as the run read it; an update's older rows lie outside its `where`.
        names = [*names_in(("input", "columns")), "partition_by", "query"]
        as_run = {name: getattr(record.settings, name) for name in names if name != "where"}
        if own_input := {"input", "input_table"} & given.keys():
            as_run |= {"input": (), "input_table": None}
        settings = load_settings(as_run | given)
        try:
            source = read_with_titles(spark, settings, Listing.of(spark, settings), cache)
        except UsageError as error:
            if own_input:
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
