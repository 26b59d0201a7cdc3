import os
import re
import shutil
import subprocess

import pytest

from tests.corpora import RETOLD, TEXTS, article, write_parquet

MARKUP = "The <img src=x onerror=\"document.title='broken'\"> tag {{ 1 + 1 }} fell."
MARKUP += " Then came </script>."
TYPE_IN_SEARCH = """<iframe src="report.html" onload="
const page = this.contentDocument, box = page.querySelector('#search');
const found = ['春茶', ' COFFEE  divers ', 'needle', '1 + 1', ''].map((words) => {
  box.value = words; box.dispatchEvent(new Event('input'));
  const shown = [...page.querySelectorAll('article')].filter((a) => a.offsetHeight);
  const marks = [...page.querySelectorAll('mark.match')].filter((m) => m.checkVisibility());
  return [shown.length > 1 ? shown.length : shown[0].firstChild.textContent, marks.length];
});
document.title = [...found, page.images.length, page.title.slice(0, 10)].join('|');
"></iframe>"""


@pytest.fixture
def page(job, command, tmp_path):
    texts = TEXTS | {"<b>id</b>": MARKUP, "blank": ""}
    texts["long"] = f"{article(1, 100)} A needle. {article(2, 100)}"
    source = write_parquet(tmp_path / "in.parquet", key=list(texts), body=list(texts.values()))
    job(source, tmp_path / "out", "--id-column", "key", "--text-column", "body", "--sentences", 2)
    result = command(
        "report", tmp_path / "out", "--input", source, "--html", tmp_path / "report.html"
    )
    assert result.code == 0, result.err
    return tmp_path / "report.html"


def test_the_page_is_self_contained_and_escaped(page):
    html = page.read_text(encoding="utf-8")
    assert (html.count("<article>"), html.count("<mark ")) == (9, 18)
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
    assert "<title>tea,1|harbour,2|long,1|&lt;b&gt;id&lt;/b&gt;,3|9,0|0|clustersum</title>" in dom


def test_a_bad_night_comes_first_and_looks_bad(night, command, out, tmp_path):
    night(id=range(100), text=list(map(article, range(100))))
    texts = [TEXTS["tea"], TEXTS["metro"], TEXTS["harbour"], "", None]
    night("--mode", "update", id=range(100, 105), text=texts, title=["Spring tea", *[None] * 4])
    assert command("report", out, "--html", tmp_path / "r.html", "--sample", 3).code == 0
    html = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert html.index('class="bad">2 of this run&#39;s 5 rows were rejected') < html.index(
        "105 rows"
    )
    assert "<b>3</b>with a summary" in html and "A sample of 3 of 103" in html
    assert ">Spring tea</h3>" in html and html.count("<mark ") >= 3


def test_a_group_shows_its_summary_and_sources_even_without_the_input(
    night, command, out, tmp_path
):
    texts = [TEXTS["metro"], RETOLD["metro-2"]]
    night(
        "--group-by",
        "event",
        "--sentences",
        9,
        id=["a", "b"],
        event=[7, 7],
        text=texts,
        title=["A", "B"],
    )
    assert command("report", out, "--html", tmp_path / "r.html").code == 0
    html = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert sorted(re.findall("<summary>(.*?)<", html)) == ["a: A", "b: B"]
    (tmp_path / "night-0.parquet").unlink()
    assert "without the input" in command("report", out, "--html", tmp_path / "r.html").err
    assert "临江市" in (tmp_path / "r.html").read_text(encoding="utf-8")


def test_a_folder_without_a_record_is_refused(spark, command, tmp_path):
    assert command("report", tmp_path, "--html", tmp_path / "r.html").refused("no run record")
