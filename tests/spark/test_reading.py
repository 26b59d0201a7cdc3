import csv
import datetime
import gzip
import json
from decimal import Decimal

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyspark.ml.linalg import Vectors

from clustersum.config import load_settings
from clustersum.spark.input.reading import Input
from tests.corpora import read_rows, write_articles, write_parquet

ROWS = [
    ("1", 'She said "go, now".\nThey left.'),
    ("2", "港口今日重开。货轮陆续进港。"),
    ("3", "A path ends in \\"),
]


@pytest.fixture
def read(spark):
    def rows(path, *columns, **settings):
        frame = Input(spark, load_settings({"input": path, **settings})).read()
        return sorted(map(tuple, frame.select(*columns or ("id", "text")).collect()))

    return rows


def test_parquet_from_pandas_with_awkward_columns(job, tmp_path):
    when = pd.Timestamp("2026-03-29 02:30:00.123456789")
    frame = pd.DataFrame(
        {
            "ID": [1, 2],
            "Body.Text": pd.Categorical(["One. Two.", "Old."]),
            "seen at": [when, when - pd.Timedelta(days=9)],
            "meta": [{"lang": "en"}] * 2,
        }
    )
    frame["utc"] = frame["seen at"].dt.tz_localize("UTC")
    frame.to_parquet(tmp_path / "in.parquet")
    options = (
        "--text-column",
        "body.text",
        "--keep",
        "seen at,utc,meta.lang",
        "--where",
        "`seen at` > '2026-03-25'",
    )
    job(tmp_path / "in.parquet", tmp_path / "out", *options)
    [row] = read_rows(tmp_path / "out", "ID")
    micros = datetime.datetime(2026, 3, 29, 2, 30, 0, 123456)
    assert (row["ID"], row["status"], row["lang"]) == (1, "ok", "en")
    assert (row["seen at"], row["utc"]) == (micros, micros.replace(tzinfo=datetime.UTC))


def test_parquet_from_polars_duckdb_and_arrow(read, tmp_path):
    table = pa.table({"id": [row[0] for row in ROWS], "text": [row[1] for row in ROWS]})
    pl.from_arrow(table).write_parquet(tmp_path / "polars.parquet")
    duckdb.from_arrow(table).write_parquet(str(tmp_path / "duck.parquet"))
    write_parquet(
        tmp_path / "sub/folder/large.parquet",
        id=table["id"],
        text=table["text"].cast(pa.large_string()),
    )
    assert read(tmp_path) == sorted(ROWS * 3)
    assert read(tmp_path / "*.parquet") == sorted(ROWS * 2)


def test_hive_partitions_survive_a_glob(read, tmp_path):
    for day in (1, 2):
        write_articles(tmp_path / f"day={day}/part.parquet", 1)
    assert read(tmp_path, "day") == read(tmp_path / "day=*/*.parquet", "day") == [("1",), ("2",)]


@pytest.mark.parametrize("name", ["a-first.parquet", "z-last.parquet"])
@pytest.mark.parametrize("fault", ["corrupt", "no bytes", "no text", "no id"])
def test_a_bad_file_is_named(job, tmp_path, name, fault):
    bad = write_articles(tmp_path / "in/good.parquet", 3).with_name(name)
    if fault in ("no text", "no id"):
        write_parquet(
            bad, **({"id": [9], "body": ["Hi."]} if fault == "no text" else {"text": ["Hi."]})
        )
    else:
        bad.write_bytes(b"PAR1 and then nothing useful" if fault == "corrupt" else b"")
    assert job(bad.parent, tmp_path / "out", succeeds=False).refused(name)
    assert [path.name for path in tmp_path.iterdir()] == ["in"]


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


