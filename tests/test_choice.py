"""A summary is chosen as a whole, within any budget."""

import random
from itertools import combinations

import numpy as np
import pytest
from tokenizers import Tokenizer

from clustersum.encoding.source import locate
from clustersum.errors import UsageError
from clustersum.selection.search import best_set
from clustersum.settings import DEFAULT_MODEL
from clustersum.text.words import count_words
from tests.corpora import TEXTS, noise


@pytest.fixture(scope="module")
def tokenizer():
    loaded = Tokenizer.from_file(str(locate(DEFAULT_MODEL) / "tokenizer.json"))
    loaded.no_truncation()
    loaded.no_padding()
    return loaded


@pytest.mark.parametrize("seed", range(20))
def test_the_search_finds_the_best_three(seed):
    random = np.random.default_rng(seed)
    worth, pairs = random.normal(size=9), np.triu(random.normal(size=(9, 9)) / 2, 1)
    value = lambda rows: worth[list(rows)].sum() + pairs[np.ix_(rows, rows)].sum()  # noqa: E731
    found = best_set(worth, pairs + pairs.T, np.zeros((9, 0)), np.zeros(0), 3)
    assert tuple(found) == max(combinations(range(9), 3), key=value)


@pytest.mark.parametrize("seed", range(80))
def test_no_budget_is_exceeded(summarizer, tokenizer, seed):
    chance = random.Random(seed)
    text = noise(seed, 20) + " ".join(chance.sample(list(TEXTS.values()), chance.randint(1, 3)))
    limits = {"max_words": 90, "max_chars": 400, "token_budget": 120, "sentences": 4}
    names = chance.sample(sorted(limits), chance.randint(2, 3))
    given = {name: chance.randint(3, limits[name]) for name in names}
    summary = summarizer(encoder="static", pick=chance.choice(["salience", "nearest"]), **given)(
        text
    )
    tokens = tokenizer.encode(summary.summary, add_special_tokens=False)
    sizes = count_words(summary.summary), len(summary.summary), len(tokens), len(summary.sentences)
    assert all(0 < size <= given.get(name, size) for name, size in zip(limits, sizes, strict=True))
    assert all(text[s.start : s.end] == s.text for s in summary.sentences)


def test_a_named_tokenizer_counts_in_the_library_and_in_spark(spark, summarizer, tiny_model):
    from clustersum import summarize

    given = {"token_budget": 60, "budget_tokenizer": tiny_model("bert"), "encoder": "static"}
    summary = summarizer(**given)(TEXTS["harbour"]).summary
    assert 30 < len(summary.replace(" ", "")) <= 60  # its tokens are letters
    frame = spark.createDataFrame([(TEXTS["harbour"],)], "text string")
    assert summarize(frame, **given).first().summary == summary
    with pytest.raises(UsageError, match="tokenizer"):
        summarizer(token_budget=9, budget_tokenizer=__file__)("Hi.")


def test_a_tight_budget_gets_the_main_sentence(summarizer):
    text = (
        "Older voters are twice as likely as young ones to back higher pensions and will decide "
        "the next election, according to a study published on Monday. The study found that older "
        "voters also turn out more often than any other group in every region of the country. "
        "Parties have begun to court older voters with promises on pensions and on care. "
        "A total of 3,028 adults were interviewed."
    )
    assert summarizer(max_words=15)(text).summary.startswith("Older voters are twice as likely")


@pytest.mark.parametrize("name", ["library", "tea"])
def test_a_generous_budget_is_used(summarizer, name):
    words = count_words(TEXTS[name])
    assert count_words(summarizer(max_words=words * 4 // 5)(TEXTS[name]).summary) > words * 0.55
    whole = summarizer(max_words=2 * words)(TEXTS[name])
    assert len(whole.sentences) == whole.sentence_count


def test_he_said_keeps_its_speaker(summarizer):
    text = (
        "Mayor Tom Reed announced on Monday that the city will close the east bridge for a year. "
        "The weather was mild. The engineer Sam Cole objected. "
        "He said the city could repair the east bridge in a month without closing the bridge. "
        "Lunch was served at noon. Buses will take the ring road while the bridge is closed."
    )
    for count in (2, 3, 4):
        summary = summarizer(sentences=count)(text).summary
        assert "He said" not in summary or "Sam Cole" in summary


def test_a_translation_yields_to_a_runner_up(summarizer):
    text = (
        "The port reopened on Monday after a storm closed it for six days. "
        "港口在因风暴关闭六天后于周一重新开放。"
        "Repairs to the sea wall of the port will cost $8 million."
    )
    assert "sea wall" in summarizer(sentences=2)(text).summary


def test_auto_takes_one_sentence_of_each_story(summarizer):
    names = ["harbour", "library", "battery", "metro", "typhoon"]
    summary = summarizer(sentences="auto")("\n".join(TEXTS[name] for name in names))
    found = [name for s in summary.sentences for name in names if s.text in TEXTS[name]]
    assert set(found) == set(names) and len(found) <= 6


def test_a_paraphrase_yields_too(summarizer):
    text = (
        "The government will raise the tax on petrol from next April, the minister said on Monday. "
        "The minister announced on Monday that the government is raising petrol taxes in April. "
        "Lorry drivers called the plan a blow to small firms and threatened to block the roads. "
        "The money will pay for new railway lines in the north of the country."
    )
    summary = summarizer(sentences=3)(text).summary
    assert summary.count("petrol") == 1


def test_a_summary_does_not_depend_on_its_batch(summarizer):
    """So many sentences that Arrow searches them, where Python does for one document."""
    chance = random.Random(0)
    texts = [
        noise(n, 5) + " ".join(chance.sample(list(TEXTS.values()), 1 + n % 3)) for n in range(60)
    ]
    for settings in ({"sentences": 3}, {"max_words": 40, "keywords": True}, {"query": "storm"}):
        own = summarizer(encoder="static", **settings)
        assert own.batch(texts) == list(map(own, texts))
