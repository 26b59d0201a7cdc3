"""Gathers the input's rows into stories, each with the documents that its summary is made from."""

from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

from clustersum.spark.caching import Keep
from clustersum.spark.columns import quoted
from clustersum.spark.pipeline.broadcast import BroadcastModel
from clustersum.spark.pipeline.documents import (
    DOCUMENT,
    HASH,
    MEMBER,
    TEXT,
    grouped,
    mentions_query,
)
from clustersum.spark.stories import udfs
from clustersum.spark.stories.linking import BLOCK, in_blocks, stories_of
from clustersum.spark.stories.nodes import nodes_of

STORY_COLUMNS = ["story", "ids", "size", "headline"]
_SUMMARIZED = 10  # the most central documents of a story


def assemble(
    rows: DataFrame,
    documents: DataFrame,
    partitions: list[str],
    model: BroadcastModel,
    tasks: int,
    keep: Keep,
) -> DataFrame:
    """STORY_COLUMNS, the partitions, HASH and DOCUMENT.

    `rows` has the id first, the partitions and HASH. `documents` has HASH and DOCUMENT.
    """
    places = [F.col(quoted(name)) for name in partitions]
    scope = F.xxhash64(F.to_json(F.struct(F.lit(0), *places)))
    rows = rows.select(
        F.col(quoted(rows.columns[0])).alias("id"),
        F.struct(F.lit(0), *(place.alias(f"p{n}") for n, place in enumerate(places))).alias(
            "place"
        ),
        scope.alias("scope"),
        F.xxhash64(scope, HASH).alias("node"),
        HASH,
    )
    own = F.col(DOCUMENT)
    texts = rows.select("scope", "node", HASH).distinct()
    texts = texts.join(documents.dropDuplicates([HASH]), HASH, "left").repartition(tasks, "node")
    texts = keep(texts)
    read = texts.select(
        "scope", "node", own["texts"][0].alias("text"), own["titles"][0].alias("title")
    )
    nodes = nodes_of(read.repartition(tasks, "node"), model, tasks, keep)
    rows = rows.join(_standing(nodes, stories_of(nodes, keep)), "node", "left")
    # Unreadable texts have nothing in common, even where they are equal.
    story = F.coalesce("story", F.xxhash64("node", F.col("id").cast("string")))
    rows = keep(rows.withColumn("story", F.lower(F.lpad(F.hex(story), 16, "0"))))

    members = rows.groupBy("story", "node", "original", "centrality", "headline").agg(
        F.min(F.col("id").cast("string")).alias("source")
    )
    members = members.join(texts.drop("scope"), "node")
    stories = rows.groupBy("story").agg(
        F.sort_array(F.collect_list(F.struct("id")))["id"].alias("ids"),
        F.greatest(F.count_distinct(F.when(F.col("original"), F.col("node"))), F.lit(1))
        .cast("int")
        .alias("size"),
        F.first("place").alias("place"),
    )
    stories = stories.join(_told(members, model.settings.query), "story")
    restored = (F.col("place")[f"p{n}"].alias(name) for n, name in enumerate(partitions))
    return keep(stories.select(*STORY_COLUMNS, *restored, HASH, DOCUMENT))


def _standing(nodes: DataFrame, stories: DataFrame) -> DataFrame:
    """node, story, headline, centrality, and whether it is an original."""
    nodes = nodes.join(stories, "node")
    # A huge story is judged in parts. Its copies mostly share a signature's beginning.
    story = Window.partitionBy("story")
    place = F.row_number().over(story.orderBy("signature", "node")) - 1
    parts = nodes.withColumn("part", F.floor(place / (BLOCK // 4)))
    totals = nodes.groupBy("scope").agg(F.count("*").alias("nodes"))
    parts = parts.join(F.broadcast(totals), "scope")
    key, order = F.xxhash64("story", "part"), ["story", "part"]
    found = in_blocks(parts, key, F.col("nodes") * 2, order, udfs.standing_in, udfs.STANDING)
    return nodes.select("node", "story", "headline").join(found, "node")


def _told(members: DataFrame, query: str | None) -> DataFrame:
    """story, headline, HASH and DOCUMENT, from the most central originals."""
    own = F.col(DOCUMENT)
    title = F.trim(F.regexp_replace(F.decode(own["titles"][0], "UTF-8"), r"\s+", " "))
    story, central = (
        Window.partitionBy("story"),
        [F.desc("original"), F.desc("centrality"), F.asc("node")],
    )
    members = members.withColumns({"title": F.nullif(title, F.lit("")), TEXT: own["texts"][0]})
    members = members.withColumn("query", F.max(own["query"]).over(story))
    asked = mentions_query(F.col(TEXT), F.col("query"), query)
    whole = story.orderBy(*central).rowsBetween(
        Window.unboundedPreceding, Window.unboundedFollowing
    )
    members = members.withColumns(
        {
            "headline": F.coalesce(
                F.first("title", True).over(whole), F.first("headline").over(whole)
            ),
            "rank": F.row_number().over(story.orderBy(asked.desc(), *central)),
        }
    )
    told = members.where(
        (F.col("rank") == 1) | (F.col("original") & (F.col("rank") <= _SUMMARIZED))
    )
    member = F.struct(
        "rank", "source", F.col(HASH).alias("digest"), own["titles"][0].alias("title"), "query"
    )
    read = told.where(F.col("original").isNotNull()).withColumn(MEMBER, member)
    read = grouped(read.select("story", "headline", MEMBER, TEXT), ["story", "headline"], query)
    unread = told.where(F.col("original").isNull())
    return read.unionByName(
        unread.select("story", "headline", HASH, _as_group(own).alias(DOCUMENT))
    )


def _as_group(document: Column) -> Column:
    return document.withField("sources", F.array("source"))
