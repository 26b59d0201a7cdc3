"""The three steps as functions that Spark's Python workers run."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
from pyspark import TaskContext

from clustersum import segments
from clustersum.selection.budget import Budget
from clustersum.spark.pipeline import arrow_rows
from clustersum.spark.pipeline.broadcast import BroadcastModel
from clustersum.steps.candidates import Request, Shortlisted
from clustersum.steps.embed import embed
from clustersum.steps.pick import pick
from clustersum.steps.shortlist import shortlist
from clustersum.text.document import too_long

if TYPE_CHECKING:
    import pandas as pd

_ROWS_IN_A_CHUNK = 4096  # a chunk's documents on one route form one group of the grouped map


def shortlist_batches(
    batches: Iterator[pa.RecordBatch], carried: list[str], model: BroadcastModel, progress: Any
) -> Iterator[pa.RecordBatch]:
    """route, a DOCUMENT's fields, carried... -> route, chunk, owner, SENTENCE_ROWS, carried..."""
    resources, grouped = model.open(), bool(model.settings.group_by)
    task = TaskContext.get()
    assert task
    chunk = task.partitionId() << 32
    for batch in batches:
        cells = zip(*batch.select(["texts", "titles", "query"]).to_pydict().values(), strict=True)
        requests = [Request(texts, titles, query, grouped) for texts, titles, query in cells]
        found = shortlist((request for request in requests if request.texts is not None), resources)
        unread = Shortlisted(too_long().status, too_long().detail)
        listed, done = (unread if r.texts is None else next(found) for r in requests), 0
        for own in segments.batches(listed, lambda one: len(one.candidates), _ROWS_IN_A_CHUNK):
            yield _sentence_rows(batch.slice(done, len(own)), carried, own, chunk)
            done, chunk = done + len(own), chunk + 1
        if progress is not None:
            progress.add(len(batch))


def _sentence_rows(
    documents: pa.RecordBatch, carried: list[str], shortlists: list[Shortlisted], chunk: int
) -> pa.RecordBatch:
    columns, owners = arrow_rows.explode(shortlists)
    # Carried values ride on a document's first row only.
    first_only = pa.array(owners, mask=np.diff(owners, prepend=-1) == 0)
    keys = [
        documents["route"].take(owners),
        pa.array(np.full(len(owners), chunk)),
        pa.array(owners),
    ]
    values = [documents[name].take(first_only) for name in carried]
    names = ["route", "chunk", "owner", *arrow_rows.SENTENCE_ROWS.names, *carried]
    return pa.RecordBatch.from_arrays([*keys, *columns, *values], names)


def embed_batches(batches: "Iterator[pd.Series]", model: BroadcastModel) -> "Iterator[pd.Series]":
    import pandas as pd

    resources = model.open()
    resources.model.transformer.tokenize([])  # load it while the first sentences are being split
    for texts in batches:
        wanted = texts.notna().to_numpy()
        vectors = np.full(len(texts), None, object)
        vectors[wanted] = np.array(embed(texts[wanted].tolist(), resources), object)
        yield pd.Series(vectors)


def pick_group(table: pa.Table, model: BroadcastModel, carried: list[str]) -> pa.Table:
    settings = model.settings
    budget = model.open().budget if settings.token_budget else Budget(settings)
    table = table.sort_by("place")
    firsts, shortlists = zip(*arrow_rows.gather(table, table["owner"].to_pylist()), strict=True)
    documents = table.select(["sources", *carried]).take(list(firsts))
    schema = arrow_rows.summary_schema(settings)
    summaries = [pick(listed, settings, budget) for listed in shortlists]
    columns = arrow_rows.summary_columns(summaries, documents["sources"].to_pylist(), schema)
    return pa.table([*documents.select(carried).columns, *columns], [*carried, *schema.names])
