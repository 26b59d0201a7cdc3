"""Average-link clustering of any number of nodes, in rounds that compare only within blocks.

A round finds each node's nearest among those that share a rare word or a cell of meaning. The
nodes that lead to one another are then clustered exactly, and the next round takes the clusters.
Every block follows from the nodes' content, so no partitioning or order changes the result.
"""

import warnings
from collections.abc import Callable

import pandas as pd
import pyarrow as pa
from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema
from pyspark.sql.types import ArrayType, LongType

from clustersum.selection import events
from clustersum.spark.caching import Keep
from clustersum.spark.pipeline.grouped_map import grouped_map
from clustersum.spark.stories import udfs

BLOCK = 2000  # nodes that are compared with each other, at most
_USUAL_BLOCK = 500
_KEY_WORDS = 8
_MOST_ROUNDS, _LEAPS = 8, 2


def stories_of(nodes: DataFrame, keep: Keep) -> DataFrame:
    """node and story, which is the least node of its cluster."""
    stories = nodes.select("node", F.col("node").alias("story"))
    nodes = nodes.select(*udfs.NODES.names)
    for _ in range(_MOST_ROUNDS):
        mixed = (F.min("chinese") < 1) & (F.max("chinese") > 0) & (F.count("vector") > 0)
        scopes = nodes.groupBy("scope").agg(F.count("*").alias("nodes"), mixed.alias("mixed"))
        nodes, few = nodes.join(F.broadcast(scopes), "scope"), F.col("nodes") <= BLOCK
        trees = nodes.where(few).withColumn("tree", F.lit(0).cast("long"))
        if many := not scopes.where(~few).isEmpty():
            trees = trees.unionByName(nodes.join(_trees(nodes.where(~few), keep), "node"))
        merged = keep(
            in_blocks(trees, F.col("tree"), F.col("nodes"), ["tree"], udfs.merge, udfs.MERGED)
        )
        moves = merged.where("node != `into`").select(F.col("node").alias("story"), "into")
        stories = stories.join(moves, "story", "left")
        stories = stories.select("node", F.coalesce("into", "story").alias("story"))
        if not many:
            break
        # A node without a near one is left behind: no mean of others can be nearer than they are.
        unfinished = scopes.where(~few).select("scope")
        nodes = merged.where("node = `into`").join(F.broadcast(unfinished), "scope").drop("into")
    return keep(stories)


def in_blocks(
    rows: DataFrame,
    key: Column,
    total: Column,
    order: list[str],
    function: Callable[[pa.Table], pa.Table],
    schema: pa.Schema,
) -> DataFrame:
    """Rows with one key meet in a block. One that is too full is cut along `order`."""
    rows = rows.withColumn("block", F.pmod(F.xxhash64(key), F.ceil(total / _USUAL_BLOCK)))
    rows = rows.repartition("scope", "block")
    place = F.row_number().over(Window.partitionBy("scope", "block").orderBy(*order, "node"))
    rows = rows.withColumn("piece", F.floor((place - 1) / BLOCK))
    return grouped_map(rows, ["scope", "block", "piece"], function, from_arrow_schema(schema))


def _trees(nodes: DataFrame, keep: Keep) -> DataFrame:
    """node and tree: where following each node's nearest leads."""
    words = F.slice("words", 1, _KEY_WORDS)
    cells = F.coalesce(
        _cells(F.when(F.col("mixed"), F.col("vector"))), F.array().cast("array<long>")
    )
    keyed = nodes.withColumn("keys", F.concat(words, cells))
    keyed = keyed.select("*", F.posexplode("keys").alias("place", "key"))
    # Where a key is common, those that also share the next keys of its kind stay together.
    following = F.slice("keys", F.col("place") + 2, 3)
    keyed = keyed.withColumn("then", following).drop("keys", "place")
    total = F.col("nodes") * (_KEY_WORDS + F.col("mixed").cast("int") * events.TABLES)
    found = in_blocks(keyed, F.col("key"), total, ["key", "then"], udfs.nearest_in, udfs.NEAREST)
    best = F.min(F.struct(-F.col("likeness"), "nearest"))["nearest"]
    links = keep(found.groupBy("node").agg(best.alias("tree")))
    # Two that are each other's nearest make a root of the lesser.
    back = links.toDF("tree", "next")
    is_root = (F.col("next") == F.col("node")) & (F.col("node") < F.col("tree"))
    parent = F.when(is_root, F.col("node")).otherwise(F.col("tree"))
    links = links.join(back, "tree", "left").select("node", parent.alias("tree"))
    for _ in range(_LEAPS):
        links = links.join(links.toDF("tree", "next"), "tree", "left")
        links = links.select("node", F.coalesce("next", "tree").alias("tree"))
    return keep(links)


def _cells(vector: Column) -> Column:
    def of_batch(packed: pd.Series) -> pd.Series:
        found, given = pd.Series(None, packed.index, object), packed.dropna()
        if len(given) and (vectors := udfs.vectors_of(given.tolist())) is not None:
            found[given.index] = pd.Series(events.cells(vectors).tolist(), given.index)
        return found.where(packed.notna(), None)

    with warnings.catch_warnings(action="ignore", category=FutureWarning):  # of pandas 3
        return F.pandas_udf(of_batch, ArrayType(LongType()))(vector)  # type: ignore[call-overload]
