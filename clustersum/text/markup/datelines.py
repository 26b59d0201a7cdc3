"""The place, date, agency and byline that stand before a report's first words."""

import re
from collections.abc import Iterator

from clustersum.text.markup.view import Edit

_NAME = r"[A-Z][\w.'’-]*+(?: (?:de |al |of |and )?[A-Z][\w.'’-]*+){0,3}"
_CAPITALS = r"(?!FILE)[A-Z][A-Z.'’-]{2,}+(?:[ /][A-Z][A-Z.'’-]*+){0,3}"
_DATE = r"(?:,? (?:[A-Z][a-z]{2,8}\.? \d\d?|\d\d? [A-Z][a-z]{2,8})(?:,? \d{4})?)?"
_DASH, _NEXT = r"(?:\s*(?:--|[—–―])\s*|\s+-\s+)", r"(?=[\"'“‘A-Z\d$£])"
_SOURCE = r"[A-Z][\w.&'’/ -]{1,40}"
_WIRES = r"(?:CNN[\w. ]{0,20}|AP|AFP|UPI|PTI|Reuters|Xinhua|Bloomberg)"
_AGENCY = re.compile(
    rf"(?:{_NAME}(?:, {_NAME}){{0,2}}?{_DATE},?\s*)?"
    rf"(?:(?:\({_SOURCE}\)|/{_SOURCE}/){_DASH}{_NEXT}|\({_WIRES}\)(?:{_DASH}|:?\s*+)(?![,.]))"
)
_ENGLISH = re.compile(
    rf"(?:(?:By|BY) {_NAME}(?:(?:,| and| for) {_NAME}){{0,3}}(?:{_DASH}| \| ){_NEXT})?"
    rf"(?:{_AGENCY.pattern}|{_CAPITALS}(?:, {_NAME}){{0,2}}?{_DATE}{_DASH}{_NEXT}"
    rf"|(?:{_NAME}, {_NAME}{_DATE}{_DASH}|{_CAPITALS}(?: \({_SOURCE}\):?|:) )(?=(?:The|An?) )"
    rf"|{_NAME}(?:, {_NAME})? -- {_NEXT}(?![^.]{{0,80}} -- ))?"
)
_AGENCY_MARK = re.compile(rf"\((?:{_WIRES}\)|{_SOURCE}\) ?(?:--|—))")
_SENTENCE_START = re.compile(r"\A|[\n\u2029]\s*|[.!?][\"”’']? +")

_STAFF = "(?:记者|記者|通讯员|实习生|编辑|作者)"
_CREDIT = rf"[（(【\[][一-鿿]{{0,8}}?{_STAFF}[^（()）【】\[\]。]{{2,40}}[）)】\]]"
_OUTLET = r"[\w·.（()） －-]"
_NAMES = r"[（(](?:[一-鿿]{2,9}\s?){1,3}[）)]"
_CHINESE = re.compile(
    r"(?:(?:[（(]原标题[：:][^（）\n]{0,80}[）)]|[\[【](?:摘要|导读|导语|)[\]】]"
    r"|(?:导语|导读|核心提示)[：:]|【[^【】\n]{0,20}(?:报道|報導|[讯訊电電網网]"
    r"|消息)[^【】\n]{0,30}】"
    rf"|[一-鿿]{{0,8}}{_CREDIT}(?:--|—+)|{_CREDIT}"
    rf"|(?:{_OUTLET}{{0,30}}?月[\d一-鿿]{{1,3}} ?日 ?(?:专?电|電|[讯訊])"
    rf"(?![影视话脑力池商动子器信网梯竞台流缆源量价站问])(?:\s?{_NAMES})?"
    rf"|{_OUTLET}{{0,20}}?(?:消息|报道|专稿)(?=\s?{_CREDIT})"
    rf"|据?{_OUTLET}{{1,14}}?(?:[报報网網社](?:快?[讯訊](?![息问号])|专?电(?=[\s（(]))"
    r"|(?<![腾騰通资資喜音审视简短闻电])[讯訊](?=[\s（(：:])))"
    rf"(?:\s*(?:本报)?{_STAFF}[一-鿿\s、]{{2,20}}?报道)?"
    r")[\s：:，,]*+)++"
)
_CHINESE_MARK = re.compile(r"[讯訊电電】]|记者|記者|通讯员|编辑|导[语读]|摘要|原标题|核心提示")
_LINE_START = re.compile(r"(?:\A|[\n\u2029])[\s\ufeff]*")
_HEAD = 120  # characters in which a dateline may follow a heading or a byline


def datelines(text: str) -> Iterator[Edit]:
    """At the head of the text, and an agency's wherever another report begins."""
    done = 0
    chinese = not text[:_HEAD].isascii() and _CHINESE_MARK.search(text, 0, _HEAD)
    for line in _LINE_START.finditer(text, 0, _HEAD):
        start = line.end()
        head = chinese and _CHINESE.match(text, start, start + 200)
        head = head or _ENGLISH.match(text, start, start + 200)
        if head and head[0] and start >= done:
            yield start, (done := head.end()), ""
    for mark in _AGENCY_MARK.finditer(text, done):
        for opening in _SENTENCE_START.finditer(text, max(done, mark.start() - 50), mark.start()):
            if found := _AGENCY.match(text, opening.end(), mark.end() + 8):
                yield found.start(), (done := found.end()), ""
                break
