"""What makes a sentence read badly out of its place, which word overlap cannot see."""

import re

import numpy as np

from clustersum.text.document import Document

FLAWS = ("furniture", "leans", "stray_quote", "fragment", "question")

# Bylines, captions, navigation and subscription lines. All patterns read normalized text.
_FURNITURE_START = re.compile(
    r"\W*(?:(?:By|BY) [A-Z][\w.'-]+(?: [A-Z][\w.'-]+){1,2}(?:\W*$| ?[,|]| (?:and|for|in) [A-Z])"
    r"|(?i:(?:photo(?:graph)?s?|images?|pictures?|video|credits?|source|caption|related"
    r"|read(?: more)?|see also|watch|updated|published|posted|editor's note|tags?|file photo)"
    r"\s?[:|]"
    r"|image (?:caption|copyright|source)|media (?:caption|playback)|(?:figure|fig\.|table) \d+[:.]"
    r"|advertisement\W*$|skip to|share (?:this|on)\b|follow (?:us|@|\w+(?: \w+)? on )|read more\b"
    r"|(?:please )?(?:subscribe|sign up|(?:sign|log) in (?:or|to read)"
    r"|(?:click|tap) (?:here|to|for)"
    r"|download (?:our|the \w+ app))\b"
    r"|copyright (?:©|\(c\)|\d)|thanks? (?:you )?for (?:reading|subscribing)|story continues)"
    r"|(?:原标题|来源|作者|编辑|责任编辑|责编|编审|审核|校对|记者|摄影|图片?|文|图片来源|资料图片?"
    r"|相关阅读|延伸阅读|免责声明|声明)\s?[:|/丨】]"
    r"|图为|[上下左右]图|资料图|扫描二维码|分享到|返回首页|查看更多"
    r"|(?:点击|扫码|长按)(?:这里|查看|进入|下载|关注|阅读|识别|[上下]方|蓝字))"
)
_FURNITURE_INSIDE = re.compile(
    r"©|\b(?:our (?:\w+ ){0,2}newsletters?|click here|all rights reserved|we use cookies"
    r"|getty images|(?:sign up|subscribe) (?:for|to) .{0,40}newsletters?"
    r"|(?:site|website) uses cookies|contributed (?:reporting|to this (?:report|story|article))"
    r"|(?:to|in) your inbox|enable javascript|ap photo|hide caption|pictured (?:above|below)"
    r"|terms of (?:use|service) and privacy)\b"
    r"|(?:欢迎|请|敬请|扫码)(?:关注|订阅|点击|下载)|(?:关注|订阅)我们|责任编辑|版权所有"
    r"|未经(?:授权|许可).{0,8}转载"
    r"|转载请|(?:谢绝|严禁|禁止).{0,6}转载|仅供参考|供图|[/ ]摄\W*$"
    r"|不构成投资建议|不代表.{0,12}(?:观点|立场)"
)
# Searching every sentence is slow, so only those with one of these words are searched.
_FURNITURE_CUES = frozenset(
    "newsletter click reserved cooky getty contributed inbox javascript photo caption pictured "
    "privacy copyright 关注 订阅 点击 下载 责任编辑 编辑 版权所有 转载 "
    "供图 摄 不构成 建议 观点 立场 仅供参考 参考".split()
)
_LEANS = re.compile(
    r"\W*(?:(?:He|She|They|His|Her|Their|Its|That|These|Those|Such|But|And|Or|So|Yet|However|Also"
    r"|Then|Instead|Meanwhile|Moreover|Furthermore|Nevertheless|Nonetheless|Therefore|Thus|Hence"
    r"|Still,?|Otherwise|Besides|Similarly|Likewise|Additionally|In addition,|As a result,"
    r"|For (?:example|instance)|In (?:contrast|other words)|On the other hand|The latter"
    r"|It(?! (?:is|was|has been|can be|seems) \w+ (?:that|to)\b)"
    r"|This(?! (?:paper|article|work|study|report|week|month|year|morning)\b))(?!\w)"
    r"|对于?[此这]|为此|因此|由此|至此|据此|此外|此后|此举|另外|同时|与此同时|随后|然后"
    r"|于是|所以|但|可是|然而|不过|而且?"
    r"|并且|其中|其次|否则|例如|比如|也就是说|除此"
    r"|他(?!人)|她|它|这(?:些|样|也|就|是|一|种|让|使|意味)|上述|后者)"
)
_QUOTE_THEN_PRONOUN = re.compile(r"[\"”],? (?:s?he|they) (?:said|says|added|told|wrote)\b|”[他她]")
_ENDINGS = frozenset(".!?。…।؟")
_CLOSERS = "\"'”’)」』] "
_MOST_FURNITURE_WORDS = 70  # a longer one is a real sentence with a byline stuck to it
_LEAST_WORDS = 6
_LEAST_HAN_WORDS = 12
_LONGEST_QUOTATION = 6  # in sentences; after that its closing quote is taken to be missing


def find_flaws(document: Document, sentence_terms: list[list[str]]) -> np.ndarray:
    """One row for each sentence, one column of 0 or 1 for each of FLAWS."""
    rows = []
    in_quotation = 0  # whoever speaks there is named in another sentence
    for text, words, terms in zip(document.normalized, document.words, sentence_terms, strict=True):
        last = text.rstrip(_CLOSERS)[-1:]
        straight = text.count('"')
        plain = text.isascii()
        quoted = straight or not plain
        unclosed = straight % 2 or (0 if plain else text.count("“") - text.count("”"))
        stray = unclosed or in_quotation or text.count("(") != text.count(")")
        opens = unclosed > 0 and not in_quotation and text[-1] != '"'
        in_quotation = _LONGEST_QUOTATION * opens if unclosed else max(0, in_quotation - 1)
        short = words < (_LEAST_WORDS if words * 2 < len(text) else _LEAST_HAN_WORDS)
        rows.append(
            (
                words <= _MOST_FURNITURE_WORDS and _is_furniture(text, terms),
                bool(_LEANS.match(text) or (quoted and _QUOTE_THEN_PRONOUN.search(text))),
                bool(stray),
                short
                or last not in _ENDINGS
                or (text[0].islower() and not text.islower() and terms[0] in text),
                last == "?",
            )
        )
    return np.array(rows, np.float32)


def _is_furniture(text: str, terms: list[str]) -> bool:
    if _FURNITURE_START.match(text) or text.count("|") > 1 or text.count(" > ") > 1:
        return True
    suspect = "©" in text or not _FURNITURE_CUES.isdisjoint(terms)
    return suspect and bool(_FURNITURE_INSIDE.search(text.lower()))
