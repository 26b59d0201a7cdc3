import pickle
import random
from unittest.mock import Mock

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from clustersum import Summarizer
from clustersum.errors import UsageError
from clustersum.steps import pick as pick_step
from clustersum.text.prose import read_prose
from clustersum.text.sentences import split_sentences
from clustersum.text.words import count_words, identity, normalize
from tests.corpora import COOKING, SPACE, TEXTS, article, noise

METHODS = [
    {},
    {"encoder": "static"},
    {"keep_first": True},
    {"algorithm": "gmm", "pca": 2},
    {"pick": "nearest", "distance": "euclidean", "min_length": 41, "keep_first": True},
    {"pick": "member", "restarts": 3, "strip_punctuation": True},
]


@pytest.mark.parametrize("text", ["", " \n", "……", None])
def test_text_without_words_is_empty(summarizer, text):
    summary = summarizer()(text)
    assert (summary.status, summary.summary, summary.sentences) == ("empty", None, [])


@pytest.mark.parametrize(
    "text", [b"caf\xe9 au lait", "half \ud83d pair", "\ufffd" * 9 + "a", 17], ids=repr
)
def test_undecodable_text_is_invalid(summarizer, text):
    assert summarizer()(text).status == "invalid_text"


def test_the_length_limit_is_exact(summarizer):
    text = article(0).ljust(2_000_000)
    assert [s.status for s in summarizer().batch([text, text + " "])] == ["ok", "too_long"]


@pytest.mark.parametrize("method", METHODS, ids=str)
@pytest.mark.parametrize(
    "text",
    [
        "Yes. No. Maybe later.",
        "港口今日重开。货轮陆续进港。积压预计三天清完。",
        "甲方向乙方交付货物，" * 56 + "完毕。",
        "Click here.",
    ],
    ids=lambda text: text[:5],
)
def test_any_word_gives_a_summary(summarizer, method, text):
    assert summarizer(**method)(text).summary


@pytest.mark.parametrize("method", METHODS, ids=str)
def test_exactly_the_number_asked_for(summarizer, method):
    for asked in range(1, 8):
        indices = [
            s.index for s in summarizer(sentences=asked, **method)(" ".join(COOKING)).sentences
        ]
        assert indices == sorted(set(indices))
        assert len(indices) == min(asked, 6)


@pytest.mark.filterwarnings("error")
def test_repeats_count_once(summarizer):
    sentence = "The east bridge stays closed until Friday."
    summary = summarizer(sentences=3)(f"{sentence} " * 7 + sentence.upper().replace(" ", "  "))
    assert (summary.summary, summary.sentence_count) == (sentence, 8)


@pytest.mark.parametrize(
    ("settings", "length", "taken"),
    [
        ({"ratio": 0.2}, 4, 1),
        ({}, 3, 1),
        ({}, 15, 3),
        ({}, 90, 10),
        ({"ratio": 0.2, "encoder": "static"}, 2000, 400),
    ],
)
def test_lengths(summarizer, settings, length, taken):
    text = " ".join(f"Pump {n} of hall {n % 7} was checked." for n in range(length))
    assert len(summarizer(**settings)(text).sentences) == taken


def test_text_without_stops_still_gets_a_short_summary(summarizer):
    text = " ".join(f"so then we checked pump {i}" for i in range(200))
    assert 0 < len(summarizer()(text).summary) < len(text) / 4


def test_radical_forms_embed_as_characters_and_come_out_verbatim(summarizer):
    radicals, plain = summarizer(vectors="summary").batch(
        ["使⽤模型⽣成摘要。", "使用模型生成摘要。"]
    )
    assert radicals.summary == "使⽤模型⽣成摘要。"
    assert (radicals.summary_vector == plain.summary_vector).all()


@pytest.mark.parametrize(
    "settings", [{"sentences": "auto"}, {"sentences": "auto", "pick": "nearest"}, {}], ids=str
)
@pytest.mark.parametrize("mixed", [False, True])
def test_two_topics_give_one_sentence_each(summarizer, settings, mixed):
    sentences = (
        [s for pair in zip(COOKING, SPACE, strict=True) for s in pair] if mixed else COOKING + SPACE
    )
    chosen = summarizer(**settings)(" ".join(sentences)).sentences
    assert sorted(sentence.text in COOKING for sentence in chosen) == [False, True]


@pytest.mark.parametrize("seed", range(90))
def test_invariants_on_any_text(summarizer, seed):
    chance = random.Random(seed)
    text = noise(seed) + chance.choice(["", *TEXTS.values()]) + noise(-seed)
    length = chance.choice(
        [
            {"sentences": chance.randint(1, 9)},
            {"max_words": chance.randint(1, 90)},
            {"sentences": 3, "max_words": 25},
            {"sentences": "auto"},
        ]
    )
    summary = summarizer(**length, **METHODS[seed % len(METHODS)], keywords=seed % 4 == 0)(text)
    prose = read_prose(text).view.text
    distinct = {identity(normalize(prose[start:end])) for start, end in split_sentences(prose)}
    assert summary.status == ("ok" if distinct else "empty"), summary.detail
    assert all(text[s.start : s.end] == s.text for s in summary.sentences)
    assert bool(summary.summary) == bool(distinct)
    if "max_words" in length:
        assert count_words(summary.summary or "") <= length["max_words"]
    elif length["sentences"] != "auto":
        assert len(summary.sentences) == min(length["sentences"], len(distinct))


