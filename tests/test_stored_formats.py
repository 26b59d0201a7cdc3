"""What a release stored must open in every later one. Never regenerate tests/stored."""

import shutil
from collections import Counter

import duckdb
import pyarrow.parquet as pq
import pytest

from clustersum import Summarizer
from tests.corpora import ROOT, TEXTS, cells, read_rows

STORED = ROOT / "tests/stored"


@pytest.mark.parametrize("version", [1, 2])
def test_a_stored_profile(version):
    summary = Summarizer(preset="fast", profile=STORED / f"profile-{version}.json", sentences=1)(
        TEXTS["tea"]
    )
    assert summary.sentences[0].index == 0


@pytest.mark.parametrize("version", [1, 2])
def test_a_stored_output_opens_and_goes_on_updating(spark, command, night, out, tmp_path, version):
    shutil.copytree(STORED / f"output-{version}", out)
    before = read_rows(out)
    sample, page = ROOT / "examples/sample.jsonl", tmp_path / "report.html"
    assert command("report", out, "--input", sample, "--html", page).code == 0
    assert page.read_text(encoding="utf-8").count("<mark ") == 14

    night("--mode", "update", "--keep", "tag", id=["new", "tea"], text=["Hi.", "Ho."], tag=[1, 2])
    stayed = [row | {"tag": None} for row in before if row["id"] != "tea"]
    assert [row for row in read_rows(out) if row["id"] not in ("new", "tea")] == stayed
    assert Counter(cells(out, "summary_run")) == {(1,): 7, (2,): 2}
    night("--mode", "update", "--keep", "tag", id=["newer"], text=["Hey."], tag=[3])
    out = out.rename(tmp_path / "plain")
    schemas = [pq.read_schema(file) for file in out.glob("*.parquet")]
    assert schemas == [schemas[0]] * 2
    opened = spark.read.parquet(str(out)), duckdb.read_parquet(f"{out}/**/*.parquet")
    assert [frame.columns for frame in opened] == [schemas[0].names] * 2
    assert (opened[0].count(), opened[1].shape[0]) == (10, 10)


def test_version_1_killed_between_its_renames(night, out):
    run = out.with_name(f".{out.name}.clustersum") / "runs/20270102T174235-6e74199a"
    shutil.copytree(STORED / "output-1", run / "staged")
    for marker in ("ready", "retired"):
        (run / marker).touch()
    night("--mode", "update", id=["new"], text=["Hi."])
    assert len(read_rows(out)) == 9


def test_stored_stories_open(spark, command, out, tmp_path):
    shutil.copytree(STORED / "stories-2", out)
    page, sample = tmp_path / "briefing.html", ROOT / "examples/sample.jsonl"
    assert command("report", out, "--input", sample, "--html", page).code == 0
    assert "3 sources" in page.read_text(encoding="utf-8")
