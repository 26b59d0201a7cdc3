"""The three steps as functions that Spark's Python workers run."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
from pyspark import TaskContext

from clustersum.settings import Settings
from clustersum.spark import wire
from clustersum.spark.shipment import Shipment
from clustersum.steps.embed import embed
from clustersum.steps.pick import pick
from clustersum.steps.plan import Plan
from clustersum.steps.split import split
from clustersum.text.document import too_long

if TYPE_CHECKING:
    import pandas as pd

_ROWS_IN_A_CHUNK = 4096  # a chunk's documents on one route form one group of the grouped map


def split_batches(
    batches: Iterator[pa.RecordBatch], shipment: Shipment, progress: Any
) -> Iterator[pa.RecordBatch]:
    """route, texts, title, carried... -> route, chunk, owner, sentence columns, carried..."""
    resources = shipment.open()
    task = TaskContext.get()
    assert task
    chunk = task.partitionId() << 32
    for batch in batches:
        plans: list[Plan] = []
        rows = 0
        for row, (texts, title) in enumerate(zip(batch["texts"], batch["title"], strict=True)):
            if texts.is_valid:
                plans.append(split(texts.as_py(), title.as_py(), resources))
            else:
                plans.append(Plan(too_long().status, too_long().detail))
            rows += len(plans[-1].candidates)
            if rows >= _ROWS_IN_A_CHUNK or row + 1 == len(batch):
                yield _sentence_rows(batch.slice(row + 1 - len(plans), len(plans)), plans, chunk)
                plans, rows, chunk = [], 0, chunk + 1
        if progress is not None:
            progress.add(len(batch))


def _sentence_rows(documents: pa.RecordBatch, plans: list[Plan], chunk: int) -> pa.RecordBatch:
    columns, owners = wire.explode(plans)
    # Carried values ride on a document's first row only.
    first_only = pa.array(owners, mask=np.diff(owners, prepend=-1) == 0)
    keys = [
        documents["route"].take(owners),
        pa.array(np.full(len(owners), chunk)),
        pa.array(owners),
    ]
    carried = [column.take(first_only) for column in documents.columns[3:]]
    names = ["route", "chunk", "owner", *wire.SENTENCE_ROWS.names, *documents.schema.names[3:]]
    return pa.RecordBatch.from_arrays([*keys, *columns, *carried], names)


def embed_batches(batches: "Iterator[pd.Series]", shipment: Shipment) -> "Iterator[pd.Series]":
    import pandas as pd

    resources = shipment.open()
    resources.model.transformer.tokenize([])  # load it while the first sentences are being split
    for texts in batches:
        wanted = texts.notna().to_numpy()
        vectors = np.full(len(texts), None, object)
        vectors[wanted] = np.array(embed(texts[wanted].tolist(), resources), object)
        yield pd.Series(vectors)


def pick_group(table: pa.Table, settings: Settings, carried: list[str]) -> pa.Table:
    table = table.sort_by([("owner", "ascending"), ("position", "ascending")])
    firsts, plans = zip(*wire.gather(table, table["owner"].to_pylist()), strict=True)
    documents = table.select(["sources", *carried]).take(list(firsts))
    schema = wire.summary_schema(settings)
    summaries = [pick(plan, settings) for plan in plans]
    columns = wire.summary_columns(summaries, documents["sources"].to_pylist(), schema)
    return pa.table([*documents.columns[1:], *columns], [*carried, *schema.names])
