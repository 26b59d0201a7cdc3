import duckdb
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.corpora import TEXTS, article, last_record, read_rows, write_articles, write_parquet


def test_every_row_gets_one_row_whatever_its_id_or_text(
    job, spark, summarizer, tmp_path, production
):
    good = TEXTS["tea"]
    ids = [2**63 - 1, 7, 7, None, None, -(2**63), 1, 2]
    texts = [
        good.encode(),
        good.encode(),
        b"Yes. No.",
        None,
        good.encode(),
        b"caf\xe9",
        b"a " * 10_000_000,
        good.encode(),
    ]
    source = write_parquet(tmp_path / "in.parquet", id=ids, text=pa.array(texts).view(pa.string()))
    out = tmp_path / "out"
    job(source, out, "--preset", "default")
    statuses = ["ok", "ok", "ok", "empty", "ok", "invalid_text", "too_long", "ok"]
    rows = read_rows(out)
    assert sorted(((r["id"], r["status"]) for r in rows), key=str) == sorted(
        zip(ids, statuses, strict=True), key=str
    )
    assert {r["summary"] for r in rows if r["sentence_count"] == 8} == {summarizer()(good).summary}
    assert all(
        (r["summary"] is None) == (r["detail"] is not None) == (r["status"] != "ok") for r in rows
    )
    assert (
        spark.read.parquet(str(out)).count()
        == duckdb.read_parquet(f"{out}/*.parquet").shape[0]
        == 8
    )
    record = last_record(out)
    assert record["counts"] == {"empty": 1, "invalid_text": 1, "ok": 5, "too_long": 1}
    assert (record["version"], len(record["model"]["revision"])) == (2, 16)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.parquet", "out"]


def test_a_small_file_is_spread_over_the_cores(job, spark, tmp_path, out, monkeypatch):
    from clustersum.spark.job import checkpoints

    tasks, real = [], checkpoints.summarize_documents
    monkeypatch.setattr(
        checkpoints, "summarize_documents", lambda *a: tasks.append(a[2]) or real(*a)
    )
    job(write_parquet(tmp_path / "in.parquet", text=[article(n) for n in range(40)]), out)
    assert tasks == [2]
    assert all(row["id"] == row["text_hash"] for row in read_rows(out))


def test_outputs_that_must_not_be_replaced(job, tmp_path, out):
    source = write_articles(tmp_path / "data/in.parquet", 3)
    job(source, out)
    rows, overwrite = read_rows(out), ("--mode", "overwrite")
    assert job(source, out, succeeds=False).refused("exists", "--mode update")
    (tmp_path / "link").symlink_to(source.parent)
    for output in (source.parent, source.parent / "inside", tmp_path, tmp_path / "link"):
        assert job(source.parent, output, *overwrite, succeeds=False).refused("overlaps")
    foreign = write_articles(tmp_path / "theirs/part-0.parquet", 1)
    assert job(source, foreign.parent, *overwrite, succeeds=False).refused("did not write")
    (out / "notes.txt").write_text("mine")
    assert job(source, out, *overwrite, succeeds=False).refused("notes.txt")
    (out / "notes.txt").unlink()
    assert foreign.exists()
    assert read_rows(out) == rows


def test_too_many_rejected_rows_publish_nothing(job, tmp_path, out):
    job(write_articles(tmp_path / "good.parquet", 2), out)
    before = read_rows(out)
    bad = write_parquet(tmp_path / "bad.parquet", id=[1, 2, 3], text=["Fine.", "", None])
    assert job(bad, out, "--mode", "overwrite", succeeds=False).refused("2 of 3", code=3)
    assert read_rows(out) == before
    job(bad, out, "--mode", "overwrite", "--max-rejected", 0.7)
    assert (len(read_rows(out)), last_record(out)["number"]) == (3, 2)


def test_an_empty_night_is_a_success(job, tmp_path, out):
    (tmp_path / "nothing").mkdir()
    job(tmp_path / "nothing", out, "--mode", "update")
    assert pq.read_table(out).num_rows == 0
    source = write_articles(tmp_path / "in.parquet", 3)
    job(source, out, "--mode", "update")
    job(tmp_path / "nothing", out, "--mode", "update")
    pd.DataFrame({"id": [], "text": []}).to_parquet(tmp_path / "untyped.parquet")
    job(tmp_path / "untyped.parquet", out, "--mode", "update")
    job(source, out, "--mode", "update", "--where", "id > 99")
    assert len(read_rows(out)) == 3


def test_update_does_only_new_work(job, tmp_path, out, production):
    update = ("--mode", "update", "--keep", "tag")
    first = write_parquet(
        tmp_path / "1.parquet", id=[0, 1, 2, 3], text=list(map(article, range(4))), tag=list("aaaa")
    )
    job(first, out, *update)
    for file in out.glob("*.parquet"):  # as if document 3 had failed
        table = pq.read_table(file)
        statuses = ["failed" if id == 3 else "ok" for id in table["id"].to_pylist()]
        pq.write_table(table.set_column(2, "status", pa.array(statuses, pa.string())), file)
        file.with_name(f".{file.name}.crc").unlink()
    texts = list(map(article, (1, 22, 3, 4)))
    job(
        write_parquet(tmp_path / "2.parquet", id=[1, 2, 3, 4], text=texts, tag=list("bbbb")),
        out,
        *update,
    )
    assert last_record(out)["rows"] == {"input": 4, "summarized": 3, "reused": 1, "kept": 1}
    whole = write_parquet(
        tmp_path / "3.parquet", id=range(5), text=[article(0), *texts], tag=list("abbbb")
    )
    job(whole, tmp_path / "fresh", *update)
    assert read_rows(out) == read_rows(tmp_path / "fresh")


