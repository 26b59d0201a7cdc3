import datetime
from decimal import Decimal

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyspark.ml.linalg import Vectors

from tests.corpora import ROWS, read_rows, write_articles, write_parquet, write_rows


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


def test_types_of_spark_alone_are_kept(spark, read, tmp_path):
    rows = [("Hi.", Vectors.dense(1.0), datetime.timedelta(days=1))]
    written = spark.createDataFrame(rows, ["text", "vector", "span"])
    written.write.parquet(str(tmp_path / "in"))
    assert read(tmp_path / "in", "*", types=True, keep="vector,span") == written.dtypes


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


def test_names_that_differ_only_in_case(job, read, tmp_path):
    assert read(write_rows(tmp_path / "in.parquet", 1, Tag=[1], tag=[2]), "id") == [(1,)]
    (tmp_path / "in.jsonl").write_text(
        '{"id": 1, "text": "A.", "n": 1}\n{"id": 2, "text": "B.", "N": 2}'
    )
    assert read(tmp_path / "in.jsonl") == [(1, "A."), (2, "B.")]
    (tmp_path / "in.jsonl").write_text('{"id": 1, "text": "A."}\n{"id": 2, "Text": "B."}')
    assert job(tmp_path / "in.jsonl", tmp_path / "out", succeeds=False).refused("'Text' and 'text'")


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


def test_an_unused_reference_column_may_differ(job, tmp_path, out):
    write_rows(tmp_path / "in/a.parquet", 1, reference=[7])
    write_rows(tmp_path / "in/b.parquet", 2, reference=["Seven."])
    job(tmp_path / "in", out)
    assert len(read_rows(out)) == 2


def test_columns_have_the_types_that_spark_would_give_them(spark, read, tmp_path):
    when = datetime.datetime(2026, 1, 2, 3, 4, 5)
    columns = {
        "u8": pa.array([200], pa.uint8()), "u64": pa.array([2**63], pa.uint64()),
        "ms": pa.array([when], pa.timestamp("s")),
        "utc": pa.array([when], pa.timestamp("us", "UTC")),
        "date": pa.array([when.date()], pa.date64()), "span": [datetime.timedelta(1)],
        "view": pa.array(["a"], pa.string_view()),
        "pair": pa.array([[1, 2]], pa.list_(pa.int8(), 2)),
        "map": pa.array([[("k", 1.5)]], pa.map_(pa.string(), pa.float32())),
        "nested": [{"kind": "a", "sizes": [[1]]}], "bytes": pa.array([b"ab"], pa.binary(2)),
    }  # fmt: skip
    write_rows(tmp_path / "a.parquet", 1, **columns)
    legacy = pa.table({"id": [1], "text": ["Hi."], "at": [when]})
    pq.write_table(legacy, tmp_path / "b.parquet", use_deprecated_int96_timestamps=True)
    for name, kept in (("a.parquet", list(columns)), ("b.parquet", ["at"])):
        native = spark.read.parquet(str(tmp_path / name)).select(*kept)
        assert read(tmp_path / name, *kept, keep=kept, types=True) == native.dtypes
        assert read(tmp_path / name, *kept, keep=kept) == [tuple(native.first())]


def test_a_bad_file_among_many_is_named(job, tmp_path, out):
    for number in range(60):
        file = write_rows(tmp_path / f"in/{number}.parquet", number)
    file.write_bytes(file.read_bytes()[:-20])
    assert job(tmp_path / "in", out, succeeds=False).refused("59.parquet")
