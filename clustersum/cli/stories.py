"""clustersum stories, and jobs/stories.py."""

import sys
from dataclasses import replace
from typing import Any

from clustersum.cli.jobs import run_night
from clustersum.cli.targets import output_name
from clustersum.errors import UsageError
from clustersum.settings import Settings


def run(given: dict[str, Any]) -> None:
    record = run_night(given, "stories", _for_stories)
    output = output_name(record.settings)
    tally = ", ".join(f"{n:,} {status}" for status, n in record.counts.items()) or "no input"
    print(f"wrote {record.rows.input:,} stories to {output} ({tally})", file=sys.stderr)


def _for_stories(settings: Settings) -> Settings:
    if settings.mode not in ("error", "overwrite"):
        raise UsageError(
            f"stories are found anew in each run, so there is no mode {settings.mode}; "
            "give --mode error and a new output, or keep each day apart with --partition-by"
        )
    return replace(settings, keep=())  # a config file may also serve `summarize`
