"""Sentence boundaries: ICU proposes them, and rules for real text correct it. Linear time."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import accumulate, pairwise

from icu4py.breakers import SentenceBreaker

from clustersum.text.abbreviations import ends_sentence, is_plain_word
from clustersum.text.words import EMOJI, HAS_HAN, UNSPACED

_LIST_NUMBER = re.compile(r"[\s•⁃*-]*(?:\d{1,2}(?:\.\d{1,2})*|[a-z]|[IVX]{1,4})\.\)?")
_LIST_MARKER = re.compile(r"(?<!\S)(?:[•⁃]\s?)?(\d{1,2}|[a-z])(?:\.\)|[.)])(?=\s+[A-Z])")
_LIST_START = re.compile(r"\s*(?:[•⁃]\s?)?(?:\d{1,2}|a)[.)]")
# Boundaries that ICU does not see: no space after the stop, or no capital after the space.
_MISSED = re.compile(rf"\.(?:(?<=[a-z]{{2}}\.)(?=[A-Z][a-z]*[ ,])| +(?=[a-z]))|…(?=[{UNSPACED}])")
_INDENT = re.compile("\u3000{2,}")
_IN_ADDRESS = re.compile(r"(?:[@/_(]|\bwww\.|\.\w+\.)\S*$")
_IN_URL = re.compile(r"(?:://|\bwww\.)[!-~]*$")
_PAIR = re.compile(
    r"“[^“”\n]{0,260}”|\"(?<![A-Za-z0-9.,!?]\")[^\"\s][^\"\n]{0,260}\"|\([^()\n]{0,160}\)"
    r"|「[^「」\n]{0,80}」|《[^《》\n]{0,80}》|（[^（）\n]{0,80}）|\[[^\[\]\n]{0,40}\]"
)
_LONGEST_HAN_PAIR = 90
_OPENERS = "“‘「『（《【〈(["
_EMOJI_RUN = re.compile(rf"(?:[{EMOJI}]++[^\S\n]*+)++")
_RUN_IN_NUMBER = re.compile(r"[：:；;。]\s?\d\d?[.．]$")
# What ties a quotation to the words after it: its speaker, or a particle in Japanese and Korean.
_SPEAKER = re.compile(
    r"[^。！？“”「」：\n]{0,40}?(?:[说說道称稱问問答]|表示|介[绍紹]|指出|[认認][为為]|强调|強調|坦言|回忆|解[释釋]"
    r"|感[叹慨]|告[诉訴][记記]者)[。，]|[とっ고라며]|하[고며]"
    r"|(?:[A-Z][\w.]+ ){1,3}(?:said|asked|shouted|cried|replied|wrote|added)[.,]"
)
# ICU knows these languages' abbreviations. A text shows its language by its commonest words.
_LANGUAGES = {
    "de": "und der die das den ist ein", "fr": "les et des est une du pour",
    "es": "los y el las por una con", "it": "di che il per della è sono",
    "pt": "não do da em uma os é", "ru": "в на и не с из что",
}  # fmt: skip


def sentence_ends(text: str, speakers: bool) -> list[int]:
    """Ascending offsets at which sentences end; the last is the length of the text."""
    pairs = [m.span() for m in _PAIR.finditer(text) if _holds_together(m[0])]
    pair_starts = [start for start, _ in pairs]
    items = set(_list_items(text))
    ends, language = [0], _language(text)
    proposed = accumulate(
        map(len, SentenceBreaker(text, "en" if language == "en" else f"{language}@ss=standard"))
    )
    for end in sorted({*proposed, *_missed_ends(text), *items} - {0, len(text)}):
        while end > ends[-1] and text[end - 1] in _OPENERS:  # ICU leaves them with the stop
            end -= 1
        pair = bisect_left(pair_starts, end) - 1
        if pair >= 0 and end < pairs[pair][1]:
            if end != pairs[pair][0] + 1:
                continue
            end -= 1  # a straight quote that opens
        if end > ends[-1] and (
            end in items or _is_boundary(text, ends[-1], end, language, speakers)
        ):
            emoji = text[end] > "\u2300" and text[end - 1] != "\n" and _EMOJI_RUN.match(text, end)
            ends.append(emoji.end() if emoji else end)
    return [*ends[1:], len(text)]


def _language(text: str) -> str:
    if " the " in text or text.count(" ", 0, 300) < 8:
        return "en"
    words = set(text[:2000].lower().split())
    found = (name for name, own in _LANGUAGES.items() if len(words.intersection(own.split())) > 2)
    return next(found, "en")


def _missed_ends(text: str) -> Iterator[int]:
    if "\u3000" in text:  # the indent of a Chinese paragraph whose line end was lost
        yield from (match.end() for match in _INDENT.finditer(text))
    for match in _MISSED.finditer(text):
        before = text[max(0, match.start() - 60) : match.start()]
        if match[0] == "." and _IN_ADDRESS.search(before):
            continue
        if match[0] == "…" and before[-1:] != "…":
            continue
        yield match.end()


def _list_items(text: str) -> Iterator[int]:
    """Starts of the items of a text that is one run-on list: `1. First 2. Second`."""
    if not _LIST_START.match(text):
        return
    for previous, marker in pairwise(_LIST_MARKER.finditer(text)):
        first, second = (int(m[1]) if m[1].isdigit() else ord(m[1]) for m in (previous, marker))
        if second == first + 1:
            yield marker.start()


def _holds_together(pair: str) -> bool:
    """A short quotation or aside stays in one piece, so no summary shows half of it."""
    return len(pair) <= _LONGEST_HAN_PAIR or not HAS_HAN.search(pair)


def _runs_on(text: str, end: int) -> bool:
    """Whether a ? or ! with no space after it is part of an address or of code."""
    return text[end] in "=[" or (
        text[end].isascii() and bool(_IN_URL.search(text, max(0, end - 200), end))
    )


def _is_boundary(text: str, start: int, end: int, language: str, speakers: bool) -> bool:
    window = text[max(start, end - 24) : end]
    before = window.rstrip()
    if not before or "\n" in window[len(before) :] or before[-1] == "。":
        return True
    word = before[before.rfind(" ") + 1 : -1]
    if before[-1] == "." and text[end].isupper() and is_plain_word(word):
        return True
    if end - start <= 12 and _LIST_NUMBER.fullmatch(before):
        return False
    after = text[end : end + 24]
    if before[-1] in "?!" and before == window and _runs_on(text, end):
        return False
    if before[-1] not in ".．":
        if window.endswith(("？》", "！》", "?》", "!》")):  # the stop is part of a title
            return False
        if before[-1] in "\"'”’)」』":
            if after[0].islower() or after[0] == "(":
                return False
            if speakers and before[-1] != ")" and _has_speaker(text, start, end):
                return False
        return after[0] not in "，、；,;"
    if before.endswith(". ."):
        return before.endswith(". . . .") and after[0].isupper()
    if before[-2:-1].isdigit() and HAS_HAN.match(after) and _RUN_IN_NUMBER.search(before):
        return False
    careless = after[0].islower() and text[start : start + 9].lstrip()[:1].islower()
    return ends_sentence(before, after, careless, language)


def _has_speaker(text: str, start: int, end: int) -> bool:
    """Whether the words after a quotation belong to it. Not so if its speaker came before."""
    introduced = re.search(r"[：:][“「]", text[max(start, end - 300) : end])
    full_stop = text.endswith(('." ', ".” "), start, end)  # English has a comma before its speaker
    return not (introduced or full_stop) and bool(_SPEAKER.match(text, end))
