"""Shortlists and summaries as Arrow columns, and their Spark schemas."""

import json
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

import numpy as np
import pyarrow as pa

from clustersum.settings import Settings
from clustersum.steps.candidates import Candidate, Shortlisted
from clustersum.steps.embed import unpack
from clustersum.summary import Summary

# One row for each candidate. A document without any still has a row, with these as nulls.
_CANDIDATE = {
    "place": pa.int32(), "position": pa.int32(), "start": pa.int32(), "end": pa.int32(),
    "source": pa.int32(), "source_sentences": pa.int32(),
    "text": pa.string(), "speaker": pa.string(), "verbatim": pa.string(),
    "shortened": pa.int32(), "shortened_end": pa.int32(),
    "score": pa.float64(), "rank": pa.int32(), "keywords": pa.string(), "vector": pa.binary(),
    "distinct": pa.bool_(), "skipped": pa.bool_(),
    "worth": pa.float64(), "pairs": pa.binary(), "sound": pa.bool_(),
    "coverage": pa.float64(), "naming": pa.float64(),
}  # fmt: skip
_DOCUMENT = {
    "status": pa.string(), "detail": pa.string(), "sentence_count": pa.int32(),
    "count": pa.int32(), "most": pa.int32(), "clustered": pa.bool_(), "wide": pa.bool_(),
    "embed": pa.bool_(),
}  # fmt: skip
SENTENCE_ROWS = pa.schema({**_DOCUMENT, **_CANDIDATE})


def summary_schema(settings: Settings) -> pa.Schema:
    sentence = {
        "index": pa.int32(), "start": pa.int32(), "end": pa.int32(), "text": pa.string(),
        "cluster": pa.int32(), "score": pa.float64(),
    }  # fmt: skip
    if settings.group_by:
        sentence["source"] = pa.string()
    columns = {
        "status": pa.string(),
        "detail": pa.string(),
        "summary": pa.string(),
        "sentences": _list_of(pa.struct(sentence)),
        "sentence_count": pa.int32(),
    }
    if settings.keywords:
        columns["keywords"] = _list_of(_list_of(pa.string()))
    if settings.query or settings.query_column:
        columns["relevance"] = pa.float64()
    for kind in ("summary", "document"):
        if kind in settings.vectors:
            columns[f"{kind}_vector"] = _list_of(pa.float32())
    return pa.schema(columns)


def _list_of(kind: pa.DataType) -> pa.DataType:
    return pa.list_(pa.field("element", kind))


def explode(shortlists: Sequence[Shortlisted]) -> tuple[list[pa.Array], np.ndarray]:
    """The columns of SENTENCE_ROWS, and the number of the document that each row is from."""
    candidates: list[tuple[Any, ...]] = []
    vectors: list[bytes | None] = []
    for listed in shortlists:
        own: Sequence[tuple[Any, ...]] = listed.candidates or [(None,) * len(Candidate._fields)]
        candidates += own
        vectors += [None] * len(own) if listed.vectors is None else map(bytes, listed.vectors)
    cells: dict[str, Any] = dict(zip(Candidate._fields, zip(*candidates, strict=True), strict=True))
    cells["keywords"] = [None if k is None else json.dumps(k) for k in cells["keywords"]]
    cells["vector"], cells["place"] = vectors, np.arange(len(vectors))
    owners = np.arange(len(shortlists)).repeat([len(s.candidates) or 1 for s in shortlists])
    of_documents = [
        pa.array([getattr(listed, name) for listed in shortlists], kind).take(owners)
        for name, kind in _DOCUMENT.items()
    ]
    return [*of_documents, *(pa.array(cells[n], kind) for n, kind in _CANDIDATE.items())], owners


def gather(table: pa.Table, owners: list[int]) -> Iterator[tuple[int, Shortlisted]]:
    """Each shortlist and its first row, from rows sorted by place."""
    cells = {name: table[name].to_pylist() for name in SENTENCE_ROWS.names}
    cells["keywords"] = [words and json.loads(words) for words in cells["keywords"]]
    candidates = list(map(Candidate, *(cells[name] for name in Candidate._fields)))
    for _, members in groupby(range(len(owners)), owners.__getitem__):
        first, *others = members
        listed = Shortlisted(**{name: cells[name][first] for name in _DOCUMENT})
        if listed.status == "ok":
            own = slice(first, first + 1 + len(others))
            listed.candidates, listed.vectors = candidates[own], unpack(cells["vector"][own])
        yield first, listed


def summary_columns(
    summaries: Sequence[Summary], sources: Sequence[list[str] | None], schema: pa.Schema
) -> list[pa.Array]:
    def cells(name: str) -> list[Any]:
        if name != "sentences":
            return [getattr(summary, name) for summary in summaries]
        return [
            [
                (
                    s.index,
                    s.start,
                    s.end,
                    s.text,
                    s.cluster,
                    s.score,
                    *([ids[s.source]] if ids else []),
                )
                for s in summary.sentences
            ]
            for summary, ids in zip(summaries, sources, strict=True)
        ]

    return [pa.array(cells(field.name), field.type) for field in schema]
