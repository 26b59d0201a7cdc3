"""Text as it arrives gives the sentences of its clean prose."""

import html
import random
import re

import pytest

from benchmarks.dressing import DRESSES
from clustersum.text.document import Rejected, read_document
from tests.corpora import TEXTS, noise

A = "The council closed the east bridge on Monday."
B = "Repairs will take six weeks and cost $2 million."
甲, 乙 = "市政府周一关闭了东桥，车辆须绕行。", "维修需要六周，预计花费两千万元。"


def read(text):
    document = read_document(text)
    return [speaker + text for speaker, text in zip(document.speakers, document.texts, strict=True)]


@pytest.mark.parametrize(
    "text",
    [
        f"<p>{A}<p>{B}",
        f"{A}<br/>{B}",
        f"<div class=a><span>The council <b>closed</b> the east\n  bridge on Monday.</span></div><div>{B}</div>",
        f"<html><body><nav><a href=/>Home</a><main><h1>Bridge shut</h1><p>{A}</p><figure><img src=a>"
        f"<figcaption>The bridge in May.</figcaption></figure><p>{B}</p></main><div>Contact us today.</div>",
        f"<html><div>Home</div><div><p>{A}</p><script>var a = '</p>Hi.';</script><p>{B}</p></div><div>© 2027 Us.</div>",
        f"<p>{A}</p><!-- <p>Old text.</p> --><p hidden>Secret text.</p><p>{B}</p><a href='x",
        f"&lt;p&gt;{A}&lt;/p&gt;&lt;p&gt;{B}&lt;/p&gt;",
        f"<![CDATA[{A}&#160;{B.replace('$', '&#x24;')}]]>",
        f"---\ntitle: Bridge\n---\n# Bridge shut\n\n![A bridge](b.png)\n\n- {A}\n\n```\nopen it.\n```\n> {B}\n",
        f"The council closed the [east bridge](https://a.example/b_(c)) on _Monday_. ***{B}***",
        f"{A}[1][12] Repairs will take six weeks [3, 4] and cost $2 million.[citation needed]",
        f"{A}12 {B}3-5",
        f"(CNN){A} {B}",
        f"NEW YORK (AP) — {A} {B}",
        f"Eastmere, New South Wales (CNN) -- {A} {B}",
        f"LONDON, Jan 4 (Reuters) - {A}\nEASTMERE (Reuters) - {B}",
        f"By Sam Example — EASTMERE, Texas - {A} {B}",
        f"WASHINGTON, Jan. 4, 2027 /PRNewswire/ -- {A} {B}",
        f"The council closed the east\n\nAnnual report | Page 4 of 9\n\fbridge on Monday. {B}",
        "    The council closed the east bridge on\n    Monday. Repairs will take six weeks and\n    cost $2 million.",
        "The coun-\ncil closed the east bridge on Monday. Re-\npairs will take six weeks and cost $2 million.",
        f"From: Ana <ana@example.org>\nTo: Bo\nSubject: Bridge\n\nDear Bo,\n\n{A}\n{B}\n\nBest,\nAna Example\n+1 555 010 0199",
        f"{A} {B}\n\nSent from my phone\n\nOn 4 Jan 2027, at 09:00, Bo <bo@example.org>\nwrote:\n\n> Is the bridge open?",
        f"{A} {B}\n\n-----Original Message-----\nFrom: Bo\nSent: Monday\n\nIs the bridge open today or not?",
        f"Hi Bo,\n{A} {B}\n\nThis message is confidential. If you received it in error, notify the sender.",
        f"1\r\n00:00:01,000 --> 00:00:02,000\r\n<i>The council closed</i>\r\nthe east\r\n\r\n2\r\n"
        f"00:00:02,000 --> 00:00:04,000\r\nbridge on Monday. [MUSIC]\r\n- {B}\r\n",
        "0:01\nThe council closed the east\n0:04\nbridge on Monday. Repairs will take six\n0:09\nweeks and cost $2 million.",
    ],
    ids=range(27),
)
def test_english(text):
    assert read(text) == [A, B]


@pytest.mark.parametrize(
    "text",
    [
        f"<p>\u3000\u3000市政府周一关闭了<a href=/a>东桥</a>，\n车辆须绕行。</p><p>{乙}</p>",
        f"新华社北京1月4日电（记者张三、李四）{甲}{乙}",
        f"中新网1月4日电 (记者 张三) {甲}{乙}",
        f"本报讯{甲}{乙}",
        f"\u3000\u3000新浪科技讯 {甲}{乙}",
        f"【环球网报道 记者 张三】{甲}{乙}",
        f"（原标题：东桥关闭）新京报快讯（记者 张三）{甲}{乙}",
        f"市政府周一关闭了东桥［1］，车辆须绕行。[2]{乙}",
        f"{甲}维修需要六\n\n第 3 页 共 9 页\n\n周，预计花费两千万元。",
        f"王经理，您好：\n{甲}{乙}\n此致\n敬礼\n张三\n\n本邮件含有保密信息，如误收请通知发件人。",
        f"WEBVTT\n\n00:01.000 --> 00:02.000\n市政府周一关闭了\n\n00:02.000 --> 00:04.000\n东桥，车辆须绕行。{乙}",
    ],
    ids=range(11),
)
def test_chinese(text):
    assert read(text) == [甲, 乙]


