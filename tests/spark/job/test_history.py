"""Versions, sync, delete and new settings, over several nights."""

import datetime
import shutil
from pathlib import Path

import pytest

import clustersum
from clustersum.spark.job.dates import date_of
from clustersum.spark.job.recipe import method_digest
from tests.corpora import article, cells, data_files, last_record, write_parquet

UPDATE, SYNC = ("--mode", "update"), ("--mode", "sync")
BY_DAY = ("--partition-by", "day")


def test_the_greatest_version_wins_stored_or_new(night, out):
    options = (*UPDATE, "--version-column", "v")
    night(
        *options,
        id=[1, 1, 2, 2],
        text=["Nine.", "Ten.", "Twice.", "Twice."],
        v=["9", "10", "1", "1"],
    )
    night(*options, id=[1, 2], text=["Old.", "Later."], v=["9", "2"])
    assert cells(out, "id", "summary") == [(1, "Ten."), (2, "Later.")]
    assert last_record(out)["changes"]["superseded"] == 1
    tie = night(*options, id=[3, 3], text=["A.", "B."], v=["1", "1"], succeeds=False)
    assert tie.refused("3 (2 rows)", "greater v")


@pytest.mark.parametrize("layout", [BY_DAY, ()])
def test_an_earlier_day_run_again_undoes_no_correction(job, tmp_path, out, layout):
    write_parquet(tmp_path / "in/day=2027-01-31/a.parquet", id=[1, 2], text=["Wrong.", "Fine."])
    write_parquet(tmp_path / "in/day=2027-02-01/a.parquet", id=[1], text=["Right."])
    for day in ("2027-01-31", "2027-02-01", "2027-01-31"):
        job(tmp_path / "in", out, *UPDATE, *layout, "--where", f"day = '{day}'")
    assert cells(out, "id", "summary") == [(1, "Right."), (2, "Fine.")]


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ({"dt": "20270104"}, "2027-01-04 00:00:00"),
        ({"lang": "en", "d": "2027/1/4", "hour": "09"}, "2027-01-04 09:00:00"),
        ({"d": datetime.date(2027, 1, 4)}, "2027-01-04 00:00:00"),
        ({"d": datetime.datetime(2027, 1, 4, 5, 6)}, "2027-01-04 05:06:00"),
        ({"m": "2027-02"}, "2027-02-01 00:00:00"),
        ({"year": 2027, "month": 10, "day": 2}, "2027-10-02 00:00:00"),
        ({"day": "4"}, None),
        ({"shard": 2027}, None),
    ],
)
def test_which_partitions_are_dates(spark, values, expected):
    from pyspark.sql import functions as F

    row = spark.range(1).select(*(F.lit(value).alias(name) for name, value in values.items()))
    assert row.select(date_of(list(values)).cast("string")).first()[0] == expected


def test_sync_removes_within_its_reach_and_not_too_much(night, out, production):
    days = ["2027-01-01"] * 3 + ["2027-01-02"] * 2
    night(*SYNC, *BY_DAY, id=range(5), text=["Hi."] * 5, day=days)
    night(*SYNC, *BY_DAY, id=[0, 1], text=["Hi."] * 2, day=days[:2])
    assert cells(out, "id") == [(0,), (1,), (3,), (4,)]
    lone = {"id": [9], "text": ["Hi."], "day": days[-1:]}
    assert night(*SYNC, *BY_DAY, **lone, succeeds=False).refused("2 of 2", "--max-removed")
    night(*SYNC, *BY_DAY, "--max-removed", 1, **lone)
    assert cells(out, "id") == [(0,), (1,), (9,)]


def test_delete_leaves_no_copy_of_the_text(night, command, tmp_path, out):
    night(*BY_DAY, id=[1, 2, 3], text=["Secret.", "Open.", "Hidden."], day=["a", "a", "b"])
    failing = {"id": [1, 8, 9], "text": ["Secret too.", "", None], "day": ["a"] * 3}
    assert night(*UPDATE, *BY_DAY, **failing, succeeds=False).code == 3  # leaves a checkpoint
    (tmp_path / "ids.txt").write_bytes(b"\xef\xbb\xbf3\r\n\r\n")
    result = command("delete", out, "--ids", "1,77", "--ids-file", tmp_path / "ids.txt")
    assert (result.code, "deleted 2 rows" in result.err, "'77'" in result.err) == (0, True, True)
    assert cells(out, "id") == [(2,)]
    stored = [f for f in tmp_path.rglob("*") if f.is_file() and not f.name.startswith("night")]
    assert not any(word in f.read_bytes() for f in stored for word in (b"Secret", b"Hidden"))
    assert not (out / "day=b").exists()
    assert command("delete", out, "--ids", "2").code == 0
    night(*UPDATE, *BY_DAY, id=[4], text=["On."], day=["c"])
    assert cells(out, "id", "summary_run") == [(4, 4)]


