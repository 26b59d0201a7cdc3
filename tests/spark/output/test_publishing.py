import json
import os
import struct
import time

import pytest

from clustersum.errors import OutputLockedError
from clustersum.spark.hadoop_path import HadoopPath
from clustersum.spark.output.lock import STALE_SECONDS, Lock, locked
from tests.corpora import cells
from tests.nights.faults import STORES, behaving_as


def test_another_hosts_lock_holds_until_it_is_stale(spark, tmp_path):
    other = tmp_path / "0-other"
    other.write_text(json.dumps({"host": "elsewhere", "processes": [1]}))
    folder = HadoopPath.of(spark, str(tmp_path))
    with pytest.raises(OutputLockedError, match="0-other"), locked(folder, "1-mine", os.getpid()):
        pass
    os.utime(other, (0, time.time() - STALE_SECONDS - 1))
    with locked(folder, "1-mine", os.getpid()) as lock:
        assert not other.exists()
        (tmp_path / "1-mine").unlink()  # as a run that found this one stale would
        with pytest.raises(OutputLockedError, match="took over"):
            lock.confirm()


@pytest.mark.parametrize("store", STORES)
def test_a_run_that_stalls_before_it_publishes_exits_4(night, out, monkeypatch, store):
    night(id=[1], text=["First."])
    confirm, stalls = Lock.confirm, iter([True])

    def stall(lock):
        confirm(lock)
        if list(out.parent.glob(".*/runs/*/staged/_SUCCESS")) and next(stalls, False):
            lock.file.delete()  # as its expiry would
            night("--mode", "update", id=[3], text=["Took over."])

    monkeypatch.setattr(Lock, "confirm", stall)
    with behaving_as(store):
        stalled = night("--mode", "update", id=[1, 2], text=["Late.", "Late."], succeeds=False)
    assert stalled.code == 4
    assert cells(out, "summary") == [("First.",), ("Took over.",)]
    assert (out / "_SUCCESS").exists()


def acl(*entries):
    """Linux's form of the user's, a named user's, the group's, the mask's and others' rights."""
    tags = zip((1, 2, 4, 16, 32), entries, (-1, 4242, -1, -1, -1), strict=True)
    return struct.pack("<i", 2) + b"".join(struct.pack("<hhi", *tag) for tag in tags)


@pytest.mark.skipif(not hasattr(os, "setxattr"), reason="needs Linux")
@pytest.mark.parametrize("store", ["swap", "renames"])
def test_access_is_unchanged(night, out, store):
    name, options = "system.posix_acl_access", ("--mode", "update", "--partition-by", "day")
    night(*options, id=[1, 2], text=["A.", "B."], day=["a", "b"])
    os.setxattr(out, name, acl(7, 7, 5, 7, 0))
    os.setxattr(out / "day=a", name, acl(7, 5, 0, 5, 0))
    os.setxattr(next(out.glob("day=a/part-*")), name, acl(6, 4, 0, 4, 0))

    def access():
        places = (out, out / "day=a", next(out.glob("day=a/part-*")))
        return [(os.getxattr(p, name), p.stat().st_mode, p.stat().st_gid) for p in places]

    before = access()
    with behaving_as(store):
        night(*options, id=[1], text=["Changed."], day=["a"])
    assert access() == before
