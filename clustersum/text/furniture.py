"""Tells bylines, captions, navigation, banners and mail headers from what a text says."""

import re
from collections.abc import Sequence

import numpy as np

from clustersum.text.patterns import Cue, flags
from clustersum.text.words import count_words, normalize

# These patterns read normalized text.
_START = re.compile(
    r"[>▲△]|□ ?(?:本报)?记者"
    r"|\[?!\[|\W*(?:(?:From|To|Cc|Sent|Date|Subject|Tel): |On .{8,100} wrote:|FILE ?[-–—:] "
    r"|Buy Photo|Sent from my|An artist's impression"
    r"|(?:By|BY) [A-Z][\w.'-]+(?: [A-Z][\w.'-]+){1,2}(?:\W*$| ?[,|]| (?:and|for|in) [A-Z])"
    r"|(?i:(?:photo(?:graph)?s?|images?|pictures?|video|credits?|source|caption|related"
    r"|read(?: more)?|see also|watch|updated|published|posted|editor's note|tags?|file photo)"
    r"\s?[:|]"
    r"|image (?:caption|copyright|source)|media (?:caption|playback)|(?:figure|fig\.|table) \d+[:.]"
    r"|advertisement\W*$|skip to|share (?:this|on)\b|follow (?:us|@|\w+(?: \w+)? on )|read more\b"
    r"|(?:please )?(?:subscribe|sign up|(?:sign|log) in (?:or|to read)"
    r"|(?:click|tap) (?:here|to|for)"
    r"|download (?:our|the \w+ app))\b"
    r"|copyright (?:©|\(c\)|\d)|thanks? (?:you )?for (?:reading|subscribing)|story continues"
    r"|story highlights)"
    r"|(?:原标题|来源|作者|编辑|责任编辑|责编|编审|审核|校对|记者|摄影|图片?|文|图片来源|资料图片?"
    r"|相关阅读|延伸阅读|免责声明|声明|发件人|收件人|抄送|发送时间"
    r"|原標題|來源|編輯|責任編輯|記者|攝影|圖片?|相關閱讀|延伸閱讀|寄件者)\s?[:|/丨】]"
    r"|图为|[上下左右]图|资料图|圖為|扫描二维码|分享到|返回首页|查看更多"
    r"|(?:点击|扫码|长按)(?:这里|查看|进入|下载|关注|阅读|识别|[上下]方|蓝字))"
)
_INSIDE = re.compile(
    r"©|\b(?:our (?:\w+ ){0,2}newsletters?|click here|all rights reserved|we use cookies"
    r"|getty images|(?:sign up|subscribe) (?:for|to) .{0,40}newsletters?"
    r"|(?:site|website) uses cookies|contributed (?:reporting|to this (?:report|story|article))"
    r"|(?:to|in) your inbox|enable javascript|ap photo|hide caption|pictured (?:above|below)"
    r"|our use of cookies|file photo|not a robot|continue reading the main story"
    r"|(?:are|is) confidential and (?:intended|may)|received this (?:e-?mail|message) in error"
    r"|terms of (?:use|service) and privacy)\b"
    r"|\(\d(?:nd|rd|th) [lr]\)|版權所有|點我下載"
    r"|(?:欢迎|请|敬请|扫码)(?:关注|订阅|点击|下载)|(?:关注|订阅)我们|责任编辑|版权所有"
    r"|未经(?:授权|许可).{0,8}转载"
    r"|转载请|(?:谢绝|严禁|禁止).{0,6}转载|仅供参考|供图|[/ ]摄\W*$"
    r"|不构成投资建议|不代表.{0,12}(?:观点|立场)"
)
# Searching every sentence is slow, so only those with such a mark or word are searched.
_MARKED = Cue(r"[|>©]|\d$")
CUES = frozenset(
    "newsletter click reserved cooky getty contributed inbox javascript photo caption pictured "
    "privacy copyright robot continue confidential error 2nd 3rd 版權 下載 "
    "关注 订阅 点击 下载 责任编辑 编辑 版权所有 转载 "
    "供图 摄 不构成 建议 观点 立场 仅供参考 参考".split()
)
# A running header, or the name and time above a chat message.
_STAMP = re.compile(r"\b[Pp]age \d+(?: of \d+)?$|^\S+(?: \S+)? \d\d?:\d\d(?::\d\d)?$")
# A credit on the same line makes the sentence before it a caption.
_CREDIT = re.compile(r"\W*(?:(?i:photo(?:graph)?|image|picture|credit)s?:|[图圖]\s?/)")
_MOST_WORDS = 70  # a longer one is a real sentence with a byline stuck to it
_SHORT_LINE = 100  # characters


def find_furniture(
    sentences: Sequence[str], words: np.ndarray, cued: np.ndarray, opens_paragraph: np.ndarray
) -> np.ndarray:
    """`cued` says which sentences have one of CUES."""
    found = flags(_START.match, sentences)
    for row in np.flatnonzero((cued | _MARKED.found_in(sentences)) & ~found).tolist():
        found[row] = _is_furniture(sentences[row], cued[row])
    found &= words <= _MOST_WORDS
    for row in np.flatnonzero(found).tolist():
        if not opens_paragraph[row] and opens_paragraph[row - 1] and _CREDIT.match(sentences[row]):
            found[row - 1] = True
        while (
            sentences[row][-1] == "," and (row := row + 1) < len(found) and not opens_paragraph[row]
        ):
            found[row] = True  # a clause of the same line
    return found


def is_furniture_line(line: str) -> bool:
    text = normalize(line[:1000])
    return (
        bool(text)
        and count_words(text) <= _MOST_WORDS
        and bool(_START.match(text) or _INSIDE.search(text.lower()))
    )


def _is_furniture(text: str, cued: bool) -> bool:
    if text.count("|") > 1 or text.count(" > ") > 1:
        return True
    if text[-1].isdigit() and len(text) < _SHORT_LINE and _STAMP.search(text):
        return True
    return (cued or "©" in text) and bool(_INSIDE.search(text.lower()))
