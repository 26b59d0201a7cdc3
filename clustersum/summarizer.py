"""The three steps in one process."""

import math
import os
from collections.abc import Iterable, Iterator, Mapping, Sized
from dataclasses import replace
from itertools import islice, repeat
from typing import Any

import numpy as np

from clustersum.config import load_settings
from clustersum.encoding.bundle import prepare_bundle
from clustersum.encoding.source import save_objects
from clustersum.errors import UsageError
from clustersum.salience.features import unit_rows
from clustersum.salience.model import load_profile
from clustersum.segments import batches
from clustersum.selection.clustering import cluster, project
from clustersum.settings import SUMMARY_GROUPS, Settings
from clustersum.steps.candidates import BATCH_SIZE, Request, Shortlisted, size_of
from clustersum.steps.embed import embed, unpack
from clustersum.steps.pick import pick
from clustersum.steps.processes import shortlist_on_all_cores
from clustersum.steps.resources import Model, Resources
from clustersum.steps.shortlist import shortlist
from clustersum.summary import Sentence, Summary

_SIZE_AT_ONCE, _EMBEDDED_AT_ONCE = 48 * BATCH_SIZE, 20_000  # by size_of, and in sentences
_ENDED = object()


class Summarizer:
    """Summarizes without Spark. Keywords are the settings of docs/settings.md.

    `model` and `tokenizer` may also be transformers objects.
    """

    def __init__(self, **settings: Any) -> None:
        self._resources = load_resources(load_settings(save_objects(settings), SUMMARY_GROUPS))

    @classmethod
    def using(cls, resources: Resources) -> "Summarizer":
        summarizer = cls.__new__(cls)
        summarizer._resources = resources
        return summarizer

    def __getstate__(self) -> Settings:
        """Another process gets the settings, and loads the model from its own cache."""
        return self.settings

    def __setstate__(self, settings: Settings) -> None:
        self._resources = load_resources(settings)

    @property
    def settings(self) -> Settings:
        return self._resources.settings

    def __call__(
        self, text: str | bytes | None, title: str | None = None, query: str | None = None
    ) -> Summary:
        return self.batch([text], [title], [query])[0]

    def batch(
        self,
        texts: Iterable[Any],
        titles: Iterable[Any] | None = None,
        queries: Iterable[Any] | None = None,
    ) -> list[Summary]:
        """One Summary for each text of a list, a generator, or a pandas, Polars or Arrow column."""
        requests = (
            Request([a], [b], c) for a, b, c in _rows(texts, titles=titles, queries=queries)
        )
        summaries = []
        for chunk in batches(requests, size_of, _SIZE_AT_ONCE):
            for request, summary in zip(chunk, self._summarize(chunk), strict=True):
                summaries.append(summary)
                if summary.status == "ok" and isinstance(
                    texts, Sized
                ):  # a stream's texts are let go
                    text: Any = request.texts[0]
                    summary.document = text.decode() if isinstance(text, bytes) else text
        return summaries

    def group(
        self, texts: Iterable[Any], query: str | None = None, titles: Iterable[Any] | None = None
    ) -> Summary:
        """One summary of several texts. A sentence's `source` is its text's place in the list."""
        rows = list(_rows(texts, titles=titles))
        request = Request([text for text, _ in rows], [title for _, title in rows], query, True)
        return self._summarize([request])[0]

    def _summarize(self, requests: list[Request]) -> list[Summary]:
        if self.settings.pick != "salience" and any(request.query for request in requests):
            raise UsageError(
                f"a query has no effect with pick {self.settings.pick}; use pick salience"
            )
        found, budget = shortlist_on_all_cores(requests, self._resources), self._resources.budget
        parts = batches(found, lambda listed: len(listed.candidates), _EMBEDDED_AT_ONCE)
        return [pick(one, self.settings, budget) for own in parts for one in self._embedded(own)]

    def sentence_vectors(self, text: str) -> np.ndarray:
        """One row for each chosen sentence."""
        vectors = self._with(vectors=("summary",))(text).sentence_vectors
        return np.zeros((0, 0), np.float32) if vectors is None else vectors

    def document_vector(self, text: str) -> np.ndarray | None:
        """The mean of all its sentences' vectors, or None if the text has no summary."""
        return self._with(vectors=("document",))(text).document_vector

    def elbow(self, text: str, k_max: int = 10) -> list[float]:
        """The inertia of 1 to `k_max` clusters of the sentences of preferred length."""
        listed = self._with(
            pick="nearest", query=None, max_words=None, max_chars=None, token_budget=None
        )._every_sentence(text, None)
        if listed.vectors is None:
            return []
        points = project(
            listed.vectors[[c.rank is not None for c in listed.candidates]], self.settings
        )
        counts = range(1, min(k_max, len(points)) + 1)
        return [cluster(points, k, self.settings).inertia for k in counts]

    def explain(self, text: str, title: str | None = None) -> tuple[Summary, list[Sentence]]:
        """The summary, and every distinct sentence under the cluster of the pick most like it."""
        listed = self._every_sentence(text, title)
        summary = pick(listed, self.settings, self._resources.budget)
        if summary.status != "ok" or listed.vectors is None:
            return summary, []
        chosen = {sentence.index: sentence for sentence in summary.sentences}
        candidates = listed.candidates[: len(listed.candidates) - listed.has_query]
        vectors = unit_rows(listed.vectors[: len(candidates)].astype(np.float32))
        likeness = vectors @ vectors[[c.position in chosen for c in candidates]].T
        sentences = []
        for c, alike in zip(candidates, likeness, strict=True):
            score = c.score if self.settings.pick == "salience" else round(float(alike.max()), 4)
            nearest = summary.sentences[alike.argmax()].cluster
            other = Sentence(c.position, c.start, c.end, c.written, nearest, score)
            sentences.append(chosen.get(c.position, other))
        return summary, sentences

    def _with(self, **changes: Any) -> "Summarizer":
        return Summarizer.using(self._resources.changed(replace(self.settings, **changes)))

    def _every_sentence(self, text: str, title: str | None) -> Shortlisted:
        found = shortlist([Request([text], [title])], self._resources, list_all=True)
        return self._embedded(list(found))[0]

    def _embedded(self, shortlists: list[Shortlisted]) -> list[Shortlisted]:
        waiting = [listed for listed in shortlists if listed.embed]
        vectors = iter(embed([c.to_embed for p in waiting for c in p.candidates], self._resources))
        for listed in waiting:
            listed.vectors = unpack(list(islice(vectors, len(listed.candidates))))
        return shortlists