def test_a_summary_ignores_its_neighbours_and_what_came_before(summarizer):
    texts = [*TEXTS.values(), article(1, 300)]
    together = summarizer(sentences=3).batch(texts)
    fresh = Summarizer(sentences=3)
    assert [fresh(text) for text in reversed(texts)] == together[::-1]


def test_one_failing_document_leaves_the_others(summarizer, monkeypatch):
    texts = [TEXTS["tea"], TEXTS["harbour"]]
    expected, join = summarizer().batch(texts), pick_step.join_sentences
    monkeypatch.setattr(
        pick_step, "join_sentences", lambda s: t if not (t := join(s)).isascii() else 1 / 0
    )
    good, bad = summarizer().batch(texts)
    assert (good, bad.status) == (expected[0], "failed")
    assert "ZeroDivisionError" in bad.detail


def test_a_sentence_that_breaks_the_model_fails_only_its_document(
    summarizer, resources, monkeypatch
):
    encode = resources.model.transformer.encode
    monkeypatch.setattr(
        resources.model.transformer,
        "encode",
        lambda texts: 1 / 0 if any("yeast" in t.lower() for t in texts) else encode(texts),
    )
    summaries = summarizer(pick="nearest").batch([" ".join(COOKING), " ".join(SPACE)])
    assert [summary.status for summary in summaries] == ["failed", "ok"]


def test_only_a_shortlist_is_embedded(summarizer, resources, monkeypatch):
    seen, encode = [], resources.model.transformer.encode
    monkeypatch.setattr(
        resources.model.transformer, "encode", lambda texts: seen.extend(texts) or encode(texts)
    )
    summarizer(sentences=50)(TEXTS["harbour"])
    assert seen == []
    summarizer(sentences=3).batch([article(0, 40)] * 2)
    assert 3 < len(seen) <= 5


@pytest.mark.parametrize(
    "column", [pd.Series, lambda v: pd.Series(v, dtype="string"), pl.Series, pa.array, iter]
)
def test_batch_takes_columns(summarizer, column):
    assert summarizer().batch(column([TEXTS["tea"], None])) == summarizer().batch(
        [TEXTS["tea"], ""]
    )


def test_batch_refuses_a_lone_text(summarizer):
    with pytest.raises(UsageError, match="list or a column"):
        summarizer().batch("One text.")


def test_vectors_and_elbow(summarizer):
    text, two = " ".join(COOKING + SPACE), summarizer(sentences=2)
    assert two.sentence_vectors(text).shape == (2, 384)
    every = summarizer(sentences=12).sentence_vectors(text)
    assert np.allclose(two.document_vector(text), every.mean(axis=0), atol=1e-6)
    drops = -np.diff(two.elbow(text, 4))
    assert len(drops) == 3
    assert drops[0] > 1.5 * drops[1]


def test_asking_for_vectors_or_an_explanation_changes_no_summary(summarizer):
    for text in TEXTS.values():
        plain = summarizer(sentences=3)(text)
        explained, every = summarizer(sentences=3).explain(text)
        assert summarizer(sentences=3, vectors="summary,document")(text) == plain == explained
        assert len(every) == plain.sentence_count


def test_a_group_names_each_source(summarizer):
    texts = [TEXTS["harbour"], None, TEXTS["library"], TEXTS["harbour"]]
    summary = summarizer(sentences=2).group(texts)
    assert [s.source for s in summary.sentences] == [0, 2]
    assert all(texts[s.source][s.start : s.end] == s.text for s in summary.sentences)


def test_a_notebook_shows_markup_as_text(summarizer):
    html = summarizer(sentences=1)(
        "The <script>x()</script> tag was removed. It was <b>old</b>."
    )._repr_html_()
    assert html.count("<mark") == 1
    assert "<script>" not in html
    assert "&lt;b&gt;" in html


def test_a_used_summarizer_travels_to_another_process_as_its_settings():
    summarizer = Summarizer(sentences=2)
    before, sent = summarizer(TEXTS["tea"]), pickle.dumps(summarizer)
    assert len(sent) < 5000
    assert pickle.loads(sent)(TEXTS["tea"]) == before


def test_what_is_not_a_list_of_texts_is_refused(summarizer):
    for wrong in ("One text.", {"a": "One text."}):
        with pytest.raises(UsageError, match="list or a column"):
            summarizer().group(wrong)
    with pytest.raises(UsageError, match="fewer titles than texts"):
        summarizer().batch(["A.", "B."], ["Title"])


def test_utf16_is_not_taken_for_utf8(summarizer):
    assert summarizer()("The port reopened.".encode("utf-16-le")).status == "invalid_text"


@pytest.mark.parametrize("fault", [ImportError, MemoryError, OSError])
@pytest.mark.parametrize("step", ["shortlist.read_document", "pick.join_sentences"])
def test_a_machines_fault_is_not_a_documents(summarizer, monkeypatch, step, fault):
    monkeypatch.setattr(f"clustersum.steps.{step}", Mock(side_effect=fault))
    with pytest.raises(fault):
        summarizer()(TEXTS["tea"])


def test_a_large_batch_is_shared_among_processes(summarizer, monkeypatch):
    own = summarizer(encoder="static", sentences=2)
    texts = [*TEXTS.values(), None, 7] * 3
    expected = own.batch(texts)
    monkeypatch.setattr(own._resources.model, "threads", 2)
    for name in ("_LEAST_SIZE", "_SIZE_OF_A_PROCESS", "BATCH_SIZE"):
        monkeypatch.setattr(f"clustersum.steps.processes.{name}", 5000)
    monkeypatch.setattr("clustersum.steps.processes.shortlist", None)  # so not in this process
    assert own.batch(iter(texts)) == expected
