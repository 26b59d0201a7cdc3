"""Ordinary mistakes cost no stored row."""

import json

import pytest

from tests.corpora import TEXTS, cells, read_rows, write_rows

UPDATE, OVERWRITE = ("--mode", "update"), ("--mode", "overwrite")


def test_overwrite_needs_the_outputs_partitions(night, out):
    night("--partition-by", "day", id=[1, 2], text=["A.", "B."], day=["x", "y"])
    refusal = night(*OVERWRITE, id=[3], text=["C."], day=["z"], succeeds=False)
    assert refusal.refused("give --partition-by day")
    assert cells(out, "id") == [(1,), (2,)]


def test_overwrite_needs_rows(job, tmp_path, out):
    source = write_rows(tmp_path / "in.parquet", 1, 2)
    job(source, out)
    (tmp_path / "nothing").mkdir()
    assert job(tmp_path / "nothing", out, *OVERWRITE, succeeds=False).refused("no rows")
    assert job(source, out, *OVERWRITE, "--where", "id > 9", succeeds=False).refused("no rows")
    assert cells(out, "id") == [(1,), (2,)]


def test_the_advice_on_a_repeated_id_leads_to_a_working_night(night, out):
    night(id=[1, 2, 2], text=["Other day.", "Twice.", "Stored."])
    tonight = {"id": [2, 2], "text": ["Old.", "New."], "seen": [9, 10]}
    refusal = night(*UPDATE, **tonight, succeeds=False)
    assert refusal.refused("2 (2 rows)", "--version-column")
    assert "overwrite" not in refusal.err
    night(*UPDATE, "--version-column", "seen", **tonight)
    assert cells(out, "id", "summary") == [(1, "Other day."), (2, "New.")]
    assert night(*UPDATE, id=[None, 3], text=["A.", "B."], succeeds=False).refused("null")


def test_without_ids_no_stored_row_vanishes(night, out):
    night(*UPDATE, text=["Same.", "Same.", "Own."])
    night(*UPDATE, "--keep", "url", text=["Same.", "Same."], url=["a", "b"])
    for _ in range(2):
        night(*UPDATE, "--keep", "url", text=["Same.", "Own."], url=["c", "d"])
    expected = [("Own.", "d"), ("Same.", "a"), ("Same.", "b"), ("Same.", "c")]
    assert cells(out, "summary", "url") == expected


def test_a_group_forgets_no_document(night, command, out):
    options, names = (*UPDATE, "--group-by", "event"), ["harbour", "library", "tea", "metro"]

    def event(*ids):
        return {"id": ids, "text": [TEXTS[id] for id in ids], "event": [7] * len(ids)}

    night(*options, **event(*names[:3]))
    before = read_rows(out, "event")
    assert night(*options, **event("metro"), succeeds=False).refused("group 7", "forget")
    assert command("delete", out, "--ids", "tea").refused("'tea'", "group 7")
    assert read_rows(out, "event") == before
    night(*options, **event(*names))
    assert cells(out, "source_ids") == [(sorted(names),)]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (("--id-column", "key"), "kind of id"),
        (("--group-by", "id"), "kind of id"),
        (("--keep", "n"), "bigint in the output but string tonight"),
    ],
)
def test_rows_that_cannot_be_matched_are_refused(night, options, words):
    night("--keep", "n", id=[1], text=["A."], n=[1])
    refusal = night(*UPDATE, *options, id=[1], key=[1], text=["A."], n=["x"], succeeds=False)
    assert refusal.refused(words)


def test_the_outcome_file_tells_each_ending(night, out, tmp_path):
    file = tmp_path / "outcome.json"

    def ending(*options, text="Hi there."):
        result = night("--outcome-file", file, *options, text=[text], succeeds=False)
        stored = json.loads(file.read_bytes())
        assert stored["exit_code"] == result.code and (stored["message"] or "") in result.err
        return stored["outcome"]

    endings = [ending(text=""), ending("--sentences", 0), ending(), ending()]
    assert endings == ["rejected", "refused", "published", "refused"]
    file.write_text("mine")
    assert night("--outcome-file", file, text=["Hi."], succeeds=False).refused("no outcome file")
    assert night("--outcome-file", out / "_x", text=["Hi."], succeeds=False).refused("lies in")
    assert file.read_text() == "mine"
