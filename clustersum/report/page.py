"""Renders the report. The template escapes every value, and the page may load nothing."""

import base64
import hashlib
from collections.abc import Callable, Iterator
from dataclasses import asdict
from pathlib import Path

from jinja2 import Environment
from markupsafe import Markup

from clustersum.highlight import highlight
from clustersum.report.facts import BINS, Facts, Sample

_CHARACTERS_OF_A_SAMPLE = 8000
_SEARCH = """
const box = document.querySelector("#search"), cards = [...document.querySelectorAll("article")];
box.addEventListener("input", () => {
  const wanted = box.value.toLowerCase();
  for (const card of cards) card.hidden = !card.textContent.toLowerCase().includes(wanted);
  document.querySelector("#shown").textContent = cards.filter((card) => !card.hidden).length;
});
"""


def render(facts: Facts) -> str:
    source = Path(__file__).with_name("page.html").read_text(encoding="utf-8")
    environment = Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters["thousands"] = "{:,.0f}".format
    record = facts.record
    step = 100 // BINS
    plots = {
        "Summary length, in characters": _bars(facts.summary_lengths, _doubling),
        "Document length, in sentences": _bars(facts.document_lengths, _doubling),
        "Where in the document the picks fall": _bars(
            dict.fromkeys(range(BINS), 0) | facts.positions,
            lambda n: f"{n * step}–{(n + 1) * step}%",
        ),
    }
    return environment.from_string(source).render(
        facts=facts,
        record=record,
        total=sum(record.dataset_counts.values()),
        rate=record.rows.summarized / max(record.seconds.summarize, 0.01),
        seconds=asdict(record.seconds),
        plots=plots,
        passages=_passages,
        search=Markup(_SEARCH),
        search_hash=base64.b64encode(hashlib.sha256(_SEARCH.encode()).digest()).decode(),
    )


def _doubling(power: int) -> str:
    return f"{2**power:,}–{2 ** (power + 1) - 1:,}" if power else "1"


def _bars(counts: dict[int, int], label: Callable[[int], str]) -> list[tuple[str, int, float]]:
    if not any(counts.values()):
        return []
    bins, tallest = range(min(counts), max(counts) + 1), max(counts.values())
    return [(label(n), counts.get(n, 0), 100 * counts.get(n, 0) / tallest) for n in bins]


def _passages(sample: Sample) -> Iterator[tuple[str | None, Markup]]:
    gap = _CHARACTERS_OF_A_SAMPLE // (len(sample.sentences) + 1)
    for source, text in sample.texts.items():
        own = [s for s in sample.sentences if source is None or s["source"] == source]
        spans = [
            (s["start"], s["end"], s["cluster"])
            for s in own
            if text[s["start"] : s["end"]] == s["text"]
        ]
        if spans:
            yield source, Markup(highlight(text, spans, gap))
