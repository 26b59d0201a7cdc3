"""clustersum summarize, and jobs/summarize.py."""

import sys
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from typing import Any

from clustersum.config import load_settings, require_given
from clustersum.spark.session import spark_session


def run(given: dict[str, Any]) -> None:
    settings = load_settings(given)
    require_given(settings, "input", "output")
    if settings.profile:  # a wrong one is refused before Spark starts
        import_module("clustersum.salience.model").load_profile(settings.profile)
    with ThreadPoolExecutor(1) as pool:
        job = pool.submit(import_module, "clustersum.spark.job.night")  # while the JVM starts
        with spark_session(settings) as spark:
            record = job.result().run_job(spark, settings)
    tally = ", ".join(f"{n:,} {status}" for status, n in record.counts.items()) or "no input"
    rows, changes = record.rows, record.changes
    others = {
        "reused": rows.reused, "kept": rows.kept,
        "superseded": changes.superseded, "removed": changes.removed,
    }  # fmt: skip
    more = ", ".join(f"{count:,} {name}" for name, count in others.items() if count)
    details = "; ".join(filter(None, (tally, more)))
    print(
        f"wrote {rows.input + rows.kept:,} rows to {settings.output} ({details})", file=sys.stderr
    )
    if settings.mode == "sync" and "invalid_record" in record.counts and not changes.removed:
        print("sync removes no row while a record's id cannot be read", file=sys.stderr)
