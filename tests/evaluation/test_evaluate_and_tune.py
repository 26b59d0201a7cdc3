import json
import random

import pytest

from clustersum import Summarizer
from clustersum.evaluation.corpus import Row, read_examples
from clustersum.evaluation.readability import has_unmet_reference
from clustersum.evaluation.rouge import redundancy, rouge
from clustersum.settings import Settings
from tests.corpora import ROOT, TEXTS, article, sentence, write_parquet

FOOTER = "Crews from the harbour and the railway bring you these reports."


def test_rouge_stems_english_and_scores_chinese_by_character():
    assert rouge("Ships SAILED.", "ship sailing") == [100, 100, 100]
    assert rouge("港口重开", "港口关闭") == pytest.approx([50, 100 / 3, 50])


def test_redundancy():
    assert (redundancy(["a b c", "a b c"]), redundancy(["a b", "c d"])) == (50, 0)


@pytest.mark.parametrize("length", [("--sentences", 2), ("--max-words", 60)])
def test_evaluate_compares_at_the_same_length(spark, command, length):
    arguments = ("evaluate", "--input", ROOT / "examples/sample.jsonl", "--preset", "fast", *length)
    report = json.loads(command(*arguments, "--json").out)
    methods = report["methods"]
    assert (report["documents"], list(methods)) == (
        7,
        ["clustersum", "lead", "random", "centre", "oracle"],
    )
    for scores in methods.values():
        assert scores["rouge1"]["low"] <= scores["rouge1"]["mean"] <= scores["rouge1"]["high"]
        assert scores["sentences"]["mean"] == 2 if length[1] == 2 else scores["words"]["high"] <= 60
    assert (
        methods["oracle"]["rouge2"]["mean"]
        > methods["clustersum"]["rouge2"]["mean"]
        > methods["random"]["rouge2"]["mean"]
    )
    assert "ROUGE-L" in command(*arguments).out


def test_tune_learns_where_a_corpus_puts_its_point(spark, command, tmp_path):
    endings = [f"Verdict: {sentence(random.Random(-n))}" for n in range(120)]
    texts = [f"{FOOTER} {article(n, 8)} {ending}" for n, ending in enumerate(endings)]
    corpus = write_parquet(tmp_path / "in.parquet", text=texts[:100], abstract=endings[:100])
    profile = tmp_path / "profile.json"
    result = command(
        "tune",
        "--input",
        corpus,
        "--output",
        profile,
        "--reference-column",
        "abstract",
        "--sentences",
        1,
        "--preset",
        "fast",
    )
    assert "Use it with --profile" in result.out
    assert FOOTER not in profile.read_text(encoding="utf-8")
    tuned = Summarizer(profile=profile, preset="fast", sentences=8).batch(texts[100:])
    assert all(
        end in s.summary and FOOTER not in s.summary
        for s, end in zip(tuned, endings[100:], strict=True)
    )


def test_tune_says_when_there_is_no_gain(spark, command, tmp_path):
    texts = [article(n, 2) for n in range(24)]
    corpus = write_parquet(tmp_path / "in.parquet", text=texts, reference=texts)
    result = command(
        "tune",
        "--input",
        corpus,
        "--output",
        tmp_path / "p.json",
        "--sentences",
        2,
        "--preset",
        "fast",
    )
    assert "no gain" in result.out
    assert command("tune", "--input", corpus, "--output", corpus).refused("did not write")


def test_evaluate_without_references(spark, command, tmp_path):
    text = "Subscribe to our newsletter for daily updates. " + TEXTS["library"]
    corpus = write_parquet(
        tmp_path / "in.parquet", text=[text], title=["Libraries open on Sundays"]
    )
    arguments = ("evaluate", "--input", corpus, "--preset", "fast", "--max-chars", 300)
    methods = json.loads(command(*arguments, "--json").out)["methods"]
    assert {name: scores["junk"]["mean"] for name, scores in methods.items()} == {
        "clustersum": 0,
        "lead": 100,
    }
    assert 50 < methods["clustersum"]["budget_used"]["mean"] <= 100
    assert "unmet references" in command(*arguments).out
    assert "ROUGE-1" in command(*arguments, "--reference-column", "title").out


def test_an_unmet_reference():
    text = b"The port closed. Ana Whitcombe runs it. Ships waited. Whitcombe apologized. She left."
    [example] = read_examples([Row(text, None, None)], Settings())
    summaries = ([0, 3], [0, 4], [1, 3, 4], [0, 2])
    assert [has_unmet_reference(example, rows) for rows in summaries] == [True, True, False, False]
