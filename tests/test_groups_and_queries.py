"""The wide shortlist: points across sources, and questions."""

import json
import random

import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage

from clustersum import summarize
from clustersum.errors import UsageError
from clustersum.selection.linkage import average_link
from clustersum.text.words import count_words
from tests.corpora import RETOLD, ROOT, TEXTS, article, cells, noise

HARBOUR = [TEXTS["harbour"], RETOLD["harbour-wire"], RETOLD["harbour-zh"]]


def picks(summary):
    return sorted(sentence.text for sentence in summary.sentences)


@pytest.mark.parametrize("seed", range(10))
def test_average_link_agrees_with_scipy_and_takes_weights(seed):
    random = np.random.default_rng(seed)
    points, weights = random.normal(size=(30, 4)), random.integers(1, 4, 30)
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    tree = linkage(points.repeat(weights, axis=0), "average", "cosine")
    expected = fcluster(tree, 0.6, "distance")[weights.cumsum() - 1]
    found = average_link(points @ points.T, 0.4, weights)
    assert ((found[:, None] == found) == (expected[:, None] == expected)).all()


def test_a_point_is_made_once_and_shared_points_come_first(summarizer):
    summary = summarizer(sentences=3).group(HARBOUR)
    for point in (("six days", "六天"), ("$8 million", "800万")):
        assert sum(any(words in text for words in point) for text in picks(summary)) == 1
    assert len({sentence.cluster for sentence in summary.sentences}) == 3
    assert "six days" in summary.parts[0]


def test_a_translation_adds_no_sentence(summarizer):
    pair = [
        "The port reopened on Monday. Repairs cost $8 million.",
        "港口周一重新开放。维修耗资800万美元。",
    ]
    assert len(summarizer(sentences=3).group(pair).sentences) == 2


@pytest.mark.parametrize("seed", range(24))
def test_a_group_is_the_same_in_any_order_and_keeps_its_limits(summarizer, seed):
    chance = random.Random(seed)
    texts = [*chance.sample([*TEXTS.values(), *RETOLD.values()], 3), noise(seed), None]
    texts += [article(n) for n in range(chance.choice([0, 45]))] + texts[:1]
    length = chance.choice(
        [{"sentences": 4}, {"max_words": chance.randint(4, 150)}, {}, {"sentences": "auto"}]
    )
    how = chance.choice([{}, {"query": "ships"}, {"pick": "nearest"}])
    group = summarizer(encoder="static", **length, **how).group
    summary = group(texts)
    assert summary.status == "ok", summary.detail
    assert picks(summary) == picks(group(chance.sample(texts, len(texts))))
    assert all(texts[s.source][s.start : s.end] == s.text for s in summary.sentences)
    assert count_words(summary.summary) <= length.get("max_words", np.inf)
    indices = [sentence.index for sentence in summary.sentences]
    assert indices == sorted(set(indices)) and indices[-1] < summary.sentence_count
    assert len(indices) == 4 or length != {"sentences": 4}


def test_a_long_summary_of_a_group_has_its_exact_length(summarizer):
    summary = summarizer(encoder="static", sentences=450).group([article(n, 300) for n in range(3)])
    assert len(summary.sentences) == 450


def test_a_group_of_any_size_is_summarized_alike_in_spark(spark, summarizer):
    texts = [*map(article, range(300)), "The Nokia plant closed.", "好。" * 1_400_000]
    rows = [(f"{n:03}", n == 301, text) for n, text in enumerate(texts)]
    frame = spark.createDataFrame(rows, "id string, event boolean, text string")
    given = {"encoder": "static", "sentences": 3, "query": "Nokia"}
    many, huge = summarize(frame, group_by="event", **given).orderBy("event").collect()
    expected = summarizer(**given).group(texts[:-1])
    assert (many.summary, many.detail) == (expected.summary, expected.detail)
    assert "Nokia" in many.summary and "32 of its 301" in many.detail
    assert (huge.status, huge.summary) == ("ok", "好。")


@pytest.mark.parametrize("encoder", ["transformer", "static"])
@pytest.mark.parametrize("length", [{"sentences": 1}, {"max_words": 40}, {}])
@pytest.mark.parametrize("query", ["Nokia", "nokia", "What did they say about Nokia?", "诺基亚"])
def test_a_queried_name_is_in_the_summary(summarizer, encoder, length, query):
    text = (
        TEXTS["library"] + " A kiosk by the door sells old Nokia phones. 门口还有人卖诺基亚手机。"
    )
    summary = summarizer(encoder=encoder, **length)(text, query=query).summary
    assert ("Nokia" if query.isascii() else query) in summary


def test_a_question_finds_its_answer_in_the_other_language(summarizer):
    ask = summarizer(sentences=1)
    assert "190亿元" in ask(TEXTS["metro"], query="How much money was invested in it?").summary
    assert "$8 million" in ask(TEXTS["harbour"], query="修复海堤要花多少钱？").summary


def test_relevance_tells_documents_apart(summarizer):
    texts = TEXTS | RETOLD
    found = summarizer(query="Which ships were held up at the port?").batch(texts.values())
    relevance = dict(zip(texts, (summary.relevance for summary in found), strict=True))
    about = [value for name, value in relevance.items() if "harbour" in name]
    assert 1 >= min(about) > max(v for name, v in relevance.items() if "harbour" not in name) >= 0
    assert summarizer()(TEXTS["tea"]).relevance is None
    with pytest.raises(UsageError, match="pick"):
        summarizer(pick="nearest")(TEXTS["tea"], query="tea")


def test_a_query_column_in_the_job_and_a_query_in_the_command(night, out, command, summarizer):
    options = ("--preset", "default", "--query-column", "q", "--mode", "update", "--sentences", 1)
    for queries in (["coffee", "divers", None], ["medicine", "divers", None]):
        night(*options, id=[1, 2, 3], text=[TEXTS["harbour"]] * 3, q=queries)
        expected = summarizer(sentences=1).batch([TEXTS["harbour"]] * 3, queries=queries)
        assert cells(out, "id", "summary", "relevance") == [
            (n, summary.summary, summary.relevance) for n, summary in enumerate(expected, 1)
        ]
    file = ROOT / "examples/harbour.txt"
    row = json.loads(command("text", file, "--query", "coffee", "--json", "--explain").out)
    assert "coffee" in row["summary"] and row["relevance"] > 0.5
