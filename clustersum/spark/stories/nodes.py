"""Turns each distinct text into a node: TF-IDF over its own partition, and its opening's vector."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema

from clustersum.spark.caching import Keep
from clustersum.spark.pipeline.broadcast import BroadcastModel
from clustersum.spark.pipeline.stages import embedded
from clustersum.spark.stories import udfs

# Within one language, words alone tell events nearly as well, at a fraction of the cost.
_FEW_DOCUMENTS = 2000
_PRIOR_DOCUMENTS = 100  # so that a small corpus does not make its few words look common
_LEAST_SHARE = 0.002  # so that one threshold serves a corpus of any size


def nodes_of(texts: DataFrame, model: BroadcastModel, tasks: int, keep: Keep) -> DataFrame:
    """scope, node, text, title -> NODES, with headline, phrases and signature."""
    found = texts.mapInArrow(
        lambda batches: udfs.fingerprint_batches(iter(batches), model),
        from_arrow_schema(udfs.FINGERPRINTS),
    )
    found, vector = keep(found), F.lit(None).cast("binary")
    scopes = found.groupBy("scope").agg(
        F.count("*").alias("documents"), (F.min("chinese") < F.max("chinese")).alias("mixed")
    )
    found = found.join(F.broadcast(scopes), "scope")
    nodes = found.drop("words", "counts", "shares").join(_weighted(found), "node", "left")
    if model.settings.encoder != "static":
        worthwhile = F.col("mixed") | (F.col("documents") <= _FEW_DOCUMENTS)
        vector = embedded(F.when(worthwhile, F.col("opening")), model)
        nodes = nodes.repartition(tasks, "node")
    nodes = nodes.withColumn("vector", vector).drop("opening", "documents", "mixed")
    return keep(
        nodes.withColumns(
            {
                "size": F.lit(1).cast("long"),
                "words": F.coalesce("words", F.array().cast("array<long>")),
                "weights": F.coalesce("weights", F.array().cast("array<float>")),
            }
        )
    )


def _weighted(found: DataFrame) -> DataFrame:
    """node, words, weights: heaviest first, and without the words that no other text has."""
    entries = found.select(
        "scope", "node", "documents", F.inline(F.arrays_zip("words", "counts", "shares"))
    )
    others = entries.groupBy("scope", "words").agg((F.count("*") - 1).alias("others"))
    entries = entries.join(others.where("others > 0"), ["scope", "words"], "left")
    share = F.greatest("shares", F.col("others") / (F.col("documents") + _PRIOR_DOCUMENTS))
    weight = F.col("counts") * F.greatest(-F.log(share + _LEAST_SHARE), F.lit(0.01))
    entry = F.when(F.col("others") > 0, F.struct(weight.alias("weight"), "words"))
    totals = entries.groupBy("node").agg(
        F.sum((weight * weight * 1e6).cast("long")).alias("squares"),  # whole, so in any order
        F.sort_array(F.collect_list(entry), asc=False).alias("entries"),
    )
    length = F.sqrt((F.col("squares") + 1) / 1e6)
    weights = F.transform("entries", lambda entry: (entry["weight"] / length).cast("float"))
    return totals.select("node", F.col("entries.words").alias("words"), weights.alias("weights"))
