import csv
import io
import json
import random

import pytest

from clustersum.spark.input.csv_records import records
from tests.corpora import cells, last_record

TEXT = {n: f'Crews met on day {n}, and "agreed". 港口重开。' for n in range(200)}


def lines_of(suffix):
    if suffix == "jsonl":
        rows = (
            json.dumps({"id": id, "text": text}, ensure_ascii=False) for id, text in TEXT.items()
        )
        return [row.encode() for row in rows]
    csv.writer(file := io.StringIO()).writerows([("id", "text"), *TEXT.items()])
    return file.getvalue().encode().splitlines()


@pytest.mark.parametrize("suffix", ["jsonl", "csv"])
def test_a_damaged_line_gets_a_row_until_it_is_mended(job, tmp_path, out, suffix):
    source, lines = tmp_path / f"in.{suffix}", lines_of(suffix)
    sound = b"\n".join(lines)
    lines[-100] = lines[-100][:25]
    lines[-50] = lines[-50].replace(b"Crews", b"Cr\xffews")
    source.write_bytes(b"\n".join(lines))
    assert job(source, out, "--max-rejected", 0, succeeds=False).refused("2 of 200", code=3)
    for _ in range(2):
        job(source, out, "--mode", "update", "--where", "id >= 0")
        assert last_record(out)["dataset_counts"] == {"invalid_record": 2, "ok": 198}
    rejected = [(id, detail) for id, detail in cells(out, "id", "detail") if detail]
    assert [str(id) for id, _ in rejected] == ["150", "None"]
    assert all(source.name in detail for _, detail in rejected)
    source.write_bytes(sound)
    job(source, out, "--mode", "update")
    assert last_record(out)["dataset_counts"] == {"ok": 200}
    source.write_bytes(b"\n".join(lines))
    job(source, out, "--mode", "sync")
    assert ("100", "ok") in [(str(id), status) for id, status in cells(out, "id", "status")]


@pytest.mark.parametrize("suffix", ["jsonl", "csv"])
def test_a_file_in_another_encoding_is_refused(job, tmp_path, out, suffix):
    (tmp_path / "in").mkdir()
    content = b"\n".join(lines_of(suffix))
    (tmp_path / f"in/b.{suffix}").write_bytes(content.decode().encode("gb18030"))
    assert job(tmp_path / "in", out, succeeds=False).refused(f"b.{suffix}", "--encoding")
    (tmp_path / f"in/a.{suffix}").write_bytes(content)
    assert job(tmp_path / "in", out, succeeds=False).refused(f"b.{suffix}", "as the other files")


def test_json_that_is_not_in_lines(job, read, tmp_path, out):
    rows = [{"id": 1, "text": "A."}, {"id": 2, "text": "B."}]
    (source := tmp_path / "in.json").write_text(json.dumps(rows))
    assert read(source) == [(1, "A."), (2, "B.")]
    source.write_text(json.dumps(rows, indent=1))
    assert job(source, out, succeeds=False).refused("in.json", "each line")
    source.write_text('{"id": 1, "text": "A."}\n{"id": 2, "text": "Two on"}{"id": 3}')
    job(source, out)
    assert cells(out, "status") == [("invalid_record",), ("ok",)]


def test_what_spreadsheets_leave_in_a_csv(read, tmp_path):
    (tmp_path / "in.csv").write_bytes(
        b'id,text\r\n1,A.\n   \r\n2,"B.\r\n\r\nC."\r3,D.,\r\n,\r\n,\r\n'
    )
    assert read(tmp_path) == [("1", "A."), ("2", "B.\r\n\r\nC."), ("3", "D.")]


@pytest.mark.parametrize("seed", range(40))
def test_a_cut_record_costs_no_other(seed):
    chance = random.Random(seed)
    texts = ["Plain text", "Yes, quoted", 'A "word"', "Two\nlines here\nor three"]
    rows = [[str(n), chance.choice(texts), "end"] for n in range(30)]
    written = []
    for row in [["id", "text", "last"], *rows]:
        csv.writer(file := io.StringIO()).writerow(row)
        written.append(file.getvalue())
    cut = chance.randrange(30)
    written[cut + 1] = written[cut + 1][: chance.randrange(1, len(written[cut + 1]) - 6)] + "\n"
    _, *found = records(iter(io.StringIO("".join(written), newline="")), ",")
    assert [cells for _, cells in found] == [*rows[:cut], None, *rows[cut + 1 :]]
