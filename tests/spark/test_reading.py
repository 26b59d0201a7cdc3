import csv
import datetime
import json

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from clustersum.config import load_settings
from clustersum.spark.reading import Input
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
    assert read(tmp_path, "day") == read(tmp_path / "day=*/*.parquet", "day") == [(1,), (2,)]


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
