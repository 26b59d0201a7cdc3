"""The public corpora of docs/quality.md, and which of their rows may be fitted to."""

import csv
import zlib
from bisect import bisect_right
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import pyarrow.parquet as pq

from clustersum.evaluation.corpus import Example, Row, read_examples
from clustersum.settings import Settings

# With each one's word budget.
NEWS = {
    "en_cnn": 60, "en_cnn_more": 60, "en_cnndm": 60, "en_xsum": 45, "en_multinews": 280,
    "zh_lawbench": 160, "zh_lexeval": 150,
}  # fmt: skip
OTHERS = {
    "en_papers": 140, "en_meetings": 140, "en_mail": 70, "zh_papers": 140, "zh_meetings": 200,
    "zh_calls": 75,
}  # fmt: skip
BUDGETS = NEWS | OTHERS
TITLED = ("en_bbc", "zh_thucnews")  # their titles are weak references
_MOST_ROWS = 3000


def is_held_out(text: str) -> bool:
    """A fifth of each corpus is never fitted to."""
    return zlib.crc32(text.encode()) % 5 == 0


def examples_of(folder: Path, name: str) -> list[Example]:
    rows = pq.read_table(folder / f"{name}.parquet").to_pylist()
    reference = "title" if name in TITLED else "reference"
    encoded = [Row(row["text"].encode(), None, row[reference].encode()) for row in rows]
    examples = read_examples(encoded, Settings(), [*BUDGETS, *TITLED].index(name))
    return [replace(e, weak=True) for e in examples] if name in TITLED else examples


def chosen_in(folder: Path, name: str) -> list[Example]:
    """Texts whose reference is a reader's sentences. Every other one has its title."""
    labels, graded = _labels("choices", name), defaultdict(list)
    for label in _labels("grades", name):
        graded[label["id"]].append(label)
    rows = {str(row["id"]): row for row in pq.read_table(folder / f"{name}.parquet").to_pylist()}
    examples = []
    for number, label in enumerate(labels):
        row = rows[label["id"]]
        title = row.get("title", "").encode() if number % 2 else None
        [example] = read_examples([Row(row["text"].encode(), title, b"none")], Settings())
        chosen = _rows(example, label)
        grades = tuple((_rows(example, g), float(g["grade"])) for g in graded[label["id"]])
        reference = " ".join(example.document.texts[row] for row in chosen)
        corpus = -1 - name.startswith("zh") - 2 * (name in OTHERS)
        examples.append(
            replace(example, reference=reference, chosen=chosen, graded=grades, corpus=corpus)
        )
    return examples


def _labels(kind: str, corpus: str) -> list[dict[str, str]]:
    with (Path(__file__).with_name("labels") / f"{kind}.tsv").open(encoding="utf-8") as file:
        return [row for row in csv.DictReader(file, delimiter="\t") if row["corpus"] == corpus]


def _rows(example: Example, label: dict[str, str]) -> tuple[int, ...]:
    """A label names sentences by their offsets, which outlast a change of the splitter."""
    starts = [example.document.origin(row)[0] for row in range(len(example.document.texts))]
    offsets = map(int, label["offsets"].split())
    return tuple(dict.fromkeys(max(0, bisect_right(starts, offset) - 1) for offset in offsets))


def fitted_rows(folder: Path, name: str) -> list[Example]:
    examples = [e for e in examples_of(folder, name) if not is_held_out(e.text)]
    return [*examples[:_MOST_ROWS], *chosen_in(folder, name)]
