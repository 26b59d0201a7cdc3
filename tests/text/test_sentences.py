import pytest

from clustersum.text.prose import read_prose
from clustersum.text.sentences import split_sentences
from clustersum.text.shortening import shorten
from clustersum.text.words import count_words, join_sentences, terms
from tests.corpora import noise


def sentences(text, **options):
    view = read_prose(text, verbatim=True).view
    return [text[slice(*view.origin(*span))] for span in split_sentences(view.text, **options)]


@pytest.mark.parametrize(
    "marked",
    [
        "港口今日重开。|货轮陆续进港。|积压预计三天清完。",
        "颱風來了！|學校停課嗎？|是的。",
        "暴雨预警发布\n|全市中小学停课\n|地铁照常运行",
        "This line was wrapped\nby a PDF reader. |Next one.",
        "This line was wrapped\r\nby a PDF reader. |Next one.",
        "她说：“明天开工。”|大家都同意了。",
        "大家都同意了。|“明天开工。”",
        "会议结束了。|Mr. Li agreed. |好。",
        "Dr. Wu paid $3.50 for parts (e.g. bolts). |It worked.",
        "Sales rose.|Costs fell.|Profit doubled.",
        "ROAD CLOSED. |USE EXIT 9.",
        "it broke. |we fixed it.",
        "Write to Jane.Doe@example.com today. |J. K. Brown lives in the U.S. |He is well.",
        'She said: "Stop. It is late." |Nobody moved.',
        "1. Open the valve\n|2. Read the gauge",
        "Поезд ушёл. |Мы остались.",
        "पुल बंद है। |सड़क खुली है।",
        "هل وصلت؟ |نعم.",
        "雨が降った。|試合は中止だ。",
        "Get it from https://port.example/get?Id=42 today. |Use != here?|Yes.",
        "他写了《谁动了奶酪？》一书。|详情见https://a.example/s?id=1。",
        "Sign in\n|We sell tea.",
        "“明天开工。”工头老何笑着说。|大家都同意了。",
        "他说：“开工。”|老何表示，大家都同意了。",
        '"Stop the train!" Ana Li shouted. |Nobody moved.',
        "We won! 🎉🎉 |Thanks to all. ❤️ |See you.",
        "We open on Monday 🎉 |Bread is free all day",
        "决定如下：1.延长营业时间。|2.增配员工。",
        "Dry it for 5 hr. at 40 degrees. |Acme Mfg. Works made it.",
        "See 110 Stat. 1936 and Cal. Civ. Code § 17. |It applies.",
        "He met Bob. |Mr. Wu left. |They went to Iraq. |U.S. officials agreed.",
        "Die Halle ist am 3. Mai fertig und kostet ca. 5 Mio. Euro. |Das ist viel.",
        "今天讨论下个季度的预算 |市场部申请增加两百万",
        "What is new here |• Search is faster |• Dark mode",
        "the lid is stiff\n|the handle stays cool",
        "A 😀 came. |So did 𠀀.",
    ],
)
def test_boundaries(marked):
    assert sentences(marked.replace("|", "")) == [part.strip() for part in marked.split("|")]


def test_hard_wrapped_chinese_is_rejoined():
    text = (
        "港口在停运一周之后终于在今天上午恢复了作业。首批货轮已经陆续进港卸货，码头一片繁忙。" * 3
    )
    wrapped = "\n".join(text[start : start + 25] for start in range(0, len(text), 25))
    assert [s.replace("\n", "") for s in sentences(wrapped)] == sentences(text)


def test_clauses():
    assert sentences("雨停了，路通了；人到了。共3,000人。", clauses=True) == [
        "雨停了，",
        "路通了；",
        "人到了。",
        "共3,000人。",
    ]


@pytest.mark.parametrize("seed", range(200))
def test_spans_are_ordered_trimmed_and_lose_no_word(seed):
    text = noise(seed, 60 if seed % 4 else 900)
    spans = split_sentences(text, clauses=seed % 3 == 0)
    edges = [edge for span in spans for edge in span]
    assert edges == sorted(edges)
    pieces = [text[start:end] for start, end in spans]
    assert all(piece and piece == piece.strip() for piece in pieces)
    assert list(filter(str.isalnum, "".join(pieces))) == list(filter(str.isalnum, text))


@pytest.mark.parametrize(
    ("text", "count"),
    [("(好。" * 300_000, 300_000), ("See table.[" + "204 " * 30 + "]", 2), ("." * 500_000, 0)],
    ids=["unclosed brackets", "numbers", "stops"],
)
def test_text_that_makes_other_splitters_quadratic(text, count):
    assert len(split_sentences(text)) == count


def test_words_are_counted_as_in_a_word_processor():
    assert count_words("A well-known 48-year-old, indeed.") == 4
    assert count_words("她说：“明天用 Spark 开工。”") == 8


@pytest.mark.parametrize(
    ("marked", "words"),
    [
        ("The bridge is closed|, and the road is flooded.", 6),
        ("One two three| four five.", 3),
        ("港口今日重开|，货轮陆续进港。", 8),
        ("Older voters want tax cuts| after a poll of the country.", 7),
        ("The mayor thanked her rival| Sam Example for it.", 6),
        ("After the storm, the port reopened| on Monday morning.", 7),
    ],
)
def test_shorten_cuts_at_a_safe_place(marked, words):
    fits = lambda text: count_words(text) <= words  # noqa: E731
    assert shorten(marked.replace("|", ""), fits) == marked.partition("|")[0]


def test_joining_follows_the_script():
    assert join_sentences(["雨停了。", "“走吧。”", "5点出发。"]) == "雨停了。“走吧。”5点出发。"
    assert join_sentences(["It rained.", "We left."]) == "It rained. We left."


def test_chinese_words_come_from_jieba():
    assert terms("港口今日恢复作业, OK") == ["港口", "今日", "恢复", "作业", "ok"]
