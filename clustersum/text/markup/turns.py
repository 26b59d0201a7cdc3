"""Calls, meetings and chats: who speaks each turn, without time stamps and system notices."""

import re
from collections import Counter
from typing import NamedTuple

from clustersum.text.markup.view import BREAK, Edit, View, lines_of

_DAY = r"(?:\d{1,4}[-/.年]\d\d?[-/.月]\d{1,4}日?,? ?T?|Today at |Yesterday at )"
_TIME = rf"{_DAY}?(?:[上下]午)?\d\d?:\d\d(?::\d\d)?(?:[.,]\d+)?(?:\s?[AaPp]\.?[Mm]\.?)?"
_STAMP = rf"[\[(（【]?{_TIME}(?: ?[-–] ?{_TIME})?[\])）】]?"
_NAME = (
    r"(?![一-鿿]{9})[^\W\d_][\w.'’@-]{0,24}+(?: (?!\d+[-/.:年]"
    r"|\(\d+:)[A-Z\d(][\w.'’()-]{0,24}+){0,3}|\+\d[\d ()-]{6,18}\d"
)
_FORMS = re.compile(
    rf"\u200e?(?:(?P<stamp>{_STAMP})(?: ?[-–] | *)(?:<(?P<nick>[^\s<>]{{1,30}})> "
    rf"|(?P<name>{_NAME})(?:(?P<colon>: ?|：)|$))?"
    rf"|(?P<above>{_NAME})(?:\(\d+\))?(?: [-–—] |\s*)(?P<after>{_STAMP})(?:: ?|：|$)"
    rf"|(?P<plain>{_NAME})(?: \([^()]{{1,150}}\))?(?P<plain_colon>: |：|:(?![/\d])))"
)
_NOTICE = re.compile(
    r"(?i)\W*(?:<(?:media|attached)[^<>]*>|(?:image|video|audio|sticker|gif|document) omitted"
    r"|(?:this message was|you) deleted(?: this message)?|missed (?:voice|video) call"
    r"|messages (?:and calls |to this )?.{0,30}end-to-end.*|\[(?:图片|表情|语音|视频|文件"
    r"|动画表情|红包|链接)\]"
    r"|.{1,40} (?:has )?(?:joined|left|quit|entered)(?: the (?:chat|call|meeting|group|channel"
    r"|room)| #\S+| \(.*\))?"
    r"|.{1,30}(?:撤回了一条消息|加入了?群聊|退出了?群聊|[加进]入了?会议|离开了?会议)"
    r"|recording (?:started|stopped|in progress))\W*"
)
_SOUND = re.compile(
    r"(?i) ?(?:\{[a-z]{3,15}\}|[\[(](?:inaudible|unintelligible|crosstalk|laugh\w*|applause|music"
    r"|pause|silence|cough\w*|sighs?)(?: [\d:]+)?[\])]|<this message was edited>|[（(](?:笑"
    r"|掌声)[）)])"
)


class Turn(NamedTuple):
    start: int  # in the first text
    label: str  # as it is written before a sentence, such as "Ana: "
    lasting: bool  # beyond its paragraph; a Chinese label may be a mere heading, such as 价格：


class _Line(NamedTuple):
    start: int
    end: int
    speech: int  # where what is said starts
    label: str
    stamped: bool


def is_talk(text: str) -> bool:
    """Whether lines open with stamps, or with names that come again."""
    if "\n" not in text or text.count(":", 0, 4000) + text.count("：", 0, 4000) < 2:
        return False
    lines = [line for line in map(str.strip, text[:12_000].split("\n")) if line]
    found = [_line(line, 0, len(line), line) for line in lines if ":" in line or "：" in line]
    names = Counter(line.label for line in found if line.label)
    # A timetable's lines open with times too, but bare ones, and with no name.
    stamps = sum(
        line.stamped and bool(line.label or line.speech == line.end or text[0] in "[(【")
        for line in found
    )
    if stamps > 1 and 4 * stamps >= len(lines):
        return True
    recurring = [count for count in names.values() if count > 1]
    if len(recurring) > 2 and len(set(recurring)) == 1 and not next(iter(names)).isascii():
        return False  # the same headings for each item of a list
    if len(names) > 1 and recurring and 4 * names.total() >= 3 * len(lines):
        return 3 * sum(recurring) > names.total()
    return len(recurring) > 1 and sum(recurring) >= max(5, 0.7 * names.total())


def without_labels(view: View) -> tuple[View, list[Turn]]:
    text = view.text
    lines = [_line(text, *line) for line in lines_of(text) if line[2]]
    inline = sum(line.stamped and bool(line.label) and line.speech < line.end for line in lines)
    named = 2 * inline > sum(line.stamped for line in lines)
    edits: list[Edit] = []
    turns = []
    for start, end, speech, label, stamped in lines:
        if (named and stamped and not label) or (
            end - speech < 200 and _NOTICE.fullmatch(text, speech, end)
        ):
            edits.append((start, end, BREAK))
        elif speech > start:
            edits.append((start, speech, BREAK if label else ""))
        if label:
            turns.append(Turn(view.origin(start, start + 1)[0], label, stamped or label.isascii()))
    return view.edited(edits).without(_SOUND), turns


def _line(text: str, start: int, end: int, line: str) -> _Line:
    start = text.index(line, start)
    form = _FORMS.match(line)
    if not form:
        return _Line(start, start + len(line), start, "", False)
    name = form["nick"] or form["name"] or form["above"] or form["plain"]
    colon = form["colon"] or form["plain_colon"] or (": " if (name or "").isascii() else "：")
    stamped, speech = bool(form["stamp"] or form["after"]), start + form.end()
    if stamped and not name and form.end() == len(line):  # a stamp may interrupt a sentence
        return _Line(start, end, end, "", True)
    return _Line(start, start + len(line), speech, name + colon if name else "", stamped)
