"""Gathers the largest stories of an output, for a briefing."""

from dataclasses import dataclass

from pyspark.sql import DataFrame, Row
from pyspark.sql import functions as F

from clustersum.report.titles import titles_of
from clustersum.settings import Settings
from clustersum.spark.output.record import Record

_SOURCES = 6
_LONGEST_SUMMARY = 5000


@dataclass
class Story:
    headline: str
    summary: str
    size: int
    copies: int
    labels: list[str]  # its partition and relevance
    sources: list[tuple[str, str | None]]  # id and title, those that gave a sentence first


@dataclass
class Briefing:
    documents: int
    shared: int  # stories of several sources
    by_relevance: bool
    stories: list[Story]


def gather_briefing(
    rows: DataFrame, record: Record, source: DataFrame | None, settings: Settings, size: int
) -> Briefing:
    told, asked = rows.where("status = 'ok'"), "relevance" in rows.columns
    [(documents, shared)] = told.agg(F.sum(F.size("ids")), F.count_if(F.col("size") > 1)).collect()
    ids = F.concat(F.col("sentences.source"), F.slice("ids", 1, _SOURCES).cast("array<string>"))
    own = {
        "ids": F.slice(F.array_distinct(F.array_compact(ids)), 1, _SOURCES),
        "__copies": F.size("ids") - F.col("size"),
        "summary": F.substring("summary", 1, _LONGEST_SUMMARY),
    }
    order = [F.desc("relevance")] * asked + [F.desc("size"), F.asc("story")]
    chosen = told.withColumns(own).drop("sentences").orderBy(*order).limit(size).collect()
    titles = titles_of(source, settings, [id for row in chosen for id in row.ids])
    partitions = record.schema_names(record.settings.partition_by)

    def story(row: Row) -> Story:
        labels = [f"{name} {row[name]}" for name in partitions]
        labels += [f"relevance {row.relevance:.2f}"] if asked and row.relevance is not None else []
        sources = [(id, titles.get(id)) for id in row.ids]
        return Story(row.headline, row.summary, row["size"], row["__copies"], labels, sources)

    return Briefing(documents or 0, shared, asked, list(map(story, chosen)))
