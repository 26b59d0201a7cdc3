import json
import random

import pytest

from clustersum import find_stories
from tests.corpora import MORE, SAMPLE, TEXTS, cells, read_rows, write_parquet

ROWS = [{"id": row["id"], "title": row["title"], "text": row["text"]} for row in SAMPLE + MORE]


def test_the_job_finds_stories_across_languages_and_briefs_on_them(spark, command, tmp_path, out):
    rows = [
        *ROWS,
        {"id": "copy", "text": TEXTS["harbour"]},
        {"id": "near", "title": "<img src=x>", "text": "From the wires. " + TEXTS["harbour"][:640]},
        {"id": "null", "text": None},
    ]
    source, page = tmp_path / "in.jsonl", tmp_path / "briefing.html"
    source.write_text("".join(json.dumps(row) + "\n" for row in rows) + '{"id": "cut')
    result = command("stories", "--input", source, "--output", out, "--max-rejected", 0.25)
    assert result.code == 0, result.err
    stories = sorted(read_rows(out, "story"), key=lambda row: -len(row["ids"]))
    first, second, *alone = stories
    assert first["ids"] == ["copy", "harbour", "harbour-wire", "harbour-zh", "near"]
    assert (first["size"], second["size"], second["ids"]) == (3, 2, ["metro", "metro-2"])
    assert sorted(str(row["ids"][0]) for row in alone) == sorted(
        ["None", "battery", "blank", "library", "null", "standup", "tea", "typhoon"]
    )
    assert {row["status"] for row in alone} == {"ok", "empty", "invalid_record"}
    texts = {row["id"]: row["text"] for row in rows}
    for sentence in (sentence for row in stories for sentence in row["sentences"]):
        assert texts[sentence["source"]][sentence["start"] : sentence["end"]] == sentence["text"]
    assert second["headline"] in [row["title"] for row in ROWS] and second["keywords"]

    assert command("report", out, "--html", page).code == 0
    html = page.read_text(encoding="utf-8")
    assert (
        html.index("3 sources and 2 near copies")
        < html.index("2 sources")
        < html.index("1 source<")
    )
    assert "(harbour-wire)" in html and "<img" not in html

    again = ("--input", source, "--output", out, "--preset", "fast", "--mode", "update")
    assert command("stories", *again).refused("no mode update")
    assert command("summarize", *again).refused("holds stories")
    assert command("delete", out, "--ids", "near").refused("'near'", first["story"])


def test_a_story_stays_in_its_partition_and_overwrite_spares_the_others(
    spark, command, tmp_path, out
):
    def night(name, **columns):
        source = write_parquet(tmp_path / name, **columns)
        options = ("--partition-by", "day", "--mode", "overwrite", "--preset", "fast")
        result = command(
            "stories", "--input", source, "--output", out, *options, "--query", "coffee"
        )
        assert result.code == 0, result.err

    night("a", id=[1, 2, 3], day=["mon", "mon", "tue"], text=[TEXTS["harbour"]] * 3)
    night("b", id=[4], day=["tue"], text=[TEXTS["tea"]])
    assert cells(out, "ids", "day", "size") == [([1, 2], "mon", 1), ([4], "tue", 1)]
    (headline, summary, relevance), (_, _, other) = cells(out, "headline", "summary", "relevance")
    assert headline.startswith("The port") and "coffee" in summary and relevance > other


@pytest.mark.usefixtures("production")
def test_in_rounds_the_stories_are_the_same_in_any_order(spark, monkeypatch):
    """Each event shares words with the next, so a chain of look-alikes would be a giant."""
    monkeypatch.setattr("clustersum.spark.stories.linking.BLOCK", 60)
    monkeypatch.setattr("clustersum.spark.stories.linking._USUAL_BLOCK", 30)
    chance = random.Random(0)
    words = ["".join(chance.choices("bcdfgklmnoaeiu", k=8)) for _ in range(3000)]
    sizes = [70, *(chance.randint(1, 4) for _ in range(30))]
    events = [event for event, size in enumerate(sizes) for _ in range(size)]
    texts = [" ".join(chance.sample(words[27 * e : 27 * e + 30], 26)) + "." for e in events]
    frame = spark.createDataFrame(list(enumerate(texts)), "id long, text string")
    found = [
        sorted(
            find_stories(rows, preset="fast", tasks=2).select("ids", "story", "summary").collect()
        )
        for rows in (frame, frame.orderBy("text").repartition(5))
    ]
    assert found[0] == found[1]
    expected = [[n for n, own in enumerate(events) if own == event] for event in range(len(sizes))]
    assert [row.ids for row in found[0]] == expected
