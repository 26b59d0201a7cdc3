import os
import re
import shutil
import subprocess

import pytest

from tests.corpora import TEXTS, write_parquet

MARKUP = "The <img src=x onerror=\"document.title='broken'\"> tag {{ 1 + 1 }} fell."
MARKUP += " Then came </script>."
TYPE_IN_SEARCH = """<iframe src="report.html" onload="
const page = this.contentDocument, box = page.querySelector('#search');
box.value = '春茶'; box.dispatchEvent(new Event('input'));
const shown = [...page.querySelectorAll('article')].filter((a) => a.offsetHeight);
const ids = shown.map((a) => a.firstChild.textContent);
document.title = [ids, page.images.length, page.title.slice(0, 10)].join('|');
"></iframe>"""


@pytest.fixture
def page(job, command, tmp_path):
    texts = TEXTS | {"<b>id</b>": MARKUP, "blank": ""}
    source = write_parquet(tmp_path / "in.parquet", key=list(texts), body=list(texts.values()))
    job(source, tmp_path / "out", "--id-column", "key", "--text-column", "body", "--sentences", 2)
    result = command(
        "report", tmp_path / "out", "--input", source, "--html", tmp_path / "report.html"
    )
    assert result.code == 0, result.err
    return tmp_path / "report.html"


def test_the_page_is_self_contained_and_escaped(page):
    html = page.read_text(encoding="utf-8")
    assert (html.count("<article>"), html.count("<mark")) == (8, 16)
    assert "the text has no words" in html
    assert "{{ 1 + 1 }}" in html
    assert not re.search(r"<img|<b>id|https?://|<link", html)


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on PATH")
def test_search_works_in_a_browser_and_markup_does_not(page, tmp_path):
    (tmp_path / "driver.html").write_text(
        f'<meta charset="utf-8">{TYPE_IN_SEARCH}', encoding="utf-8"
    )
    flags = """headless disable-gpu disable-quic no-first-run disable-background-networking
        disable-component-update disable-sync allow-file-access-from-files dump-dom"""
    arguments = [f"--{flag}" for flag in flags.split()] + ["--no-sandbox"] * (os.geteuid() == 0)
    arguments += [f"--user-data-dir={tmp_path / 'profile'}", (tmp_path / "driver.html").as_uri()]
    dom = subprocess.run(
        ["chromium", *arguments], capture_output=True, text=True, timeout=90
    ).stdout
    assert "<title>tea|0|clustersum</title>" in dom


def test_a_folder_without_a_record_is_refused(spark, command, tmp_path):
    assert command("report", tmp_path, "--html", tmp_path / "r.html").refused("no run record")
