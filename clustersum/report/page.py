"""Renders the report. The templates escape every value, and the page may load nothing."""

import base64
import hashlib
from collections.abc import Callable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment, FileSystemLoader
from markupsafe import Markup

from clustersum.highlight import highlight
from clustersum.report.briefing import Briefing
from clustersum.report.facts import BINS, Facts, Sample
from clustersum.spark.output.record import Record

_FOLDER = Path(__file__).parent
_LONG, _MOST_CHARACTERS = 8000, 60_000  # a sample's text is folded from one, and cut from the other
_BAD_NIGHT = 0.05  # of the rows rejected


class _Outcome(NamedTuple):
    grade: str  # good, fair or bad
    text: str


class _Plot(NamedTuple):
    title: str
    caption: str
    bars: list[tuple[str, int, float]]


class _Passage(NamedTuple):
    source: str | None
    title: str
    marked: Markup
    long: bool


def render_summaries(path: str, record: Record, facts: Facts) -> str:
    step, changes = 100 // BINS, record.changes
    positions = dict.fromkeys(range(BINS), 0) | facts.positions
    plots = [
        _Plot("Summary length", "Summaries, by their characters", _bars(facts.summary_lengths)),
        _Plot("Document length", "Documents, by their sentences", _bars(facts.document_lengths)),
        _Plot(
            "Where the picks are from",
            "Chosen sentences, by how far into the text they stand",
            _bars(positions, lambda n: f"{n * step}–{(n + 1) * step}%"),
        ),
    ]
    others = {
        "known from earlier runs": record.rows.reused,
        "superseded by a later version": changes.superseded,
        "removed": changes.removed,
    }
    rate = record.rows.summarized / max(record.seconds.summarize, 0.01)
    shown = {"facts": facts, "plots": plots, "others": others, "passages": _passages, "rate": rate}
    return _render("summaries.html", path, record, seconds=asdict(record.seconds), **shown)


def render_briefing(path: str, record: Record, briefing: Briefing) -> str:
    return _render("briefing.html", path, record, briefing=briefing)


def _render(template: str, path: str, record: Record, **values: Any) -> str:
    environment = Environment(
        loader=FileSystemLoader(_FOLDER), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["thousands"] = "{:,.0f}".format
    search = (_FOLDER / "search.js").read_text(encoding="utf-8")
    return environment.get_template(template).render(
        path=path,
        record=record,
        outcome=_outcome(record),
        total=sum(record.dataset_counts.values()),
        summarized=record.dataset_counts.get("ok", 0),
        search=Markup(search),
        search_hash=base64.b64encode(hashlib.sha256(search.encode()).digest()).decode(),
        **values,
    )


def _outcome(record: Record) -> _Outcome:
    rows = sum(record.counts.values())
    rejected = rows - record.counts.get("ok", 0)
    if record.command == "delete":
        return _Outcome("good", f"This run deleted {record.changes.removed:,} rows.")
    if not rows:
        return _Outcome("fair", "This run had no input rows.")
    if not rejected:
        return _Outcome("good", f"All of this run's {rows:,} rows have a summary.")
    text = f"{rejected:,} of this run's {rows:,} rows were rejected ({rejected / rows:.1%})."
    return _Outcome("bad" if rejected > _BAD_NIGHT * rows else "fair", text)


def _doubling(power: int) -> str:
    return f"{2**power:,}–{2 ** (power + 1) - 1:,}" if power else "1"


def _bars(
    counts: dict[int, int], label: Callable[[int], str] = _doubling
) -> list[tuple[str, int, float]]:
    if not any(counts.values()):
        return []
    bins, tallest = range(min(counts), max(counts) + 1), max(counts.values())
    return [(label(n), counts.get(n, 0), 100 * counts.get(n, 0) / tallest) for n in bins]


def _passages(sample: Sample) -> Iterator[_Passage]:
    size = sum(len(text) for _, _, text in sample.texts)
    gap = size if size <= _MOST_CHARACTERS else _MOST_CHARACTERS // (len(sample.sentences) + 1)
    for source, title, text in sample.texts:
        own = [s for s in sample.sentences if source is None or s["source"] == source]
        spans = [
            (s["start"], s["end"], s["cluster"])
            for s in own
            if text[s["start"] : s["end"]] == s["text"]
        ]
        if spans:
            yield _Passage(source, title, Markup(highlight(text, spans, gap)), len(text) > _LONG)
