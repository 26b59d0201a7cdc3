import os
import shutil
import sys
import venv

import psutil
import pyspark
import pytest

from clustersum.config import load_settings
from clustersum.encoding.bundle import prepare_bundle
from clustersum.encoding.source import locate
from clustersum.settings import DEFAULT_MODEL
from tests.corpora import ROOT, SAMPLE, TEXTS, article, read_rows, write_articles

CONNECT = """
import sys
from pyspark.sql import SparkSession
from clustersum import summarize
builder = SparkSession.builder.remote("local[2]").config("spark.ui.enabled", "false")
spark = builder.config("spark.connect.grpc.binding.address", "127.0.0.1").getOrCreate()
summarize(spark.read.json(sys.argv[1]), sentences=2, tasks=1).write.parquet(sys.argv[2])
"""


def test_spark_submit_offline_from_a_model_folder(start, summarizer, tmp_path):
    options = (
        "--input",
        ROOT / "examples/sample.jsonl",
        "--output",
        tmp_path / "out",
        "--sentences",
        2,
        "--title-column",
        "title",
    )
    offline = {"HF_HUB_OFFLINE": 1, "HF_HOME": tmp_path / "no hub"}
    run = start(
        "spark-submit",
        ROOT / "jobs/summarize.py",
        *options,
        "--model",
        locate(DEFAULT_MODEL),
        **offline,
    )
    assert run.finish() == 0, run.log
    expected = {
        row["id"]: summarizer(sentences=2)(row["text"], row["title"]).summary for row in SAMPLE
    }
    assert {row["id"]: row["summary"] for row in read_rows(tmp_path / "out")} == expected

    again = start("spark-submit", ROOT / "jobs/summarize.py", *options)
    assert again.finish() == 2
    assert "--mode update" in again.log
    assert "\tat " not in again.log


def test_executors_need_no_model_cache_and_one_may_be_killed(
    start, disturbed, summarizer, tmp_path
):
    bundle, cache = prepare_bundle(load_settings({"device": "cpu"})), tmp_path / "cache"
    shutil.copytree(bundle, cache / bundle.name)
    source = write_articles(tmp_path / "in.parquet", 200)
    hidden = [
        f"--conf=spark.executorEnv.{name}={os.devnull}" for name in ("HF_HOME", "CLUSTERSUM_CACHE")
    ]
    cluster = ("--master", "local-cluster[2,1,1024]", *hidden)
    run = start(
        "spark-submit",
        *cluster,
        disturbed,
        "shipped",
        "--input",
        source,
        "--output",
        tmp_path / "out",
        CLUSTERSUM_CACHE=cache,
    )
    run.reach()
    shutil.rmtree(cache)
    run.go_on()

    run.wait_for((run.folder / "embedding").exists)
    worker = psutil.Process(int((run.folder / "embedding").read_text()))
    executor = next(parent for parent in worker.parents() if parent.name() == "java")
    assert executor.pid != run.popen.pid
    executor.kill()
    (run.folder / "killed").touch()
    assert run.finish() == 0, run.log
    expected = dict(enumerate(s.summary for s in summarizer().batch(map(article, range(200)))))
    rows = read_rows(tmp_path / "out")
    assert (len(rows), {row["id"]: row["summary"] for row in rows}) == (200, expected)


@pytest.mark.skipif(pyspark.__version__ < "4", reason="its package has no Connect server")
def test_summarize_under_spark_connect(start, summarizer, tmp_path):
    activated = f"{os.path.dirname(sys.executable)}{os.pathsep}{os.environ['PATH']}"
    run = start(
        "python", "-c", CONNECT, ROOT / "examples/sample.jsonl", tmp_path / "out", PATH=activated
    )
    assert run.finish() == 0, run.log
    found = {row["id"]: row["summary"] for row in read_rows(tmp_path / "out") if row["summary"]}
    assert found == {name: summarizer(sentences=2)(text).summary for name, text in TEXTS.items()}


@pytest.mark.parametrize("name", ["absent", "bare"])
def test_executors_without_the_archive_are_a_wrong_setting(start, tmp_path, name):
    venv.create(tmp_path / "bare", symlinks=True)
    python = tmp_path / name / "bin/python"
    source = write_articles(tmp_path / "in.parquet", 2)
    job = (ROOT / "jobs/summarize.py", "--input", source, "--output", tmp_path / "out")
    run = start(
        "spark-submit", "--master", "local[1]", *job, "--preset", "fast", PYSPARK_PYTHON=python
    )
    assert run.finish() == 2, run.log
    assert "make dist" in run.log.splitlines()[-1]
