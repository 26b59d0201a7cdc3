"""clustersum stories, and jobs/stories.py."""

import sys
from dataclasses import replace
from typing import Any

from clustersum.cli.jobs import run_night
from clustersum.config import load_settings
from clustersum.errors import UsageError


def run(given: dict[str, Any]) -> None:
    settings = load_settings(given)
    if settings.mode not in ("error", "overwrite"):
        raise UsageError(
            f"stories are found anew in each run, so there is no mode {settings.mode}; "
            "give --mode error and a new output, or keep each day apart with --partition-by"
        )
    # A config file that also serves `summarize` may keep columns.
    record = run_night(replace(settings, keep=()), "stories")
    tally = ", ".join(f"{n:,} {status}" for status, n in record.counts.items()) or "no input"
    print(f"wrote {record.rows.input:,} stories to {settings.output} ({tally})", file=sys.stderr)