def test_overwrite_replaces_only_the_partitions_produced(job, spark, tmp_path, out):
    options = ("--mode", "overwrite", "--partition-by", "day")
    days = ["007", "007", "a/b", None]
    job(
        write_parquet(
            tmp_path / "1.parquet", id=range(4), text=list(map(article, range(4))), day=days
        ),
        out,
        *options,
    )
    second = write_parquet(
        tmp_path / "2.parquet", id=[8, 9], text=["New.", "Too."], day=["a/b", "x"]
    )
    assert job(second, out, *options[:3], "text", succeeds=False).refused("partitioned by day")
    job(second, out, *options, "--where", "day != 'x'")
    assert [(row["id"], row["day"]) for row in read_rows(out)] == [
        (0, "007"),
        (1, "007"),
        (3, None),
        (8, "a/b"),
    ]


def test_group_by_updates_a_group_whose_members_changed(job, tmp_path, out):
    options = ("--group-by", "event", "--mode", "update", "--sentences", 2)
    names = ["harbour", "tea", "library"]
    for count in (2, 3):
        columns = {
            "id": names[:count],
            "text": [TEXTS[n] for n in names[:count]],
            "event": [1, 2, 1][:count],
        }
        job(write_parquet(tmp_path / "in.parquet", **columns), out, *options)
    assert last_record(out)["rows"]["reused"] == 1
    assert [[s["source"] for s in row["sentences"]] for row in read_rows(out, "event")] == [
        ["harbour", "library"],
        ["tea", "tea"],
    ]


def test_update_bears_drifting_types_and_an_empty_night(job, tmp_path, out):
    options = ("--mode", "update", "--keep", "n,meta.lang")
    nights = [(pa.array([1], pa.int32()), None), ([2**40], 5), ([3], None)]
    for id, n in nights:
        source = write_parquet(
            tmp_path / "in.parquet", id=id, text=["Hi."], n=[n], meta=[{"lang": "en"}]
        )
        job(source, out, *options)
    (tmp_path / "nothing").mkdir()
    job(tmp_path / "nothing", out, *options)
    rows = [(row["id"], row["n"], row["lang"]) for row in read_rows(out)]
    assert rows == [(1, None, "en"), (2**40, 5, "en"), (3, None, "en")]


def test_update_refuses_an_input_that_lost_its_ids(job, tmp_path, out):
    job(write_parquet(tmp_path / "1.parquet", id=["a"], text=["Hi."]), out)
    renamed = write_parquet(tmp_path / "2.parquet", key=["a"], text=["Hi."])
    assert job(renamed, out, "--mode", "update", succeeds=False).refused("kind of id")


def test_the_users_hidden_files_and_permissions_outlive_a_run(job, tmp_path):
    source, out = write_articles(tmp_path / "in.parquet", 1), tmp_path / "run-10:30"
    job(source, out)
    out.chmod(0o700)
    (out / "_notes.md").touch(0o600)
    (out / ".link").symlink_to("elsewhere")
    for note in ("draft", "mine"):
        (out / "_notes.md").write_text(note)
        job(source, out, "--mode", "overwrite")
    assert (out / ".link").is_symlink()
    assert (out / "_notes.md").stat().st_mode & 0o777 == 0o600
    assert ((out / "_notes.md").read_text(), out.stat().st_mode & 0o777) == ("mine", 0o700)
    assert (len(read_rows(out)), last_record(out)["number"]) == (1, 3)


@pytest.mark.parametrize("column", ["id", "_day"])
def test_partitions_that_readers_would_misread_are_refused(job, tmp_path, out, column):
    source = write_parquet(tmp_path / "in.parquet", id=["007"], text=["Hi."], _day=[1])
    assert job(source, out, "--partition-by", column, succeeds=False).refused("partition_by")


def test_a_shared_session_keeps_its_cache_and_gains_none(night, spark):
    mine = spark.range(3).cache()
    mine.count()
    before = spark.sparkContext._jsc.getPersistentRDDs().size()
    for text in ("One.", "Two."):
        night("--mode", "sync", id=[1], text=[text])
    assert mine.storageLevel.useMemory
    assert spark.sparkContext._jsc.getPersistentRDDs().size() == before
    mine.unpersist()


def test_copies_of_a_text_are_merged_before_they_are_shuffled(night, out, monkeypatch):
    from clustersum.spark.job import checkpoints

    plans, real = [], checkpoints.summarize_documents

    def spy(documents, *rest):
        plans.append(documents._jdf.queryExecution().executedPlan().toString())
        return real(documents, *rest)

    monkeypatch.setattr(checkpoints, "summarize_documents", spy)
    night(id=range(50), text=["Same."] * 50)
    assert "partial_first" in plans[0]
    assert len(read_rows(out)) == 50


def test_the_log_suggests_unused_titles(night):
    columns = {"text": ["Hi."], "Title": ["Hello"]}
    assert "--title-column title" in night(**columns).err
    assert (
        "--title-column"
        not in night("--mode", "overwrite", "--title-column", "title", **columns).err
    )
