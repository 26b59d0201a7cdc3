"""Puts stories in the place of tonight's rows. The rest of the night treats them as groups."""

from itertools import count

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from clustersum.spark.caching import Cache
from clustersum.spark.columns import quoted
from clustersum.spark.hadoop_path import HadoopPath
from clustersum.spark.input.damage import DAMAGE
from clustersum.spark.job.checkpoints import tasks_for
from clustersum.spark.job.tonight import BYTES, Columns, Tonight, bytes_of_texts
from clustersum.spark.pipeline.broadcast import BroadcastModel
from clustersum.spark.pipeline.documents import DOCUMENT, HASH
from clustersum.spark.stories.assembly import STORY_COLUMNS, assemble
from clustersum.spark.stories.frame import refuse_story_clashes


def as_stories(
    tonight: Tonight, model: BroadcastModel, folder: HadoopPath, cache: Cache
) -> Tonight:
    numbers, spark, partitions = count(), folder.spark, tonight.columns.partitions
    refuse_story_clashes(partitions, model.settings)

    def keep(frame: DataFrame) -> DataFrame:
        """In files, which outlive a lost executor."""
        place = folder / str(next(numbers))
        frame.write.option("parquet.block.size", 16 << 20).parquet(str(place))
        return spark.read.schema(frame.schema).parquet(place.pattern)

    size = tonight.rows.agg(F.sum(BYTES)).collect()[0][0] or 0
    rows = tonight.rows.select(tonight.columns.id, *map(quoted, partitions), HASH)
    tasks = tasks_for(spark, size, tonight.count)
    stories = assemble(rows, tonight.documents, partitions, model, tasks, keep)
    carried = [*STORY_COLUMNS, *partitions]
    rows = stories.select(*map(quoted, carried), HASH, bytes_of_texts().alias(BYTES))
    damaged = tonight.rows.where(F.col(DAMAGE).isNotNull()).select(HASH, DAMAGE).distinct()
    rows = cache(rows.join(damaged, HASH, "left"))
    columns, total = Columns(carried, partitions, None, False, True), rows.count()
    nameless = total if tonight.nameless == tonight.count else 0
    return Tonight(columns, stories.select(HASH, DOCUMENT), rows, total, total, nameless)