@pytest.mark.parametrize(
    "text",
    [
        f"[00:00:02] Ana Li: {A}\n[00:00:09] Bo: {B}",
        f"Ana Li (00:02): {A}\nBo (00:09): {B}",
        f"Ana Li  9:02 AM\n{A}\n\nBo  9:03 AM\n{B}",
        f"[04/01/2027, 09:01:02] Ana Li: {A}\n[04/01/2027, 09:01:09] Cy joined\n[04/01/2027, 09:02:00] Bo: {B}",
        f"WEBVTT\n\n00:01.000 --> 00:02.000\n<v Ana Li>The council closed\n\n00:02.000 --> 00:03.000\n"
        f"<v Ana Li>the east bridge on Monday.\n\n00:03.000 --> 00:04.000\n<v Bo>{B}",
    ],
    ids=range(5),
)
def test_a_sentence_keeps_its_speaker(text):
    assert read(text) == [f"Ana Li: {A}", f"Bo: {B}"]


def test_a_chinese_chat(summarizer):
    turns = ["大家早上好", "能听到我说话吗？", 甲 + 乙, "[图片]", "好的，谢谢，再见"]
    chat = "".join(
        f"{'张李'[n % 2]}三 2027-01-04 09:0{n}:00\n{said}\n\n" for n, said in enumerate(turns)
    )
    assert summarizer(sentences=2)(chat).summary == f"张三：{甲}{乙}"


@pytest.mark.parametrize(
    "text",
    [
        "If x < 3 and y > 4, then AT&T and R&D; win.",
        "Write to <ana@example.org> about the <NP> tag.",
        "It costs 5 * 3 * 2 dollars, says __init__ in snake_case_name.",
        "As shown in [3], the value a[1] lies in [0, 1].",
        '"[T]he court is wrong," he [sic] said.',
        "Manchester United (MUFC) Chairman Sam Example resigned.",
        "NASA - the space agency - launched it.",
        "腾讯 今日发布了财报。",
        "10:30 Coffee is served in the hall.",
    ],
)
def test_prose_is_left_alone(text):
    assert read(text) == [text]


def test_a_compound_keeps_its_hyphen():
    assert read("The bridge is a well-\nknown sight.") == ["The bridge is a well-known sight."]


@pytest.mark.parametrize("dress", DRESSES)
@pytest.mark.parametrize("name", ["harbour", "library", "tea", "typhoon"])
def test_dress_changes_no_summary(summarizer, dress, name):
    dressed, clean = summarizer(sentences=3).batch(
        [DRESSES[dress](TEXTS[name], random.Random(0)), TEXTS[name]]
    )
    assert dressed.summary == clean.summary


def test_highlights_land_on_the_verbatim_text(summarizer):
    summary = summarizer(sentences=1)("<p>The <b>east</b> bridge &amp; road closed.</p>")
    assert summary.summary == "The east bridge & road closed."
    assert html.escape(summary.sentences[0].text) + "</mark>" in summary._repr_html_()
    assert summary.sentences[0].text == "The <b>east</b> bridge &amp; road closed."


def test_verbatim_leaves_the_text_as_it_is(summarizer):
    assert summarizer(verbatim=True)(f"(CNN){A}[1]").summary.startswith("(CNN)")


MARKS = [
    "<p>", "</p>", "<br>", "<nav>", "<script>", "</script>", "<a href='", "<!--", "&amp;", "&#x41;",
    "**", "_", "\n# ", "](a.b)", "[", "[1]", "-\n", "\f", "\n- 7 -\n", "\n> ", "\nBest,\n", "(AP) -- ",
    "\n00:01.000 --> 00:02.000\n", "\n[09:01] Ana: ", "\nBo: ", "本报讯", "\u2029", "<v Bo>", "•", "🎉 ",
]  # fmt: skip


@pytest.mark.parametrize("seed", range(400))
def test_offsets_are_true_and_no_letter_is_added(summarizer, seed):
    chance = random.Random(seed)
    text = "".join(
        noise(seed * 99 + n, 6) + chance.choice(MARKS) for n in range(chance.randint(1, 25))
    )
    try:
        document = read_document(text)
    except Rejected:
        return
    for row, sentence in enumerate(document.texts):
        letters = iter(html.unescape(document.source[slice(*document.origin(row))]))
        assert all(char in letters for char in re.findall(r"\w", sentence))
    starts = [document.origin(row)[0] for row in range(len(document.texts))]
    assert starts == sorted(starts)
    summary = summarizer(encoder="static", max_words=chance.randint(1, 30))(text)
    assert summary.status == "ok", summary.detail
    assert all(text[s.start : s.end] == s.text != "" for s in summary.sentences)
