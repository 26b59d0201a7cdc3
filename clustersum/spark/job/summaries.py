"""Gives tonight's rows their summaries: stored ones, a killed run's, or new ones."""

from collections.abc import Callable
from functools import reduce

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from clustersum.spark.columns import empty_frame
from clustersum.spark.input.damage import DAMAGE, sound
from clustersum.spark.job.checkpoints import Checkpoints, Work
from clustersum.spark.job.comparison import DAMAGED, Comparison, shrunk
from clustersum.spark.job.tonight import BYTES
from clustersum.spark.pipeline.broadcast import BroadcastModel
from clustersum.spark.pipeline.documents import HASH


def summarized(
    found: Comparison, checkpoints: Checkpoints, broadcast: Callable[[], BroadcastModel]
) -> tuple[DataFrame, int]:
    """The incoming rows with the summary's columns, and how many of them were not reused."""
    rows, schema = found.incoming, checkpoints.schema
    waiting, documents = rows, found.tonight.documents
    summaries = [empty_frame(rows.sparkSession, schema)]
    if earlier := list(filter(None, (checkpoints.finished(), found.reusable))):
        known = reduce(DataFrame.union, (frame.select(*schema.names) for frame in earlier))
        known = known.where(~F.col("status").isin("failed", DAMAGED))
        waiting = rows.join(known.select(HASH), HASH, "left_anti")
        wanted = shrunk(rows.select(HASH), found.written)
        summaries.append(known.join(wanted, HASH, "left_semi").dropDuplicates([HASH]))
    count = 0
    if found.written:
        texts = waiting.groupBy(HASH).agg(
            F.count("*").alias("rows"), F.max(BYTES).alias(BYTES), F.max(DAMAGE).alias(DAMAGE)
        )
        is_text = F.col(DAMAGE).isNull()
        [(count, distinct, size)] = texts.agg(
            F.sum("rows"), F.count_if(is_text), F.sum(BYTES)
        ).collect()
        if distinct:
            if count < found.tonight.read:
                hashes = shrunk(sound(waiting).select(HASH), count)
                documents = documents.join(hashes, HASH, "left_semi")
            if distinct < count or count < found.tonight.read:
                # Spark merges copies where it reads them, so no task gets all those of one text.
                documents = documents.dropDuplicates([HASH])
            summaries.append(
                checkpoints.summarize(Work(documents, distinct, size or 0), broadcast())
            )
    rows = rows.join(reduce(DataFrame.unionByName, summaries), HASH, "left")
    return _with_damage(rows), count or 0


def _with_damage(rows: DataFrame) -> DataFrame:
    damaged = F.col(DAMAGE).isNotNull()
    own = {"status": F.lit(DAMAGED), "detail": F.col(DAMAGE), "sentences": F.array()}
    rows = rows.withColumns({n: F.when(damaged, v).otherwise(F.col(n)) for n, v in own.items()})
    return rows.where(F.col("status").isNotNull())  # so that a missing summary is a missing row
