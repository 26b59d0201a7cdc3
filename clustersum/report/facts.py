"""Gathers what the report on summaries shows. Its size does not grow with the run."""

from dataclasses import dataclass, replace

from pyspark.sql import Column, DataFrame, Row, Window
from pyspark.sql import functions as F

from clustersum.report.titles import readable, titles_of
from clustersum.settings import Settings
from clustersum.spark.columns import quoted
from clustersum.spark.job.tonight import tonight_of
from clustersum.spark.output.dataset import RUN
from clustersum.spark.pipeline.documents import HASH

_REJECTED_PER_STATUS = 25
_MOST_MARKS = 40
BINS = 10


@dataclass
class Sample:
    id: str
    title: str | None
    sentences: list[Row]
    summary: str
    texts: list[tuple[str | None, str, str]]  # source, title and text; none if the input lost it


@dataclass
class Facts:
    summary_lengths: dict[int, int]  # characters, by power of two -> documents
    document_lengths: dict[int, int]  # sentences, by power of two -> documents
    positions: dict[int, int]  # tenth of the document -> picks
    rejected: list[dict[str, object]]
    samples: list[Sample]


def gather_facts(rows: DataFrame, source: DataFrame | None, settings: Settings, size: int) -> Facts:
    name = F.substring(F.col(quoted(rows.columns[0])).cast("string"), 1, 200).cast("binary")
    own = ("status", "detail", "summary", "sentences", "sentence_count", HASH)
    rows = rows.select(name.alias("id"), F.col(RUN).alias("run"), *own)
    ok = rows.where("status = 'ok'")
    picks = ok.select("sentence_count", F.explode("sentences.index").alias("index"))
    place = F.row_number().over(Window.partitionBy("status").orderBy(F.desc("run"), "id"))
    rejected = rows.where("status != 'ok'").select(
        "id", "status", "detail", "run", place.alias("n")
    )
    rejected = rejected.where(F.col("n") <= _REJECTED_PER_STATUS)
    latest = rejected.orderBy(F.desc("run"), "status", "id").collect()
    return Facts(
        _histogram(ok, F.log2(F.length("summary"))),
        _histogram(ok, F.log2("sentence_count")),
        _histogram(picks, (F.col("index") + 0.5) * BINS / F.col("sentence_count")),
        [row.asDict() | {"id": readable(row.id)} for row in latest],
        _samples(ok, source, settings, size),
    )


def _histogram(rows: DataFrame, value: Column) -> dict[int, int]:
    return {row[0]: row[1] for row in rows.groupBy(F.floor(value)).count().collect()}


def _samples(
    ok: DataFrame, source: DataFrame | None, settings: Settings, size: int
) -> list[Sample]:
    short = {
        "sentences": F.slice("sentences", 1, _MOST_MARKS),
        "summary": F.substring("summary", 1, 3000),
    }
    chosen = ok.withColumns(short).orderBy(F.desc("run"), HASH, "id").limit(size).collect()
    documents = {}
    if source is not None and chosen:
        wanted = tonight_of(source, replace(settings, keep=())).documents
        wanted = wanted.where(F.col(HASH).isin([row[HASH] for row in chosen]))
        documents = dict(map(tuple, wanted.dropDuplicates([HASH]).collect()))
    ids = [readable(row.id) for row in chosen]
    if settings.group_by:
        ids = [sentence.source for row in chosen for sentence in row.sentences]
    titles = titles_of(source, settings, ids)

    def sample(row: Row) -> Sample:
        id, document = readable(row.id), documents.get(row[HASH])
        pairs = zip(document.sources or [None], document.texts, strict=True) if document else ()
        texts = [(name, titles.get(name or "", ""), readable(text)) for name, text in pairs if text]
        title = None if settings.group_by else titles.get(id)
        return Sample(id, title, row.sentences, row.summary, texts)

    return list(map(sample, chosen))
