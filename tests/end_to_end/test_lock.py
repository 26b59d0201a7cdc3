"""The lock of a run on another machine, by a store's clock that moves only when a run pauses."""

import json
import math
import os

import pytest

from clustersum.errors import OutputLockedError
from clustersum.spark.hadoop_path import HadoopPath
from clustersum.spark.output.lock import STALE_SECONDS, Lock, locked

MINE = "1-mine"


class Store:
    def __init__(self, spark, folder):
        self.spark, self.folder, self.now, self.last_beats = spark, folder, 0, {}

    def add(self, name, last_beat, leaves=False):
        (self.folder / name).write_text(json.dumps({"host": "elsewhere", "processes": [1]}))
        self.last_beats[name] = last_beat, leaves

    def modified(self, name):
        return self.now if name == MINE else min(self.now, self.last_beats[name][0])

    def pause(self):
        self.now += 1
        for name, (last_beat, leaves) in self.last_beats.items():
            if leaves and self.now > last_beat:
                (self.folder / name).unlink(missing_ok=True)

    def locked(self):
        return locked(HadoopPath.of(self.spark, str(self.folder)), MINE, os.getpid())

    def names(self):
        return sorted(file.name for file in self.folder.iterdir())


@pytest.fixture
def store(spark, tmp_path, monkeypatch):
    store = Store(spark, tmp_path)
    monkeypatch.setattr(HadoopPath, "modified", lambda path: store.modified(path.name))
    monkeypatch.setattr(Lock, "_pause", lambda _: store.pause())
    return store


@pytest.mark.parametrize("age", [2, STALE_SECONDS + 1])
def test_a_restarted_driver_outwaits_its_predecessor(store, age, capsys):
    store.add("0-killed", last_beat=-age)
    with store.locked():
        assert (store.names(), store.now) == ([MINE], STALE_SECONDS + 1 - age)
    assert capsys.readouterr().err.count("whether run 0-killed lives") == (store.now > 0)


@pytest.mark.parametrize("name", ["0-other", "2-other"])
def test_a_heartbeat_refuses_the_newcomer(store, name, monkeypatch):
    monkeypatch.setattr("clustersum.spark.output.lock._YIELD_SECONDS", -1)
    store.add(name, last_beat=math.inf)
    with pytest.raises(OutputLockedError, match=name), store.locked():
        pass
    assert (store.names(), store.now) == ([name], 1)


def test_of_two_that_wait_the_earlier_goes_on(store, monkeypatch):
    monkeypatch.setattr("clustersum.spark.output.lock._YIELD_SECONDS", math.inf)
    store.add("0-killed", last_beat=-50)
    store.add("2-waiting", last_beat=2, leaves=True)
    with store.locked():
        assert store.names() == [MINE]


def test_a_run_whose_lock_was_removed_must_stop(store):
    with store.locked() as lock:
        (store.folder / MINE).unlink()
        with pytest.raises(OutputLockedError, match="took over"):
            lock.confirm()
