import os
import struct

import pytest

from clustersum.spark.output.lock import Lock
from tests.corpora import cells
from tests.nights.faults import STORES, behaving_as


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