def test_a_new_setting_remakes_tonights_rows_alone(night, out):
    night(*UPDATE, "--sentences", 1, id=[1, 2], text=[article(1), article(2)])
    for _ in range(2):
        night(*UPDATE, "--sentences", 2, "--keywords", id=[2], text=[article(2)])
    found = [
        (id, len(s), run, bool(k))
        for id, s, run, k in cells(out, "id", "sentences", "summary_run", "keywords")
    ]
    assert found == [(1, 1, 1, False), (2, 2, 2, True)]
    assert last_record(out)["rows"] == {"input": 1, "summarized": 0, "reused": 1, "kept": 1}


def test_the_recipe_follows_the_method_but_not_its_comments(tmp_path):
    package, digests = Path(clustersum.__file__).parent, []
    for number, line in enumerate(["", "# A remark.\n", "_SHARPNESS = 4\n"]):
        copy = shutil.copytree(package, tmp_path / str(number))
        with (copy / "selection/picking.py").open("a") as file:
            file.write(line)
        digests.append(method_digest(copy))
    assert digests[0] == digests[1] != digests[2]


def test_a_night_writes_only_what_changed(night, out):
    history = {"id": [1, 2, 3], "text": ["A.", "B.", "C."], "day": ["a", "b", "b"]}
    night(*UPDATE, *BY_DAY, **history)
    before = data_files(out)
    night(*UPDATE, *BY_DAY, id=[1, 2, 3, 4], text=["A.", "B.", "C.", "D."], day=list("abbb"))
    assert before.items() < data_files(out).items()
    shutil.rmtree(out / "day=a")  # as a user who keeps only recent days would
    night(*UPDATE, *BY_DAY, id=[2], text=["Changed."], day=["b"])
    record = last_record(out)
    assert (record["changes"]["written"], record["changes"]["copied"]) == (1, 1)
    assert record["dataset_counts"] == {"ok": 3}


def test_a_prefix_makes_room_for_kept_columns(night, command, out, tmp_path):
    options = ("--mode", "update", "--keep", "Status", "--partition-by", "summary")
    prefix = ("--column-prefix", "cs_")
    night(*options, *prefix, id=[1, 2], text=["A.", "B."], Status=["x", "y"], summary=["p", "q"])
    again = {"id": [1, 2], "text": ["A.", "C."], "Status": ["x", "z"], "summary": ["p", "q"]}
    assert "1 reused" in night(*options, *prefix, **again).err
    assert cells(out, "Status", "summary", "cs_status", "cs_summary", "cs_summary_run") == [
        ("x", "p", "ok", "A.", 1),
        ("z", "q", "ok", "C.", 2),
    ]
    assert night(*options, **again, succeeds=False).refused("--column-prefix")
    assert command("report", out, "--html", tmp_path / "page.html").code == 0
    assert command("delete", out, "--ids", 1).code == 0
    assert cells(out, "cs_summary") == [("C.",)]


def test_a_table_or_view_as_input(spark, command, out):
    rows = spark.createDataFrame([(1, "A."), (2, "B.")], "id long, text string")
    rows.createOrReplaceGlobalTempView("articles")
    given = ("summarize", "--preset", "fast", "--where", "id > 1", "--input-table")
    assert command(*given, "missing", "--output", out).refused("cannot read the table missing")
    assert command(*given, "a; b", "--output", out).refused("no table's name")
    assert command(*given, "global_temp.articles", "--output-table", "t").refused(
        "Iceberg or Delta"
    )
    assert command(*given, "global_temp.articles", "--output", out).code == 0
    assert cells(out, "id", "summary") == [(2, "B.")]
