"""Runs a command, and measures its time and the memory of its processes."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice, pairwise
from pathlib import Path

import psutil
import pyarrow as pa
import pyarrow.parquet as pq

from clustersum.text.sentences import split_sentences

BIN = Path(sys.executable).parent


@dataclass
class Measured:
    seconds: float
    megabytes: dict[str, int]  # peak resident size of the largest worker, driver and JVM


def measure(*command: object) -> Measured:
    environment = os.environ | {"PYTHONPATH": str(Path.cwd()), "SPARK_LOCAL_IP": "127.0.0.1"}
    peaks = {"worker": 0, "driver": 0, "jvm": 0}
    with tempfile.TemporaryFile() as log:
        start = time.monotonic()
        process = psutil.Popen(list(map(str, command)), env=environment, stdout=log, stderr=log)
        while process.poll() is None:
            for member in _family(process):
                with suppress(psutil.Error):  # it has just ended
                    role = "worker" if "pyspark.daemon" in member.cmdline() else "driver"
                    # By its program: a child that the JVM is still spawning has a thread's name.
                    if "python" not in member.exe():
                        role = "jvm"
                    peaks[role] = max(peaks[role], member.memory_info().rss >> 20)
            with suppress(subprocess.TimeoutExpired, psutil.TimeoutExpired):
                process.wait(0.5)
        seconds = time.monotonic() - start
        if process.returncode:
            log.seek(0)
            sys.exit(f"{command} failed:\n{log.read().decode(errors='replace')[-3000:]}")
    return Measured(seconds, peaks)


def _family(process: psutil.Process) -> list[psutil.Process]:
    with suppress(psutil.Error):
        return [process, *process.children(recursive=True)]
    return []


def run_job(
    kind: str,
    source: Path,
    output: Path,
    *options: object,
    master: str = "local[2]",
    prefix: tuple[str, ...] = (),
    job: str = "summarize",
) -> Measured:
    """`kind` is a peer (stock, tuned) or a preset."""
    if "update" not in options:
        shutil.rmtree(output, ignore_errors=True)
    submit = (*prefix, BIN / "spark-submit", "--master", master)
    if kind in ("stock", "tuned"):
        return measure(*submit, "benchmarks/peers/job.py", kind, source, output)
    ours = ("--input", source, "--output", output, "--preset", kind, "--sentences", 3)
    return measure(*submit, f"jobs/{job}.py", *ours, *options)


def read_texts(corpus: str | Path, characters: int | None = None) -> list[str]:
    """Distinct texts, so that no job gains from a repeat. a+b joins two files."""
    texts = (
        text for file in str(corpus).split("+") for text in pq.read_table(file)["text"].to_pylist()
    )
    return list(dict.fromkeys(text[:characters] for text in texts if text))


def extended(texts: list[str], count: int) -> list[str]:
    """`count` documents. In each further copy every sentence has a number, so none repeats."""
    pieces = []
    for text in texts if count > len(texts) else []:
        starts = [start for start, _ in split_sentences(text)]
        pieces.append([text[start:end] for start, end in pairwise([*starts, len(text)])])
    copies = (
        "".join(f"N{copy} {piece}" for piece in own) for copy in range(count) for own in pieces
    )
    return list(islice(chain(texts, copies), count))


def write_corpus(texts: list[str], path: Path) -> Path:
    pq.write_table(pa.table({"id": range(len(texts)), "text": texts}), path, row_group_size=2000)
    return path
