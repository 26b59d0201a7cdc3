import io
import json
import subprocess
import sys

import pytest

from clustersum.config import load_settings
from tests.corpora import ROOT, TEXTS


def test_flags_beat_the_file_and_the_file_beats_the_preset(tmp_path):
    file = tmp_path / "settings.toml"
    file.write_text('\ufeffpreset = "classic-albert"\nrestarts = 3\nseed = 1\nmax-words = 50\n')
    settings = load_settings({"config": file, "seed": "2"})
    assert (settings.unit, settings.restarts, settings.seed) == ("clause", 3, 2)
    assert (settings.sentences, settings.max_words) == (None, 50)


def test_the_nightly_config_is_valid():
    assert load_settings({"config": ROOT / "conf/nightly.toml"}).mode == "update"


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--ratio", 10], ["ratio", "10", "at most 1"]),
        (["--ratio", "nan"], ["ratio"]),
        (["--algorithm", "kmean"], ["algorithm", "kmeans"]),
        (["--sentences", 0], ["sentences", "at least 1"]),
        (["--sentences", 2, "--ratio", 0.5], ["sentences and ratio"]),
        (["--sentence", 2], ["did you mean --sentences"]),
        (["--preset", "quick"], ["preset", "fast"]),
        (["--config", "wrong.toml"], ["ration", "did you mean ratio"]),
        (["--config", "absent.toml"], ["absent.toml"]),
        (["--profile", "absent.json"], ["absent.json"]),
    ],
)
def test_wrong_settings_are_refused_before_spark_starts(
    command, tmp_path, monkeypatch, options, words
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("clustersum.cli.jobs.spark_session", None)
    (tmp_path / "wrong.toml").write_text("ration = 0.2")
    assert command("summarize", "--input", "a", "--output", "b", *options).refused(*words)


def test_text_agrees_with_the_library(command, summarizer, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(TEXTS["tea"].encode())))
    assert (
        command("text", "-", "--sentences", 2).out == f"{summarizer(sentences=2)(TEXTS['tea'])}\n"
    )


def test_text_reads_files_as_windows_saves_them(command, tmp_path):
    results = []
    for encoding in ("utf-8", "utf-8-sig", "gb18030", "utf-16"):
        file = tmp_path / encoding
        file.write_text(TEXTS["metro"], encoding=encoding, newline="\r\n")
        named = () if "8" in encoding[4:5] else ("--encoding", encoding)
        results.append(json.loads(command("text", file, "--preset", "fast", "--json", *named).out))
    assert results[0]["status"] == "ok"
    assert results == [results[0]] * 4
    assert command("text", tmp_path / "gb18030").refused("--encoding")


def test_explain_lists_every_sentence(command):
    lines = command(
        "text", ROOT / "examples/harbour.txt", "--explain", "--sentences", 2
    ).out.splitlines()
    assert (len(lines), sum(line.startswith("*") for line in lines)) == (11, 2)


def test_an_empty_file_exits_3(command, tmp_path):
    (tmp_path / "empty").touch()
    assert command("text", tmp_path / "empty", "--preset", "fast").refused("empty", code=3)


def test_help_loads_nothing_heavy():
    run = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "clustersum", "summarize", "--help"],
        capture_output=True,
        text=True,
        check=True,
    )
    assert "selection:" in run.stdout
    assert not any(name in run.stderr for name in ("numpy", "pyspark", "torch"))


def test_missing_java_is_one_line(tmp_path):
    code = "import sys; from clustersum.cli import main; sys.prefix = '.'; sys.exit(main())"
    arguments = [sys.executable, "-c", code, "summarize", "--input", "a", "--output", "b"]
    run = subprocess.run(arguments, env={"PATH": ""}, cwd=tmp_path, capture_output=True, text=True)
    assert (run.returncode, run.stderr.count("\n")) == (2, 1)
    assert "install Java 17" in run.stderr
