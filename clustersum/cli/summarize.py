"""clustersum summarize, and jobs/summarize.py."""

import sys
from typing import Any

from clustersum.cli.jobs import run_night
from clustersum.cli.targets import output_name


def run(given: dict[str, Any]) -> None:
    record = run_night(given, "summarize")
    output = output_name(record.settings)
    tally = ", ".join(f"{n:,} {status}" for status, n in record.counts.items()) or "no input"
    rows, changes = record.rows, record.changes
    others = {
        "reused": rows.reused, "kept": rows.kept,
        "superseded": changes.superseded, "removed": changes.removed,
    }  # fmt: skip
    more = ", ".join(f"{count:,} {name}" for name, count in others.items() if count)
    details = "; ".join(filter(None, (tally, more)))
    print(f"wrote {rows.input + rows.kept:,} rows to {output} ({details})", file=sys.stderr)
