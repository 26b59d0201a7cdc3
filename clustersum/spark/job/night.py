"""The nightly job: read, summarize what is new, stage, check, publish."""

import uuid
from dataclasses import asdict
from datetime import UTC, datetime
from functools import reduce

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.types import StructField, StructType

from clustersum.encoding.manifest import Manifest
from clustersum.errors import ClustersumError, TooManyRejectedError, UsageError
from clustersum.salience.model import load_profile
from clustersum.salience.profile import Profile
from clustersum.settings import Settings
from clustersum.spark.columns import empty_frame, quoted
from clustersum.spark.input.reading import Input
from clustersum.spark.job.checkpoints import Checkpoints
from clustersum.spark.job.stored import rows_that_stay, with_same_types
from clustersum.spark.job.tonight import SIZE, Tonight
from clustersum.spark.output import publishing
from clustersum.spark.output.dataset import Output, read_dataset
from clustersum.spark.output.record import Record, recipe, versions
from clustersum.spark.pipeline.broadcast import broadcast_for_one_run, bundle_for
from clustersum.spark.pipeline.documents import HASH, has_text
from clustersum.spark.session import expect_few_rows

_SMALL_INPUT_BYTES = 5_000_000
_FEW_ROWS = 10_000


def run_job(spark: SparkSession, settings: Settings) -> Record:
    assert settings.output
    profile = load_profile(settings.profile)
    source, output = Input(spark, settings), Output(spark, settings.output)
    for root in source.roots:
        if root.overlaps(output.path):
            raise UsageError(f"output {output.path} overlaps input {root}; name another output")
    now = datetime.now(UTC)
    run_id = f"{now:%Y%m%dT%H%M%S}-{uuid.uuid4().hex[:8]}"
    record = Record(run_id, now.isoformat(timespec="seconds"), asdict(settings))
    with output.held(run_id) as lock:
        run = _Run(spark, settings, output, record)
        try:
            run.stage(source, profile)
        finally:
            spark.catalog.clearCache()
        lock.confirm()
        publishing.publish(run.folder, output.path)
        (output.work / "parts").delete()
    return record


