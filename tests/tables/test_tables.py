import json

from clustersum.spark.output import table_revision
from clustersum.spark.output.table_dataset import Runs
from tests.corpora import TEXTS

UPDATE = ("--mode", "update")


def test_each_mode_is_one_commit(lake, tmp_path):
    daily = ("--partition-by", "day")
    lake.night(
        *daily, id=[1, 2, 3], day=["2027-01-01", "2027-01-01", None], text=["A.", "B.", "C."]
    )
    assert lake.night(*daily, id=[1], day=["x"], text=["A."], succeeds=False).refused("exists")
    days = ["2027-01-02", "2027-01-01", "2027-01-02"]
    options = (*daily, *UPDATE, "--keep", "tag")
    lake.night(*options, id=[1, 2, 4], day=days, text=["D.", "B.", ""], tag=["new", None, None])
    assert lake.cells("id", "day", "summary", "tag", "summary_run") == [
        (1, "2027-01-02", "D.", "new", 2),
        (2, "2027-01-01", "B.", None, 1),
        (3, None, "C.", None, 1),
        (4, "2027-01-02", None, None, 2),
    ]
    lake.night(*daily, "--mode", "sync", id=[1], day=["2027-01-02"], text=["E."])
    assert lake.cells("id", "summary") == [(1, "E."), (2, "B."), (3, "C.")]
    lake.night(*daily, "--mode", "overwrite", id=[2, 2], day=[None, "x"], text=["F.", "G."])
    assert lake.cells("id", "summary") == [(1, "E."), (2, "B."), (2, "F."), (2, "G.")]
    assert lake.command("delete", "--output-table", lake.name, "--ids", "2").code == 0
    assert (lake.cells("id"), lake.commits()) == ([(1,)], 5)

    runs = lake.cells("number", "published", "record", suffix="_runs")
    assert [run[:2] for run in runs] == [(number, True) for number in range(1, 6)]
    totals = [json.loads(run[2])["dataset_counts"] for run in runs]
    assert totals == [{"ok": 3}, {"empty": 1, "ok": 3}, {"ok": 3}, {"ok": 4}, {"ok": 1}]
    page = tmp_path / "report.html"
    assert lake.command("report", "--output-table", lake.name, "--html", page).code == 0
    assert "deleted 3 rows" in page.read_text(encoding="utf-8")


def test_equal_rows_without_ids_and_a_prefix(lake):
    options = ("--mode", "sync", "--keep", "status", "--column-prefix", "cs_")
    lake.night(*options, text=["A."] * 4, status=["x", "x", "x", "y"])
    lake.night(*options, text=["A."] * 4, status=["x", "x", "y", "z"])
    assert lake.cells("status", "cs_status", "cs_summary_run") == [
        ("x", "ok", 1), ("x", "ok", 1), ("y", "ok", 1), ("z", "ok", 2),
    ]  # fmt: skip


def test_a_run_that_dies_or_is_overtaken_loses_and_doubles_nothing(lake, monkeypatch):
    def die(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Runs, "mark_published", die)
        assert lake.night(id=[1, 2], text=["A.", "B."], succeeds=False).code == 130
        patch.setattr(table_revision, "_merge", die)
        assert lake.night(*UPDATE, id=[3], text=["C."], succeeds=False).code == 130
    assert "2 reused" in lake.night(*UPDATE, id=[1, 3], text=["A.", "C."]).err

    def overtaken(*arguments):
        lake.spark.sql(f"DELETE FROM {lake.name} WHERE id = 2")
        return read_back(*arguments)

    read_back = table_revision.read_back
    monkeypatch.setattr(table_revision, "read_back", overtaken)
    assert lake.night(*UPDATE, id=[4], text=["D."], succeeds=False).refused("changed", code=4)
    assert lake.cells("id", "summary_run") == [(1, 1), (3, 3)]


def test_a_table_of_the_user_is_read_and_never_written(lake):
    spark, source = lake.spark, f"{lake.name}_articles"
    rows = spark.createDataFrame([(1, "A."), (2, "B.")], "id long, text string")
    rows.writeTo(source).using(lake.format).create()
    spark.sql(f"DELETE FROM {source} WHERE id = 2")
    spark.sql(f"CREATE TABLE {lake.name} (note string) USING {lake.format}")
    given = ("summarize", "--preset", "fast", "--mode", "overwrite")
    assert lake.command(*given, "--input-table", source, "--output-table", lake.name).code == 0
    assert lake.cells("note", "id", "summary") == [(None, 1, "A.")]
    swapped = lake.command(*given, "--input-table", lake.name, "--output-table", source)
    assert swapped.refused("did not write")


def test_stories_and_a_new_shape(lake):
    lake.night(id=[1], text=["A."])
    lake.night(*UPDATE, id=[], text=[])
    assert lake.cells("id") == [(1,)]
    lake.night("--mode", "overwrite", job="stories", id=["a", "b"], text=[TEXTS["tea"]] * 2)
    assert lake.cells("ids", "size") == [(["a", "b"], 1)]
