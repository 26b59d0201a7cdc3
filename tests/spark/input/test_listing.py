from collections import Counter

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from clustersum.errors import UsageError
from tests.corpora import write_articles, write_rows


def test_hive_partitions_survive_a_glob(read, tmp_path):
    for day in (1, 2):
        write_articles(tmp_path / f"day={day}/part.parquet", 1)
    assert read(tmp_path, "day") == read(tmp_path / "day=*/*.parquet", "day") == [("1",), ("2",)]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (("--text-column", "body"), ("'body'", "id, text")),
        (("--text-column", "id"), ("bigint",)),
        (("--id-column", "key"), ("'key'",)),
        (("--where", "colour = 1"), ("where", "colour")),
        (("--where", "id >"), ("where",)),
        (("--where", "text = 1"), ("where", "quote")),
        (("--input", "absent"), ("absent",)),
        (("--input", "nosuch://bucket/x"), ("nosuch",)),
        (("--model", "./absent"), ("absent",)),
    ],
)
def test_wrong_names_are_one_line(job, tmp_path, options, words):
    source = write_articles(tmp_path / "in.parquet", 1)
    assert job(source, tmp_path / "out", *options, succeeds=False).refused(*words)


def test_files_beside_and_below_partition_folders_are_all_read(read, tmp_path):
    places = ["a", "day=1/b", "x/day=2/late/c", "day=3/hour=07/d"]
    for id, place in enumerate(places):
        write_rows(tmp_path / f"{place}.parquet", id)
    assert read(tmp_path, "id", "day", keep="day") == [(0, None), (1, "1"), (2, "2"), (3, "3")]


def test_a_partition_value_is_the_text_of_its_folder(read, tmp_path):
    values = ["007", "7", "1.1", "1.10", "a/b+c 100%", "港口", None]
    table = pa.table({"id": range(7), "text": ["Hi."] * 7, "v": values})
    pq.write_to_dataset(table, tmp_path, partition_cols=["v"])
    assert read(tmp_path, "id", "v") == list(enumerate(values))
    assert read(tmp_path / "v=1.10", "v") == [("1.10",)]


def test_where_opens_no_file_in_a_folder_that_it_rules_out(read, tmp_path):
    write_rows(tmp_path / "day=10/a.parquet", 1, 2)
    write_rows(tmp_path / "day=9/a.parquet", 3).write_bytes(b"corrupt")
    assert read(tmp_path, "id", where="id > 1 and day > 9") == [(2,)]


def test_globs_go_deep_and_skip_hidden_folders(read, tmp_path):
    for id, place in enumerate(["a", "x/b", "x/y/c", "_temporary/d", ".trash/e"]):
        write_rows(tmp_path / f"{place}.parquet", id)
    (tmp_path / "x/notes.txt").touch()
    assert read(tmp_path / "**/*.parquet", "id") == [(0,), (1,), (2,)]
    assert read(tmp_path / "*/*.parquet", "id") == [(1,)]


def test_a_link_to_nothing_is_named(job, tmp_path):
    write_rows(tmp_path / "in/a.parquet", 1).with_name("b.parquet").symlink_to("gone")
    for source in ("in", "in/*.parquet"):
        assert job(tmp_path / source, tmp_path / "out", succeeds=False).refused("b.parquet")


@pytest.mark.parametrize("where", ["user = 'ana'", "d ilike 'A!_B' escape '!'"])
def test_where_rules_out_no_folder_that_has_a_wanted_row(read, tmp_path, where):
    write_rows(tmp_path / "d=a_b/a.parquet", 1, user=["ana"])
    assert read(tmp_path, "id", where=where) == [(1,)]


def test_half_copied_files_and_linked_folders_add_no_row(read, tmp_path):
    write_rows(tmp_path / "in/2027/a.parquet", 1)
    write_rows(tmp_path / "in/2027/a.parquet._COPYING_", 1)
    (tmp_path / "in/0-latest").symlink_to("2027")
    (tmp_path / "link").symlink_to("in")
    assert read([tmp_path / "in", tmp_path / "link", tmp_path / "in/*/a*"], "id") == [(1,)]


@pytest.mark.parametrize(
    ("marker", "name"),
    [
        ("_delta_log/0.json", "Delta"),
        (".hoodie/hoodie.properties", "Hudi"),
        ("metadata/v1.metadata.json", "Iceberg"),
        ("_spark_metadata/0", "streaming sink"),
    ],
)
def test_a_tables_folder_is_refused_by_name(read, tmp_path, marker, name):
    table = tmp_path / "lake/table"
    write_rows(table / "data/day=1/a.parquet", 1)
    (table / marker).parent.mkdir()
    (table / marker).touch()
    for source in (tmp_path / "lake", table / "data", table / "data/*/*.parquet"):
        with pytest.raises(UsageError, match=name):
            read(source)


def test_a_streaming_sink_gives_its_committed_rows(spark, read, tmp_path):
    stream = spark.readStream.schema("id long, text string")
    stream = stream.parquet(str(write_rows(tmp_path / "in/a.parquet", 1).parent)).writeStream
    stream = stream.option("checkpointLocation", str(tmp_path / "state")).trigger(availableNow=True)
    stream.start(str(tmp_path / "sink")).awaitTermination()
    write_rows(tmp_path / "sink/part-of-a-failed-batch.parquet", 1)
    assert read(tmp_path / "sink", "id") == [(1,)]


@pytest.mark.parametrize(
    ("where", "ids"),
    [
        ("(day between 2 and 3 and text != 'x and y')", [2, 3]),
        ("day = 2 and id = 2 or id = 1", [1, 2]),
        ("case when day = 1 and id = 0 then false else true end and day < 3", [1, 2]),
        ("day > 2 or user = 'ana'", [1, 2, 3]),
    ],
)
def test_conditions_on_folders_and_files(read, tmp_path, where, ids):
    for day in (1, 2, 3):
        write_rows(tmp_path / f"day={day}/a.parquet", day, user=["ana"])
    assert read(tmp_path, "id", where=where) == [(id,) for id in ids]


@pytest.mark.parametrize("suffix", ["parquet", "jsonl", "csv", "txt"])
def test_more_files_take_no_more_calls_to_the_jvm(spark, read, tmp_path, monkeypatch, suffix):
    contents = {"jsonl": '{"id": 1, "text": "A."}', "csv": "id,text\n1,A.", "txt": "A."}
    client, calls = spark.sparkContext._gateway._gateway_client, Counter()
    send = client.send_command
    for size in (60, 260):
        for number in range(size):
            file = write_rows(tmp_path / f"{size}/{number}.{suffix}", number)
            if suffix in contents:
                file.write_text(contents[suffix])

        def counted(command, *rest, size=size, **options):
            calls[size] += command.startswith("c")  # not the garbage collector's
            return send(command, *rest, **options)

        monkeypatch.setattr(client, "send_command", counted)
        assert len(read(tmp_path / f"{size}/*.{suffix}")) == size
    assert calls[260] < calls[60] + 50