class _Run:
    def __init__(
        self, spark: SparkSession, settings: Settings, output: Output, record: Record
    ) -> None:
        self.spark, self.settings, self.output, self.record = spark, settings, output, record
        self.folder = output.run_folder(record.run_id)
        self.staged = publishing.staged_in(self.folder)
        self.earlier = output.earlier_run(settings.mode)
        output.prepare(self.folder)

    def stage(self, source: Input, profile: Profile) -> None:
        spark, settings, record, earlier = self.spark, self.settings, self.record, self.earlier
        stored_rows = sum(earlier.dataset_counts.values()) if earlier else 0
        if sum(file.size for file in source.files) < _SMALL_INPUT_BYTES and stored_rows < _FEW_ROWS:
            expect_few_rows(spark)
        with record.timing("open"):
            frame = source.read()
            # pandas gives the columns of an empty table odd types.
            if frame is None or (not has_text(frame, settings) and frame.isEmpty()):
                roster = Tonight.empty(
                    spark, settings, earlier.columns if earlier else StructType()
                )
            else:
                roster = Tonight.of(frame, settings)
        with record.timing("model"):
            self.bundle = bundle_for(spark, settings)
            manifest = Manifest.read(self.bundle)
        record.model = {"name": settings.model, **asdict(manifest)}
        record.recipe = recipe(settings, manifest.revision, profile.digest())
        record.versions = versions(spark.version)
        parts = Checkpoints(spark, self.output.work, settings, record.recipe)

        with record.timing("read"):
            roster.survey(source)
            old = staying = None
            if (
                earlier
                and earlier.dataset_counts
                and (settings.mode == "update" or roster.partitions)
            ):
                old, roster.rows = with_same_types(self.output.read(earlier), roster.rows)
            carried = (StructField(f.name, f.dataType) for f in roster.rows.schema.fields[:-2])
            schema = StructType([*carried, *parts.schema])
            record.schema = schema.jsonValue()
            if earlier and old:
                staying = rows_that_stay(old, earlier, record, roster, settings)
        with record.timing("summarize"):
            reusable = old if settings.mode == "update" else None
            summaries = self._summarize(roster, parts, reusable, profile)
        with record.timing("write"):
            self._write(roster, summaries, staying, schema)
        self.output.pass_on(self.staged)
        record.number += earlier.number if earlier else 0
        record.write(self.staged)

    def _summarize(
        self, roster: Tonight, parts: Checkpoints, old: DataFrame | None, profile: Profile
    ) -> DataFrame | None:
        """One row for each distinct text: found in the output, in a killed run's parts, or new."""
        known = _union(parts.finished(), old and old.select(*parts.schema.names))
        documents, count, size = roster.documents, roster.count, roster.size
        if known:
            known = known.where("status != 'failed'")
            hashes = known.select(HASH)
            waiting = roster.rows.join(hashes, HASH, "left_anti")
            count, size = waiting.agg(F.count("*"), F.sum(f"{SIZE}.bytes")).collect()[0]
            documents = documents.join(_shrunk(waiting.select(HASH), count), HASH, "left_semi")
            known = known.dropDuplicates([HASH])
        self.record.rows = {
            "input": roster.count,
            "summarized": count,
            "reused": roster.count - count,
        }
        if not count:
            return known
        model = broadcast_for_one_run(self.spark, self.settings, profile, self.bundle)
        light = self.record.model["engine"] == "static" or self.record.model["device"] == "cuda"
        return _union(
            known, parts.summarize(documents, count, size or 0, model, light, self.folder)
        )

    def _write(
        self,
        roster: Tonight,
        summaries: DataFrame | None,
        staying: DataFrame | None,
        schema: StructType,
    ) -> None:
        record = self.record
        if summaries and roster.count:
            record.counts = self._append(
                roster.rows.join(summaries, HASH), roster.partitions, schema
            )
        _require_rows(sum(record.counts.values()), roster.count)
        rejected = roster.count - record.counts.get("ok", 0)
        if rejected > self.settings.max_rejected * roster.count:
            tally = ", ".join(f"{count} {status}" for status, count in record.counts.items())
            raise TooManyRejectedError(
                f"{rejected} of {roster.count} rows got no summary ({tally}), so nothing was "
                "published; check the input, or raise --max-rejected"
            )
        record.rows["kept"] = staying.count() if staying else 0
        record.dataset_counts = record.counts
        if staying and record.rows["kept"]:
            record.dataset_counts = self._append(staying, roster.partitions, schema)
            _require_rows(sum(record.dataset_counts.values()), roster.count + record.rows["kept"])
        if not record.dataset_counts:  # one empty file, so that readers still find the columns
            empty_frame(self.spark, schema).write.parquet(str(self.staged))

    def _append(self, rows: DataFrame, partitions: list[str], schema: StructType) -> dict[str, int]:
        """Add rows to the staged dataset, and count all that it now holds by reading it."""
        rows = rows.select(*map(quoted, schema.names))
        if partitions:
            rows = rows.hint("rebalance", *(F.col(quoted(name)) for name in partitions))
        rows.write.mode("append").partitionBy(*partitions).parquet(str(self.staged))
        counts = read_dataset(self.spark, self.staged, schema).groupBy("status").count().collect()
        return dict(sorted((row[0], row[1]) for row in counts))


def _union(*frames: DataFrame | None) -> DataFrame | None:
    present = [frame for frame in frames if frame]
    return reduce(lambda a, b: a.unionByName(b), present) if present else None


def _shrunk(hashes: DataFrame, count: int) -> DataFrame:
    """A few hashes go to the texts, which spares shuffling every text."""
    return F.broadcast(hashes) if count < 200_000 else hashes


def _require_rows(written: int, expected: int) -> None:
    if written != expected:
        raise ClustersumError(
            f"{written} rows were written where {expected} were due, so nothing was published; "
            "did the input change during the run?"
        )
