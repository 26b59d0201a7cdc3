"""Summarizes in parts that outlive a killed run. A part maps text hashes to their summaries."""

import hashlib
import json
import math
from dataclasses import dataclass
from typing import Any

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.types import IntegerType, StringType, StructField, StructType

from clustersum.encoding.manifest import Manifest
from clustersum.settings import Settings
from clustersum.spark.hadoop_path import HadoopPath
from clustersum.spark.job.progress import showing_progress
from clustersum.spark.output.destination import Destination
from clustersum.spark.pipeline.broadcast import BroadcastModel
from clustersum.spark.pipeline.documents import HASH
from clustersum.spark.pipeline.stages import summarize_documents, summary_fields

_TASK_BYTES = 2_000_000
_FEW_DOCUMENTS, _LITTLE_TEXT = 16, 100_000  # done before a second worker could load the model
_LIGHT_WORK = 8  # without a transformer on the CPU, text passes about this much faster
_LARGEST_PART = 16  # in first parts, unless that would make more than _MOST_PARTS
_MOST_PARTS, _MOST_WAVES, _MOST_TASKS, _MOST_EXECUTORS = 50, 8, 1000, 500
_SLOTS = 1 << 20


@dataclass(frozen=True)
class Work:
    documents: DataFrame  # HASH and DOCUMENT, each text once
    count: int
    size: int  # in bytes of text


class Checkpoints:
    def __init__(
        self, run: Destination, settings: Settings, recipe: dict[str, Any], model: Manifest
    ) -> None:
        self._run, self._spark, self._settings = run, run.folder.spark, settings
        self._light = model.engine == "static" or model.device == "cuda"
        digest = hashlib.sha256(json.dumps(recipe).encode()).hexdigest()[:16]
        self._folder = run.checkpoints / digest
        self.schema = StructType([*summary_fields(settings), StructField(HASH, StringType())])

    def finished(self) -> DataFrame | None:
        """What earlier, unpublished runs of this recipe finished."""
        for folder in self._run.checkpoints.children():
            if folder.name != self._folder.name:
                folder.delete()
        parts = [part for part in self._folder.children() if (part / "_finished").exists()]
        return self._read(parts) if parts else None

    def summarize(self, work: Work, model: BroadcastModel) -> DataFrame:
        context, cores = self._spark.sparkContext, cores_of(self._spark)
        size = work.size / (_LIGHT_WORK if self._light else 1)
        shares = _shares(size / (self._settings.part_megabytes * 1e6 * cores))
        pieces = self._cut(work.documents, shares, self._run.folder / "waiting")
        # Other picks embed every sentence, which keeps two workers busy on very few documents.
        count = work.count if self._settings.pick == "salience" else _FEW_DOCUMENTS
        done = context.accumulator(0)
        written = []
        with showing_progress(work.count, lambda: done.value):
            for number, (piece, share) in enumerate(zip(pieces, shares, strict=True)):
                tasks = tasks_for(self._spark, size * share, count)
                part = self._folder / f"{self._run.run_id}-{number}"
                summarize_documents(piece, model, tasks, done).write.parquet(str(part))
                (part / "_finished").write()
                written.append(part)
        return self._read(written)

    def _cut(
        self, documents: DataFrame, shares: list[float], folder: HadoopPath
    ) -> list[DataFrame]:
        """One pass over the input, whatever the number of parts."""
        if len(shares) == 1:
            return [documents]
        slot = F.pmod(F.xxhash64(HASH), F.lit(_SLOTS))
        edges = F.array(*(F.lit(int(sum(shares[:n]) * _SLOTS)) for n in range(1, len(shares))))
        part = F.size(F.filter(edges, lambda edge: edge <= slot))
        # Small row groups: the writer keeps one in memory for each task.
        writer = documents.withColumn("part", part).write.option("parquet.block.size", 16 << 20)
        writer.partitionBy("part").parquet(str(folder))
        stored = self._spark.read.schema(
            StructType([*documents.schema]).add("part", IntegerType())
        ).parquet(folder.pattern)
        return [stored.where(F.col("part") == number).drop("part") for number in range(len(shares))]

    def _read(self, parts: list[HadoopPath]) -> DataFrame:
        return self._spark.read.schema(self.schema).parquet(*(part.pattern for part in parts))


def cores_of(spark: SparkSession) -> int:
    """For tasks. Executors that have not come yet count too."""
    conf = spark.sparkContext.getConf()
    dynamic = (conf.get("spark.dynamicAllocation.enabled") or "").lower() == "true"
    wanted = conf.get("spark.dynamicAllocation.maxExecutors", "50") if dynamic else None
    executors = min(int(wanted or conf.get("spark.executor.instances") or 0), _MOST_EXECUTORS)
    expected = executors * int(conf.get("spark.executor.cores") or 1)
    if not str(conf.get("spark.master")).startswith(("yarn", "k8s", "spark:")):
        expected = 0
    cores = max(
        expected, int(conf.get("spark.cores.max") or 0), spark.sparkContext.defaultParallelism
    )
    return max(1, int(cores / float(conf.get("spark.task.cpus") or 1)))


def tasks_for(spark: SparkSession, size: float, documents: int) -> int:
    """Whole waves, so that no core idles while the last task runs. `size` is in bytes."""
    if documents < _FEW_DOCUMENTS and size < _LITTLE_TEXT:
        return 1
    cores = cores_of(spark)
    waves = min(max(1, math.ceil(size / _TASK_BYTES / cores)), _MOST_WAVES)
    return min(cores * waves, documents, max(cores, _MOST_TASKS))


def _shares(units: float) -> list[float]:
    """Parts double in size: a kill soon has something to resume from, and a long run has few."""
    largest = max(_LARGEST_PART, units / _MOST_PARTS)
    sizes: list[float] = []
    size, left = 1.0, units
    while left > 2 * size:
        sizes.append(size)
        size, left = min(2 * size, largest), left - size
    return [size / units for size in (*sizes, left)] if sizes else [1.0]