@pytest.mark.parametrize(
    ("encoding", "delimiter", "end"),
    [("utf-8-sig", ",", "\r\n"), ("GB18030", ";", "\r\n"), ("utf-16", "\t", "\n")],
)
def test_csv_as_people_save_it(read, tmp_path, encoding, delimiter, end):
    with (tmp_path / "in.csv").open("w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=delimiter, lineterminator=end).writerows([("id", "text"), *ROWS])
    assert read(tmp_path, encoding=encoding.removesuffix("-sig"), delimiter=delimiter) == ROWS


@pytest.mark.parametrize("encoding", ["utf-8-sig", "GB18030"])
def test_json_lines_as_people_save_them(read, tmp_path, encoding):
    lines = [json.dumps({"id": id, "text": text}, ensure_ascii=False) + "\r\n" for id, text in ROWS]
    (tmp_path / "in.jsonl").write_bytes("".join([*lines, "\r\n"]).encode(encoding))
    assert read(tmp_path, encoding=encoding.removesuffix("-sig")) == ROWS


def test_csv_with_the_index_that_pandas_writes(read, tmp_path):
    for name in ("a.csv", "b.csv"):
        pd.DataFrame(ROWS, columns=["id", "text"]).to_csv(tmp_path / name)
    assert read(tmp_path) == sorted(ROWS * 2)


def test_json_lines_with_carriage_returns_alone(read, tmp_path):
    (tmp_path / "in.jsonl").write_text("\r".join(json.dumps({"id": i, "text": t}) for i, t in ROWS))
    assert read(tmp_path) == ROWS


@pytest.mark.parametrize(
    ("content", "fix"),
    [(b"id;text\n1;Hi.", "delimiter"), (b"id,text\n1,Caf\xe9 time.", "--encoding")],
)
def test_csv_that_needs_an_option_says_which(job, tmp_path, content, fix):
    (tmp_path / "in.csv").write_bytes(content)
    assert job(tmp_path / "in.csv", tmp_path / "out", succeeds=False).refused(fix)


def test_a_folder_of_text_files(read, tmp_path):
    (tmp_path / "sub").mkdir()
    (tmp_path / "sub/港 口.txt").write_bytes("港口重开。".encode("gb18030"))
    (tmp_path / "no words.txt").touch()
    assert read(tmp_path, encoding="GB18030") == [
        ("no words.txt", ""),
        ("sub/港 口.txt", "港口重开。"),
    ]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("in.csv", "id,text\n1,Fine.\n2,Too,many\n"),
        ("in.csv", 'id,text\n1,"Never closed.\n2,Swallowed.\n'),
        ("in.csv", 'id,text\n1,"Never closed.\n2,"Swallowed."\n'),
        ("in.jsonl", '{"id": 1, "text": "Fine."}\n{"id": 2, "text": "Cut\n'),
        ("in.jsonl", '{"id": 1, "text": "Two on"}{"id": 2, "text": "a line."}\n'),
    ],
)
def test_a_malformed_record_stops_the_run(job, tmp_path, name, content):
    (tmp_path / name).write_text(content)
    assert job(tmp_path / name, tmp_path / "out", succeeds=False).refused(name)


def write_rows(path, *ids, **columns):
    return write_parquet(path, id=list(ids), text=[f"Row {id}." for id in ids], **columns)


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


def test_a_text_file_keeps_its_id_whatever_else_matches(read, tmp_path):
    (tmp_path / "day=1").mkdir()
    (tmp_path / "day=1/10:30 a+b%20.txt.gz").write_bytes(gzip.compress(b"One.\r\n"))
    (tmp_path / "day=1/empty.txt").touch()
    assert read(tmp_path / "*/*.txt*", where="day = 1") == [
        ("day=1/10:30 a+b%20.txt.gz", "One.\r\n"),
        ("day=1/empty.txt", ""),
    ]


def test_files_whose_columns_drift(read, tmp_path):
    when = datetime.datetime(2026, 1, 2, 3, 4, 5)
    pd.DataFrame({"id": [], "text": []}).to_parquet(tmp_path / "a empty.parquet")
    write_parquet(
        tmp_path / "b.parquet", id=pa.array([1], pa.int32()), text=[None], meta=[{"a": 1}]
    )
    write_rows(tmp_path / "c 10:30.parquet", 2**40, at=pa.array([when], pa.timestamp("ns")))
    write_parquet(
        tmp_path / "d.parquet", ID=[3], text=[b"Bytes."], at=[when], meta=[{"a": 2, "b": "x"}]
    )
    assert read(tmp_path, "id", "text", "at", "meta.b", keep="at,meta") == [
        (1, None, None, None),
        (3, "Bytes.", when, "x"),
        (2**40, f"Row {2**40}.", when, None),
    ]


def test_types_that_spark_lacks_matter_only_when_named(job, read, tmp_path):
    key = "0f8fad5b-d9cb-469f-a165-70867728950e"
    query = f"select '{key}'::uuid as id, 'Hi.' as text, interval 1 day as span"
    duckdb.sql(query).write_parquet(str(source := tmp_path / "in.parquet"))
    assert read(source) == [(key, "Hi.")]
    result = job(source, tmp_path / "out", "--keep", "span", succeeds=False)
    assert result.refused("'span'", "INTERVAL", "in.parquet")


def test_types_of_spark_alone_are_kept(spark, tmp_path):
    rows = [("Hi.", Vectors.dense(1.0), datetime.timedelta(days=1))]
    written = spark.createDataFrame(rows, ["text", "vector", "span"])
    written.write.parquet(str(tmp_path / "in"))
    assert Input(spark, load_settings({"input": tmp_path / "in"})).read().dtypes == written.dtypes


@pytest.mark.parametrize(
    "options",
    [
        ("--where", "lang = 'en'"),
        ("--partition-by", "lang"),
        ("--group-by", "lang"),
        ("--keep", "n"),
    ],
)
def test_a_file_that_does_not_fit_the_others_is_named(job, tmp_path, options):
    write_rows(tmp_path / "in/a.parquet", 1, lang=["en"], n=[7])
    write_rows(tmp_path / "in/b.parquet", 2, n=["007"])
    assert job(tmp_path / "in", tmp_path / "out", *options, succeeds=False).refused("b.parquet")


