"""Plays random nights with faults, and checks that no row is lost, doubled or brought back."""

import argparse
import hashlib
import io
import random
import tempfile
from collections import Counter
from contextlib import nullcontext, redirect_stderr, suppress
from pathlib import Path
from unittest.mock import patch

import pyarrow.parquet as pq

from clustersum.cli import main
from clustersum.config import load_settings
from clustersum.spark.session import spark_session
from tests.corpora import write_parquet
from tests.nights.faults import KINDS, STORES, Fault, Killed, behaving_as
from tests.nights.history import History, Row


class Game:
    def __init__(self, seed, folder):
        self.chance, self.folder, self.out = random.Random(seed), folder, folder / "out"
        self.store, self.production = STORES[seed % 3], seed % 5 == 4
        self.history = History(self.chance, partitioned=seed % 4 != 1, versioned=seed % 2 == 1)
        self.weight, self.log = 100, [f"seed {seed} on {self.store}"]

    def play(self, nights, attempts):
        """The faults that struck, by kind. A night has up to `attempts`, and is then run again."""
        struck = Counter()
        large = patch("clustersum.spark.job.night._SMALL_INPUT_BYTES", 0)
        with behaving_as(self.store), large if self.production else nullcontext():
            for _ in range(nights):
                night, before = self.history.next_night(), self._expected()
                self.history.apply(night)
                arguments = self._arguments(night)
                self.log.append(f"{night.mode} {[(r.id, r.day, r.version) for r in night.rows]}")
                code = None
                for attempt in range(attempts + 1):
                    code, fault = self._attempt(arguments, faulty=attempt < attempts)
                    struck[fault.kind] += bool(fault.struck)
                    self._check_what_readers_see(before, self._expected())
                    if code == 0:
                        break
                assert (code, self._found()) == (0, self._expected()), "\n".join(self.log)
        return struck

    def _attempt(self, arguments, faulty):
        chance = self.chance

        def take_over():
            self._expire_locks()
            assert self._run(arguments) == 0, "\n".join(self.log)

        countdown = chance.randrange(self.weight) if faulty else float("inf")
        moment = chance.choice(["before", "amid", "after"])
        fault, code = Fault(chance.choice(KINDS), countdown, moment, self.store, take_over), None
        with fault.armed(), suppress(Killed):
            code = self._run(arguments)
        self.log.append(f"  {fault.struck}: exit {code}")
        allowed = {"error": (0, 1), "kill": (None,), "stall": (0, 4)}[fault.kind]
        assert code in (allowed if fault.struck else (0,)), "\n".join(self.log)
        self.weight = self.weight if fault.struck else fault.weight
        self._expire_locks()
        return code, fault

    def _run(self, arguments):
        with redirect_stderr(io.StringIO()) as said:
            code = main(arguments)
        self.log += [f"  {line}" for line in said.getvalue().splitlines()[-1:]]
        return code

    def _expire_locks(self):
        for lock in self.folder.glob(".*/locks/*"):
            lock.unlink()

    def _arguments(self, night):
        if night.mode == "delete":
            return ["delete", str(self.out), "--ids", str(night.rows[0].id)]
        columns = dict(zip(Row._fields, zip(*night.rows, strict=True), strict=True))
        source = write_parquet(self.folder / "in.parquet", **columns)
        flags = f"--mode {night.mode} --sentences {night.sentences} --preset fast --max-removed 1"
        flags += " --partition-by day" if self.history.partitioned else " --keep day"
        flags += " --version-column version" * self.history.versioned
        flags += " --keep text" * night.keeps_text
        return ["summarize", "--input", str(source), "--output", str(self.out), *flags.split()]

    def _expected(self):
        return Counter(
            (row.id, hashlib.sha256(row.text.encode()).hexdigest(), row.day, sentences)
            for row, sentences in self.history.stored.values()
        )

    def _found(self):
        files = list(self.out.rglob("part-*"))
        assert len({pq.read_schema(file).to_string() for file in files}) <= 1, "\n".join(self.log)
        rows = pq.read_table(self.out).to_pylist() if files else []
        return Counter((r["id"], r["text_hash"], r["day"], len(r["sentences"])) for r in rows)

    def _check_what_readers_see(self, old, new):
        found = self._found()
        if (self.out / "_SUCCESS").exists() or (self.out.exists() and self.store != "objects"):
            assert found in (old, new), "\n".join(self.log)
        assert found <= old or found <= new, "\n".join(self.log)
        assert self.out.exists() or not old or self.store == "renames", "\n".join(self.log)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faults", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    total, seed = Counter(), options.seed
    with spark_session(load_settings({"master": "local[2]"})):
        while total.total() < options.faults:
            with tempfile.TemporaryDirectory() as scratch:
                total += Game(seed, Path(scratch)).play(nights=10, attempts=5)
            print(f"seed {seed}: {total.total()} faults survived, {dict(total)}", flush=True)
            seed += 1
