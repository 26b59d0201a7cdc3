"""clustersum delete."""

import sys
from pathlib import Path
from typing import Any

from clustersum.cli.targets import output_name
from clustersum.config import load_settings
from clustersum.errors import UsageError, first_line
from clustersum.spark.output.deletion import delete_rows
from clustersum.spark.session import spark_session


def run(given: dict[str, Any]) -> None:
    file = given.pop("ids_file", None)
    if not (file or "ids" in given):
        raise UsageError("no rows are named; give --ids a,b or --ids-file FILE")
    ids = [id.strip() for listed in given.pop("ids", []) for id in listed.split(",")]
    try:
        ids += Path(file).read_text(encoding="utf-8-sig").split("\n") if file else []
    except (OSError, ValueError) as error:
        raise UsageError(f"cannot read {file} as UTF-8 text: {first_line(error)}") from None
    if not (ids := list(dict.fromkeys(filter(str.strip, ids)))):
        return print("no ids were given, so nothing was deleted", file=sys.stderr)
    dataset = output_name(settings := load_settings(given))
    with spark_session(settings) as spark:
        record, unknown = delete_rows(spark, settings, ids)
    print(
        f"deleted {record.changes.removed:,} rows from {dataset}; {record.rows.kept:,} stay",
        file=sys.stderr,
    )
    if unknown:
        print(f"no row had {len(unknown):,} of the ids, such as {unknown[0]!r}", file=sys.stderr)
