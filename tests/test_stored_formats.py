"""What a release stored must open in every later one. Never regenerate tests/stored."""

import shutil

from clustersum import Summarizer
from clustersum.spark.output.dataset import Output
from clustersum.spark.output.record import Record
from tests.corpora import ROOT, TEXTS

STORED = ROOT / "tests/stored"


def test_a_version_1_profile():
    summary = Summarizer(preset="fast", profile=STORED / "profile-1.json", sentences=1)(
        TEXTS["tea"]
    )
    assert summary.sentences[0].index == 0


def test_a_version_1_output(spark, command, tmp_path):
    shutil.copytree(STORED / "output-1", tmp_path / "out")
    output = Output(spark, str(tmp_path / "out"))
    record = Record.latest(output.path)
    assert record.counts == {"empty": 1, "ok": 7}
    assert output.read(record).where("status = 'ok'").count() == 7
    sample, page = ROOT / "examples/sample.jsonl", tmp_path / "report.html"
    assert command("report", tmp_path / "out", "--input", sample, "--html", page).code == 0
    assert page.read_text(encoding="utf-8").count("<mark") == 14
