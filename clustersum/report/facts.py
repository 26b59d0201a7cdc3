"""Gathers what the report shows. Its size does not grow with the run."""

from dataclasses import dataclass, replace

from pyspark.sql import Column, DataFrame, Row, SparkSession, Window
from pyspark.sql import functions as F

from clustersum.errors import UsageError
from clustersum.settings import Settings
from clustersum.spark.caching import Cache, caching
from clustersum.spark.columns import quoted
from clustersum.spark.hadoop_path import HadoopPath
from clustersum.spark.input.listing import Listing
from clustersum.spark.input.reading import read_input
from clustersum.spark.job.tonight import tonight_of
from clustersum.spark.output.dataset import read_dataset
from clustersum.spark.output.record import Record
from clustersum.spark.pipeline.documents import DOCUMENT, HASH

_REJECTED_PER_STATUS = 25
_MOST_MARKS = 40
BINS = 10


@dataclass
class Sample:
    id: str
    sentences: list[Row]
    summary: str
    texts: dict[str | None, str]  # by source; empty if the input no longer has this text


@dataclass
class Facts:
    path: str
    record: Record
    summary_lengths: dict[int, int]  # characters, by power of two -> documents
    document_lengths: dict[int, int]  # sentences, by power of two -> documents
    positions: dict[int, int]  # tenth of the document -> picks
    rejected: list[Row]
    samples: list[Sample]


def latest_record(spark: SparkSession, output: str) -> Record:
    record = Record.latest(HadoopPath.of(spark, output))
    if record is None:
        raise UsageError(f"{output} has no run record; give the output of clustersum summarize")
    return record


def gather(
    spark: SparkSession, output: str, record: Record, settings: Settings, size: int
) -> Facts:
    rows = read_dataset(HadoopPath.of(spark, output), record.schema)
    name = F.substring(F.col(quoted(rows.columns[0])).cast("string"), 1, 200)
    rows = rows.select(
        F.make_valid_utf8(name).alias("id"),
        "status",
        "detail",
        "summary",
        "sentences",
        "sentence_count",
        HASH,
    )
    ok = rows.where("status = 'ok'")
    picks = ok.select("sentence_count", F.explode("sentences.index").alias("index"))
    place = F.row_number().over(Window.partitionBy("status").orderBy("id"))
    rejected = rows.where("status != 'ok'").select("id", "status", "detail", place.alias("place"))
    with caching() as cache:
        samples = _samples(spark, ok, settings, size, cache)
    return Facts(
        output,
        record,
        _histogram(ok, F.log2(F.length("summary"))),
        _histogram(ok, F.log2("sentence_count")),
        _histogram(picks, (F.col("index") + 0.5) * BINS / F.col("sentence_count")),
        rejected.where(F.col("place") <= _REJECTED_PER_STATUS).orderBy("status", "id").collect(),
        samples,
    )


def _histogram(rows: DataFrame, value: Column) -> dict[int, int]:
    return {row[0]: row[1] for row in rows.groupBy(F.floor(value)).count().collect()}


def _samples(
    spark: SparkSession, ok: DataFrame, settings: Settings, size: int, cache: Cache
) -> list[Sample]:
    shown = ok.select(
        "id", F.slice("sentences", 1, _MOST_MARKS), F.substring("summary", 1, 3000), HASH
    )
    chosen = shown.orderBy(HASH, "id").limit(size).collect()
    frame = read_input(spark, settings, Listing.of(spark, settings), cache)
    texts = {}
    if frame is not None and chosen:
        documents = tonight_of(frame, replace(settings, keep=())).documents
        wanted = documents.where(F.col(HASH).isin([row[HASH] for row in chosen])).dropDuplicates(
            [HASH]
        )
        for digest, document in wanted.select(HASH, DOCUMENT).collect():
            decoded = [bytes(text or b"").decode(errors="replace") for text in document.texts]
            texts[digest] = dict(zip(document.sources or [None], decoded, strict=True))
    return [
        Sample(str(id), sentences, summary, texts.get(digest, {}))
        for id, sentences, summary, digest in chosen
    ]