def test_a_link_to_nothing_is_named(job, tmp_path):
    write_rows(tmp_path / "in/a.parquet", 1).with_name("b.parquet").symlink_to("gone")
    for source in ("in", "in/*.parquet"):
        assert job(tmp_path / source, tmp_path / "out", succeeds=False).refused("b.parquet")


def test_csv_cells_keep_their_line_ends_in_any_mix_of_files(read, tmp_path):
    cell = "One.\r\nTwo.\nThree."
    for number, end in enumerate(["\r\n", "\n", "\r"]):
        (tmp_path / f"{number}.csv").write_bytes(f'id,text{end}{number},"{cell}"{end}'.encode())
    (tmp_path / "swapped.csv").write_bytes(b"text,id\nFour.,4\r\n")
    (tmp_path / "blank.csv").write_bytes(b"\r\n")
    assert read(tmp_path) == [("0", cell), ("1", cell), ("2", cell), ("4", "Four.")]


def test_csv_of_one_column_with_mixed_line_ends(read, tmp_path):
    (tmp_path / "in.csv").write_bytes(b'text\r\nOne.\n"Three,"\r\n\r\nTwo.\r\n')
    assert read(tmp_path, "text") == [("One.",), ("Three,",), ("Two.",)]


def test_json_lines_with_a_huge_text_and_a_missing_id(job, tmp_path):
    rows = [(2**53 + 1, "Fine."), (float("nan"), "Fine too."), (3, "word " * 4_100_000)]
    lines = (json.dumps({"id": id, "text": text}) for id, text in rows)
    (tmp_path / "in.jsonl").write_text("\n".join(lines))
    job(tmp_path / "in.jsonl", tmp_path / "out")
    statuses = {row["id"]: row["status"] for row in read_rows(tmp_path / "out")}
    assert (statuses[str(2**53 + 1)], statuses["3"]) == ("ok", "too_long")


def test_a_json_lines_file_without_the_text_is_named(job, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.jsonl").write_text('{"text": "Hi."}')
    (tmp_path / "in/b.jsonl").write_text('{"body": "Hi."}')
    assert job(tmp_path / "in", tmp_path / "out", succeeds=False).refused("b.jsonl", "'text'")


@pytest.mark.parametrize("where", ["user = 'ana'", "d ilike 'A!_B' escape '!'"])
def test_where_rules_out_no_folder_that_has_a_wanted_row(read, tmp_path, where):
    write_rows(tmp_path / "d=a_b/a.parquet", 1, user=["ana"])
    assert read(tmp_path, "id", where=where) == [(1,)]


def test_names_that_differ_only_in_case(job, read, tmp_path):
    assert read(write_rows(tmp_path / "in.parquet", 1, Tag=[1], tag=[2]), "id") == [(1,)]
    (tmp_path / "in.jsonl").write_text(
        '{"id": 1, "text": "A.", "n": 1}\n{"id": 2, "text": "B.", "N": 2}'
    )
    assert read(tmp_path / "in.jsonl") == [(1, "A."), (2, "B.")]
    (tmp_path / "in.jsonl").write_text('{"id": 1, "text": "A."}\n{"id": 2, "Text": "B."}')
    assert job(tmp_path / "in.jsonl", tmp_path / "out", succeeds=False).refused("'Text' and 'text'")


def test_csv_with_odd_paths_headers_and_line_ends(read, tmp_path):
    folder = tmp_path / "old [1]"
    folder.mkdir()
    (folder / "a {x}.csv").write_bytes(b"\nid,text\n1,One.")
    (folder / "10:30.csv").write_bytes(b"id, text\n2,Two.")
    (folder / "windows.csv").write_bytes(b'id,text\r\r\n3,Three.\r\r\n4,"Four."\r\r\n')
    assert read(folder / "*.csv") == [("1", "One."), ("2", "Two."), ("3", "Three."), ("4", "Four.")]


def test_nested_values_widen_and_unnamed_siblings_do_not_matter(read, tmp_path):
    write_rows(tmp_path / "a.parquet", 1, p=[Decimal("1.5")], tags=[[]], m=[{"Lang": "en", "n": 1}])
    write_rows(
        tmp_path / "b.parquet",
        2,
        p=[Decimal("12.25")],
        tags=[[{"x": "y"}]],
        m=[{"lang": "zh", "n": "x"}],
    )
    assert read(tmp_path, "p", "tags.x", "m.lang", keep="p,tags,m.lang") == [
        (Decimal("1.5"), [], "en"),
        (Decimal("12.25"), ["y"], "zh"),
    ]
