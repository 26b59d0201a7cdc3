import csv
import gzip
import json

import pandas as pd
import pytest

from tests.corpora import ROWS, read_rows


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


def test_a_text_file_keeps_its_id_whatever_else_matches(read, tmp_path):
    (tmp_path / "day=1").mkdir()
    (tmp_path / "day=1/10:30 a+b%20.txt.gz").write_bytes(gzip.compress(b"One.\r\n"))
    (tmp_path / "day=1/empty.txt").touch()
    assert read(tmp_path / "*/*.txt*", where="day = 1") == [
        ("day=1/10:30 a+b%20.txt.gz", "One.\r\n"),
        ("day=1/empty.txt", ""),
    ]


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


def test_csv_with_odd_paths_headers_and_line_ends(read, tmp_path):
    folder = tmp_path / "old [1]"
    folder.mkdir()
    (folder / "a {x}.csv").write_bytes(b"\nid,text\n1,One.")
    (folder / "10:30.csv").write_bytes(b"id, text\n2,Two.")
    (folder / "windows.csv").write_bytes(b'id,text\r\r\n3,Three.\r\r\n4,"Four."\r\r\n')
    assert read(folder / "*.csv") == [("1", "One."), ("2", "Two."), ("3", "Three."), ("4", "Four.")]
