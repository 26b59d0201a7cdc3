import json
import os
import shutil
import time

import pytest

from clustersum.errors import OutputLockedError
from clustersum.spark.hadoop_path import HadoopPath
from clustersum.spark.output import publishing
from clustersum.spark.output.lock import STALE_SECONDS, locked


class Killed(Exception):
    pass


def files(folder):
    return sorted(str(file.relative_to(folder)) for file in folder.rglob("part-*"))


@pytest.mark.parametrize("steps", range(9))
def test_publishing_recovers_on_a_store_that_renames_file_by_file(
    spark, tmp_path, monkeypatch, steps
):
    for name in (
        "out/d=1/part-old",
        "out/part-old",
        "run/staged/d=1/part-new",
        "run/staged/part-new",
    ):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    left = iter(range(steps))

    def rename(source, target):
        for file in sorted(source.local.rglob("part-*")) or [source.local]:
            copy = target.local / file.relative_to(source.local)
            copy.parent.mkdir(parents=True, exist_ok=True)
            for step in (lambda: shutil.copy(file, copy), file.unlink):  # noqa: B023
                if next(left, None) is None:
                    raise Killed
                step()
        source.delete()

    run, output = (HadoopPath.of(spark, str(tmp_path / name)) for name in ("run", "out"))
    with monkeypatch.context() as patch:
        patch.setattr(publishing, "_exchange", lambda *_: False)
        patch.setattr(HadoopPath, "rename", rename)
        with pytest.raises(Killed) if steps < 8 else monkeypatch.context():
            publishing.publish(run, output)
    assert len({name[-3:] for name in files(tmp_path / "out")}) <= 1  # never old beside new
    publishing.complete(run, output)
    assert files(tmp_path) == ["out/d=1/part-new", "out/part-new"]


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
