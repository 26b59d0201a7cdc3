"""Runs the manual's `python` and `bash` blocks. A block marked `sh` needs a cluster or a corpus."""

import re
import shlex
import shutil

import pandas as pd
import pytest

from scripts.settings_page import page
from tests.corpora import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"```(python|bash)\n(.*?)```(?:\n\n```text\n(.*?)```)?", re.DOTALL)


@pytest.mark.parametrize(
    "file", [p for p in PAGES if BLOCK.search(p.read_text("utf-8"))], ids=lambda p: p.name
)
def test_examples_run(file, spark, command, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "examples", "examples")
    (tmp_path / "build").mkdir()
    pd.read_json("examples/sample.jsonl", lines=True).to_parquet("build/sample.parquet")
    names = {"spark": spark}
    for language, code, shown in BLOCK.findall(file.read_text("utf-8")):
        # The shared JVM has another working folder.
        code = re.sub(r"\bbuild/", f"{tmp_path}/build/", code)
        if language == "python":
            exec(code, names)
            printed = capsys.readouterr().out
        else:
            lines = code.replace("\\\n", "").splitlines()
            printed = "".join(run_line(command, line) for line in lines)
        assert shown in printed


def run_line(command, line):
    line = re.sub(r"spark-submit jobs/(\w+)\.py", r"clustersum \1", line)
    program, *arguments = shlex.split(line, comments=True)
    assert program.endswith("clustersum")
    result = command(*arguments)
    assert result.code == 0, result.err
    return result.out


def test_the_settings_page_is_current():
    assert (ROOT / "docs/settings.md").read_text("utf-8") == page(), "run make docs"


@pytest.mark.parametrize("file", PAGES, ids=lambda p: p.name)
def test_links_lead_somewhere(file):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", file.read_text("utf-8"))
    assert [target for target in targets if not (file.parent / target).exists()] == []
