import ipaddress

import psutil
import pytest

from tests.corpora import last_record, read_rows, write_articles

OPTIONS = ("--mode", "overwrite", "--preset", "fast", "--part-megabytes", 0.001)


@pytest.fixture
def setting(job, tmp_path):
    """Tonight's input, an output, its earlier rows, and the rows of an undisturbed run."""
    source, out = write_articles(tmp_path / "in.parquet", 60), tmp_path / "out"
    job(source, tmp_path / "expected")
    job(write_articles(tmp_path / "earlier.parquet", 2, length=5), out)
    return source, out, read_rows(out), read_rows(tmp_path / "expected")


@pytest.mark.parametrize("point", ["first part", "staged", "between renames", "swapped"])
def test_a_killed_driver_loses_nothing(start, disturbed, job, setting, point):
    source, out, earlier, expected = setting
    first = start(
        "python",
        disturbed,
        point,
        "--input",
        source,
        "--output",
        out,
        *OPTIONS,
        SPARK_LOCAL_IP=None,
    )
    first.reach()
    assert job(source, out, *OPTIONS, succeeds=False).refused("is writing this output", code=4)
    listening = [
        c.laddr.ip
        for p in first.family()
        for c in p.net_connections()
        if c.status == psutil.CONN_LISTEN
    ]
    assert listening
    assert all(ipaddress.ip_address(ip.removeprefix("::ffff:")).is_loopback for ip in listening)
    first.kill()

    if point == "between renames":
        assert not out.exists()
        assert read_rows(next(out.parent.glob(".out.clustersum/runs/*/dataset"))) == earlier
    else:
        assert read_rows(out) == (expected if point == "swapped" else earlier)
    job(source, out, *OPTIONS)
    assert read_rows(out) == expected
    assert last_record(out)["rows"]["reused"] in (range(1, 60) if point == "first part" else [60])
    assert not list(out.parent.glob(".*.clustersum"))


def test_a_failing_write_publishes_nothing(start, disturbed, job, setting):
    source, out, earlier, expected = setting
    run = start("python", disturbed, "first part", "--input", source, "--output", out, *OPTIONS)
    run.reach()
    [folder] = out.parent.glob(".out.clustersum/runs/*")
    (folder / "staged").write_text("a file where the dataset must go")
    run.go_on()
    assert run.finish() == 1
    assert [line[:11] for line in run.log.splitlines() if not line.startswith("summarized")] == [
        "clustersum:"
    ]
    assert read_rows(out) == earlier
    job(source, out, *OPTIONS)
    assert read_rows(out) == expected
