"""Texts for the tests: the bundled sample, and seeded made-up documents."""

import json
import random
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

ROOT = Path(__file__).parent.parent
SAMPLE = [json.loads(line) for line in (ROOT / "examples/sample.jsonl").read_bytes().splitlines()]
TEXTS = {row["id"]: row["text"] for row in SAMPLE if row["text"].strip()}

MORE = [json.loads(line) for line in (ROOT / "examples/more.jsonl").read_bytes().splitlines()]
RETOLD = {row["id"]: row["text"] for row in MORE}

COOKING = [
    "Knead the dough until it is smooth.",
    "Bake the bread in a hot oven.",
    "Sift the flour with a pinch of salt.",
    "Yeast makes the loaf rise overnight.",
    "Brush the pastry with melted butter.",
    "Let the cake cool before you slice it.",
]
SPACE = [
    "The rocket carried a satellite into orbit.",
    "Astronauts repaired the space station.",
    "A probe sent pictures from Jupiter.",
    "The lander touched down on the Moon.",
    "Mission control tracked the spacecraft.",
    "A telescope found a planet near a distant star.",
]

_NOUNS = "bridge harbour school market river farm clinic railway museum factory forest dam".split()
_VERBS = "inspected repaired closed opened funded surveyed expanded cleaned".split()
_PIECES = [
    "Dr. Wu", "paid", "$3.50", ".", ". ", "? ", "。", "！", "，", "\n",
    "\r\n", "\n\n", " ", "港口", "重开", "“", "”", '"', "(", ")",
    "😀", "𠀀", "e.g.", "The", "ship", "sails", "\u200b", "\x00",
    "…", "1.", "é", "Привет", "।", "\t", "U.S.", "_", "-",
]  # fmt: skip


def noise(seed, pieces=60):
    chance = random.Random(seed)
    return "".join(chance.choices(_PIECES, k=chance.randint(0, pieces)))


def sentence(chance):
    first, second = chance.sample(_NOUNS, 2)
    number = chance.randint(2, 999)
    return f"Crews {chance.choice(_VERBS)} the {first} near the {second} on day {number}."


def article(seed, length=12):
    chance = random.Random(seed)
    return " ".join(sentence(chance) for _ in range(length))


def write_parquet(path, **columns):
    path.parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.table(columns), path)
    return path


def write_articles(path, count, length=12):
    return write_parquet(path, id=range(count), text=[article(n, length) for n in range(count)])


def read_rows(path, key="id"):
    """Without the run's number, so that equal outputs have equal rows."""
    rows = pq.read_table(path).to_pylist()
    rows = [{name: value for name, value in row.items() if name != "summary_run"} for row in rows]
    return sorted(rows, key=lambda row: (str(row[key]), str(row)))


def cells(path, *columns):
    """These columns of each row."""
    rows = pq.read_table(path).to_pylist()
    return sorted((tuple(row[name] for name in columns) for row in rows), key=str)


def data_files(output):
    return {file.stat().st_ino: file for file in output.rglob("part-*")}


def last_record(output):
    return json.loads(max((output / "_runs").glob("*.json")).read_bytes())


ROWS = [
    ("1", 'She said "go, now".\nThey left.'),
    ("2", "港口今日重开。货轮陆续进港。"),
    ("3", "A path ends in \\"),
]


def write_rows(path, *ids, **columns):
    return write_parquet(path, id=list(ids), text=[f"Row {id}." for id in ids], **columns)
