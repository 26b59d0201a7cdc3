"""What one night costs on a history of 40 nights and of 400, and what many small files cost."""

import argparse
import csv
import json
import random
import shutil
import tempfile
from datetime import date, timedelta
from pathlib import Path

import psutil
import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.processes import extended, read_texts, run_job
from clustersum.cli import main as command
from clustersum.config import load_settings
from clustersum.spark.session import spark_session

_NIGHTLY = ("--mode", "update", "--partition-by", "day")


def write_nights(texts: list[str], nights: range, size: int, path: Path) -> Path:
    """Random ids, so that no file can be passed over for their range."""
    chance, rows = random.Random(nights.start), range(nights.start * size, nights.stop * size)
    columns = {
        "id": [f"{chance.getrandbits(64):016x}" for _ in rows],
        "text": texts[rows.start : rows.stop],
        "day": [str(date(2026, 1, 1) + timedelta(row // size)) for row in rows],
    }
    pq.write_table(pa.table(columns), path, row_group_size=2000)
    return path


def sizes(output: Path) -> dict[int, int]:
    return {file.stat().st_ino: file.stat().st_size for file in output.rglob("*") if file.is_file()}


def bytes_read(source: Path, output: Path) -> int:
    """By the JVM, for any purpose. The night runs on a copy first, so that classes are loaded."""
    copy = shutil.copytree(output, output.with_name("copy"))
    flags = ["--input", str(source), "--preset", "fast", "--sentences", "3", *_NIGHTLY]
    [jvm] = [child for child in psutil.Process().children() if child.name() == "java"]
    read = 0
    for _ in range(2):
        before = jvm.io_counters().read_chars
        assert command(["summarize", "--output", str(copy), *flags]) == 0
        read = jvm.io_counters().read_chars - before
        shutil.rmtree(copy)
        shutil.copytree(output, copy)
    shutil.rmtree(copy)
    return read


def time_history(texts: list[str], size: int, scratch: Path) -> None:
    texts, read = extended(texts, 401 * size), {}
    tonight = write_nights(texts, range(400, 401), size, scratch / "tonight.parquet")
    for start, end in ((0, 40), (40, 400)):
        source = write_nights(texts, range(start, end), size, scratch / "history.parquet")
        run_job("fast", source, scratch / "history", *_NIGHTLY)
        shutil.copytree(scratch / "history", scratch / str(end))
    with spark_session(load_settings({"master": "local[2]"})):
        read = {nights: bytes_read(tonight, scratch / str(nights)) for nights in (40, 400)}
    stored = {}
    for nights in (40, 400):
        before = sizes(output := scratch / str(nights))
        seconds = run_job("fast", tonight, output, *_NIGHTLY).seconds
        written = sum(size for inode, size in sizes(output).items() if inode not in before)
        stored[nights] = sum(before.values())
        print(
            f"{nights} nights, {stored[nights] / 1e6:.0f} MB: a night takes {seconds:.1f} s", end=""
        )
        print(f" and writes {written / stored[nights]:.2%}")
    print(f"It reads {(read[400] - read[40]) / (stored[400] - stored[40]):.1%} of the history")


def write_rows(rows: list[dict[str, object]], path: Path) -> None:
    if path.suffix == ".parquet":
        return pq.write_table(pa.Table.from_pylist(rows), path)
    with path.open("w", encoding="utf-8", newline="") as file:
        if path.suffix == ".csv":
            csv.writer(file).writerows([rows[0].keys(), *(row.values() for row in rows)])
        else:
            file.writelines(json.dumps(row) + "\n" for row in rows)


def time_files(texts: list[str], count: int, scratch: Path) -> None:
    rows = [{"id": id, "text": text} for id, text in enumerate(extended(texts, count))]
    for suffix in ("parquet", "jsonl", "csv"):
        (many := scratch / suffix).mkdir()
        write_rows(rows, one := scratch / f"one.{suffix}")
        for row in rows:
            write_rows([row], many / f"{row['id']}.{suffix}")
        whole, split = (run_job("fast", path, scratch / "out").seconds for path in (one, many))
        print(f"{suffix}: one file {whole:.1f} s, {count:,} files {split / whole:.2f}x", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("--checks", default="history,files")
    parser.add_argument("--night", type=int, default=250, help="documents in one")
    parser.add_argument("--files", type=int, default=4000)
    options = parser.parse_args()
    texts = read_texts(options.corpus)
    with tempfile.TemporaryDirectory() as scratch:
        if "history" in options.checks:
            time_history(texts, options.night, Path(scratch))
        if "files" in options.checks:
            time_files(texts, options.files, Path(scratch))


if __name__ == "__main__":
    main()