def load_resources(settings: Settings) -> Resources:
    profile = load_profile(settings.profile)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    threads = int(os.environ.get("OMP_NUM_THREADS") or cores or 1)
    return Resources(settings, profile, Model(prepare_bundle(settings), settings, threads))


def _rows(texts: Iterable[Any], **others: Iterable[Any] | None) -> Iterator[tuple[Any, ...]]:
    """The columns side by side, read as they are needed."""
    columns = {name: repeat(None) if c is None else _cells(c) for name, c in others.items()}
    for text in _cells(texts):
        row = {name: next(column, _ENDED) for name, column in columns.items()}
        for name in (name for name, cell in row.items() if cell is _ENDED):
            raise UsageError(f"there are fewer {name} than texts; give one each")
        yield text, *row.values()
    for name, column in columns.items():
        if others[name] is not None and next(column, _ENDED) is not _ENDED:
            raise UsageError(f"there are more {name} than texts; give one each")


def _cells(column: Iterable[Any]) -> Iterator[Any]:
    if isinstance(column, str | bytes | Mapping) or hasattr(column, "columns"):
        raise UsageError(f"give a list or a column of texts, not a {type(column).__name__}")
    return map(_plain, column)


def _plain(value: Any) -> Any:
    """A column's cell as a Python value, with each library's missing value as None."""
    value = value.as_py() if hasattr(value, "as_py") else value
    missing = type(value).__name__ == "NAType" or (isinstance(value, float) and math.isnan(value))
    return None if missing else value
