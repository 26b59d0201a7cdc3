"""Plans and summaries as Arrow columns, and their Spark schemas."""

import json
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

import numpy as np
import pyarrow as pa

from clustersum.settings import Settings
from clustersum.steps.embed import unpack
from clustersum.steps.plan import Candidate, Plan
from clustersum.summary import Summary

# One row for each candidate. A document without any still has a row, with these as nulls.
_CANDIDATE = {
    "position": pa.int32(), "source": pa.int32(), "start": pa.int32(), "end": pa.int32(),
    "text": pa.string(), "words": pa.int32(), "score": pa.float64(), "priority": pa.float64(),
    "topic": pa.int32(), "keywords": pa.string(), "vector": pa.binary(),
}  # fmt: skip
_PLAN = {
    "status": pa.string(), "detail": pa.string(), "sentence_count": pa.int32(),
    "count": pa.int32(), "most": pa.int32(), "embed": pa.bool_(),
}  # fmt: skip
SENTENCE_ROWS = pa.schema({**_PLAN, **_CANDIDATE})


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
    for kind in ("summary", "document"):
        if kind in settings.vectors:
            columns[f"{kind}_vector"] = _list_of(pa.float32())
    return pa.schema(columns)


def _list_of(kind: pa.DataType) -> pa.DataType:
    return pa.list_(pa.field("element", kind))


def explode(plans: Sequence[Plan]) -> tuple[list[pa.Array], np.ndarray]:
    """The columns of SENTENCE_ROWS, and the number of the plan that each row is from."""
    rows: list[tuple[Any, ...]] = []
    for plan in plans:
        vectors = (
            [None] * len(plan.candidates) if plan.vectors is None else map(bytes, plan.vectors)
        )
        for candidate, vector in zip(plan.candidates, vectors, strict=True):
            keywords = None if candidate.keywords is None else json.dumps(candidate.keywords)
            rows.append((*candidate[:-1], keywords, vector))
        if not plan.candidates:
            rows.append((None,) * len(_CANDIDATE))
    owners = np.arange(len(plans)).repeat([len(plan.candidates) or 1 for plan in plans])
    of_plans = [
        pa.array([getattr(p, name) for p in plans], kind).take(owners)
        for name, kind in _PLAN.items()
    ]
    of_rows = map(pa.array, zip(*rows, strict=True), _CANDIDATE.values())
    return [*of_plans, *of_rows], owners


def gather(table: pa.Table, owners: list[int]) -> Iterator[tuple[int, Plan]]:
    """Each plan and its first row, from rows sorted by owner and position."""
    plans = list(zip(*(table[name].to_pylist() for name in _PLAN), strict=True))
    rows = list(zip(*(table[name].to_pylist() for name in _CANDIDATE), strict=True))
    for _, members in groupby(range(len(owners)), owners.__getitem__):
        numbers = list(members)
        plan = Plan(**dict(zip(_PLAN, plans[numbers[0]], strict=True)))
        if plan.status == "ok":
            own = rows[numbers[0] : numbers[-1] + 1]
            plan.candidates = [Candidate._make((*r[:-2], r[-2] and json.loads(r[-2]))) for r in own]
            plan.vectors = unpack([row[-1] for row in own])
        yield numbers[0], plan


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
