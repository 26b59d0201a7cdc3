"""The nightly job: read, compare, summarize what is new, stage, check, publish."""

import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from pyspark.sql import SparkSession
from pyspark.sql.types import StructType

from clustersum.encoding.manifest import Manifest
from clustersum.errors import TooManyRejectedError, UsageError
from clustersum.salience.model import load_profile
from clustersum.settings import Settings
from clustersum.spark.caching import caching
from clustersum.spark.columns import find
from clustersum.spark.hadoop_path import HadoopPath
from clustersum.spark.input.listing import Listing
from clustersum.spark.input.reading import read_input, read_with_titles
from clustersum.spark.job.checkpoints import Checkpoints
from clustersum.spark.job.comparison import Night, compare
from clustersum.spark.job.dates import input_dates
from clustersum.spark.job.recipe import recipe
from clustersum.spark.job.shape import schema_of
from clustersum.spark.job.stories import as_stories
from clustersum.spark.job.summaries import summarized
from clustersum.spark.job.tonight import read_tonight
from clustersum.spark.job.versions import latest_rows
from clustersum.spark.output.dataset import RUN, Dataset, run_column
from clustersum.spark.output.destination import writing
from clustersum.spark.output.record import Changes, Record, Rows, Seconds
from clustersum.spark.output.revision import Change
from clustersum.spark.pipeline.broadcast import broadcast_for_one_run, bundle_for
from clustersum.spark.session import expect_few_rows
from clustersum.spark.stories.frame import for_reading, for_summaries

_SMALL_INPUT_BYTES = 5_000_000
_FEW_FILES, _FEW_ROWS = 20, 10_000


def run_job(spark: SparkSession, settings: Settings, command: str = "summarize") -> Record:
    """The command is `summarize` or `stories`."""
    profile, listing = load_profile(settings.profile), Listing.of(spark, settings)
    seconds: dict[str, float] = {}
    with writing(spark, settings, listing.roots) as run, caching() as cache:
        with _timing(seconds, "open"):
            if (stored := run.stored) and settings.mode == "error":
                raise UsageError(
                    f"output {settings.output or settings.output_table} exists; add to it with "
                    "--mode update, or name another output (--mode overwrite would erase its rows)"
                )
            if _is_small(spark, listing, stored):
                expect_few_rows(spark)
            reader = read_with_titles if command == "stories" else read_input
            frame = reader(spark, settings, listing, cache)
            own = settings  # of the summaries
            if command == "stories":
                settings = for_reading(settings, frame.schema if frame else StructType())
                own = for_summaries(settings)
        with _timing(seconds, "model"):
            bundle = bundle_for(spark, settings)
            manifest = Manifest.read(bundle)
            made_by = recipe(own, manifest.revision, profile.digest())
            model = partial(broadcast_for_one_run, spark, own, profile, bundle)
        with _timing(seconds, "read"):
            before = stored.record.stored_schema if stored else StructType()
            read = read_tonight(spark, frame, settings, before, cache)
            input_rows = read.count
            if command == "stories":
                read = latest_rows(read, settings, cache)
                read = as_stories(read, model(), run.folder / "linking", cache)
            files, dates = [file.uri for file in listing.files], input_dates(spark, listing.files)
            night = Night(settings, made_by, files, dates, read.rows, cache)
            found = compare(stored, latest_rows(read, settings, cache), night)
            schema = schema_of(found.tonight, own, found.stored)
        with _timing(seconds, "summarize"):
            checkpoints = Checkpoints(run, own, made_by, manifest)
            rows, fresh = summarized(found, checkpoints, model)
        with _timing(seconds, "write"):
            change = Change(
                run.number, schema, found.tonight.columns.partitions, settings.column_prefix,
                found.stored or stored, found.removal,
                rows.withColumn(RUN, run_column(run.number)), found.written,
            )  # fmt: skip
            staged = run.stage(change)
        counts = staged.written + found.unchanged
        _require_few_rejected(
            counts, input_rows if command == "stories" else counts.total(), settings
        )
        total = counts.total()
        record = Record(
            run.run_id, run.number, run.started, settings, manifest, made_by, schema, command,
            input_dates=dates,
            rows=Rows(total, fresh, total - fresh, sum(staged.dataset_counts.values()) - total),
            changes=Changes(found.written, staged.copied, read.count - total, found.removed),
            counts=dict(sorted(counts.items())),
            dataset_counts=staged.dataset_counts,
            seconds=Seconds(**seconds),
        )  # fmt: skip
        staged.publish(record)
    if settings.mode == "sync" and stored and read.nameless:
        print("sync removes no row while a record's id cannot be read", file=sys.stderr)
    unused = settings.pick == "salience" and not settings.title_column
    if frame and unused and find(frame.schema, "title") and settings.text_column.lower() != "title":
        print(
            "the input has titles; --title-column title lets them guide the summaries",
            file=sys.stderr,
        )
    return record


def _is_small(spark: SparkSession, listing: Listing, stored: Dataset | None) -> bool:
    rows = sum(stored.record.dataset_counts.values()) if stored else 0
    sizes = (HadoopPath.of(spark, file.uri).size() for file in listing.files)
    if not listing.files:  # a table may be of any size
        return False
    return len(listing.files) < _FEW_FILES and rows < _FEW_ROWS and sum(sizes) < _SMALL_INPUT_BYTES


def _require_few_rejected(counts: Counter[str], rows: int, settings: Settings) -> None:
    rejected = counts.total() - counts["ok"]
    if rejected > settings.max_rejected * rows:
        tally = ", ".join(f"{count} {status}" for status, count in sorted(counts.items()))
        raise TooManyRejectedError(
            f"{rejected} of {rows} rows got no summary ({tally}), where --max-rejected "
            f"allows {settings.max_rejected:g} of them, so nothing was published; check the input"
        )


@contextmanager
def _timing(seconds: dict[str, float], name: str) -> Iterator[None]:
    start = time.monotonic()
    yield
    seconds[name] = round(time.monotonic() - start, 2)
