import json

import numpy as np
import pytest

from clustersum.errors import UsageError
from clustersum.salience.model import load_profile
from clustersum.salience.profile import SHIPPED, Profile
from clustersum.text.bag import Bag
from clustersum.text.document import read_document
from clustersum.text.flaws import FLAWS, find_flaws
from clustersum.text.furniture import CUES
from tests.corpora import TEXTS


@pytest.mark.parametrize(
    ("line", "story"),
    [
        ("Subscribe to our newsletter for daily updates.", "library"),
        ("By Sam Example, City Reporter", "library"),
        ("Photo: The central library on a Saturday morning.", "library"),
        ("Home | News | City | Libraries", "library"),
        ("欢迎关注我们的公众号，获取更多春茶资讯。", "tea"),
        ("By continuing to browse, you agree to our use of cookies.", "library"),
        ("The city's central library will open on Sundays. Photograph: The council", "library"),
        ("FILE - Visitors queue outside the city's central library in March.", "library"),
        ("Subject: City libraries will open on Sundays", "library"),
        ("Annual report of the city libraries      Page 4", "library"),
        ("---\ntitle: City libraries will open on Sundays\n---", "library"),
        ("```\nopen the city libraries on Sundays\n```", "library"),
        ("▲颱風過後，南灣縣市區路樹倒塌，滿目瘡痍。", "typhoon"),
        ("图为青岭县茶农采摘春茶。", "tea"),
    ],
)
def test_furniture_above_a_story_is_passed_over(summarizer, line, story):
    for length in ({}, {"sentences": 4}, {"max_words": 1000}):
        assert summarizer(**length)(f"{line}\n{TEXTS[story]}").sentences[0].start > len(line)


def test_no_clause_of_a_subscription_line_is_taken(summarizer):
    line = "扫描二维码关注青岭日报，获取更多青岭县春茶产量和收购价的资讯。"
    summary = summarizer(unit="clause", max_words=1000)(f"{line}\n{TEXTS['tea']}")
    assert summary.sentences[0].start > len(line)


def test_a_chat_is_not_summarized_by_its_greetings(summarizer):
    chat = (
        "[09:01] ana: Morning all\n[09:01] bo: Hey\n"
        "[09:02] ana: The nightly export failed because the disk is full\n"
        "[09:04] bo: Oh no\n[09:40] bo: I cleared the disk and the export has finished"
    )
    assert [s.index for s in summarizer(sentences=2)(chat).sentences] == [2, 4]


@pytest.mark.parametrize(
    ("sentence", "flaws"),
    [
        ("He added that the bridge would reopen on Friday.", ["leans"]),
        ("对此，市交通局表示将尽快安排人员进行抢修。", ["leans"]),
        ('We will rebuild every house in the town."', ["stray_quote"]),
        ("Latest figures from the region", ["fragment"]),
        ("扫码支付正在改变许多小商贩做生意的方式。", []),
        ("Advertisement revenue fell by a third last year.", []),
        ("This paper describes a method for aligning sentences.", []),
        ("By Friday, the council had repaired most of the road.", []),
        ("The editor of the local newspaper resigned on Monday.", []),
    ],
)
def test_flaws(sentence, flaws):
    document = read_document(sentence)
    found = find_flaws([document], Bag(document.normalized).having(CUES))[0]
    assert [FLAWS[number] for number in np.flatnonzero(found)] == flaws


def test_a_title_pulls_its_sentence_in(summarizer):
    two = summarizer(sentences=2)
    assert "Opponents" not in two(TEXTS["library"]).summary
    assert "Opponents" in two(TEXTS["library"], title="Opponents want urgent road repairs").summary


@pytest.mark.parametrize("encoder", ["transformer", "static"])
@pytest.mark.parametrize("names", [("harbour", "library", "battery"), ("metro", "tea", "typhoon")])
def test_each_glued_story_gets_a_sentence(summarizer, encoder, names):
    summary = summarizer(sentences=3, encoder=encoder)(" ".join(TEXTS[name] for name in names))
    assert all(
        s.text[-12:] in TEXTS[name] for s, name in zip(summary.sentences, names, strict=True)
    )


def test_keywords_mark_their_cluster(summarizer):
    summary = summarizer(sentences=2, keywords=True)(TEXTS["library"] + "\n" + TEXTS["tea"])
    assert "libraries" in summary.keywords[0]
    assert "春茶" in summary.keywords[1]
    assert not {"the", "的"} & {word for words in summary.keywords for word in words}


def test_a_profile_survives_a_round_trip():
    assert Profile.load(None).to_json() == SHIPPED.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"version": 99}, "upgrade"), ({"format": "x"}, "not a profile"), ({"hidden": {}}, "damaged")],
)
def test_a_wrong_profile_is_refused(tmp_path, change, cause):
    file = tmp_path / "profile.json"
    file.write_text(json.dumps(json.loads(SHIPPED.read_bytes()) | change))
    with pytest.raises(UsageError, match=cause):
        load_profile(file)
