"""Cuts a sentence that exceeds a budget, at a place where what is left still reads."""

import re
from bisect import bisect_left
from collections.abc import Callable

from clustersum.text.words import HAS_HAN, WORD

_CLAUSE = re.compile(r"[\"'”’)）]*(?:[，；：]|[,;:](?!\d)|\s?(?:--|—|–\s)|\s-\s|\s?[(（])")
_BEFORE_CLAUSE = re.compile(
    r" (?:after|before|when|while|because|since|until|which|who|where|following|amid|despite"
    r"|although|but|and (?:is|was|has|had|will|\w+ed)|according to|including|as (?:he|she|they"
    r"|it))\b"
)
_BEFORE_PHRASE = re.compile(
    r" (?:in|on|at|for|with|from|by|during|over|near|and|as|last|this)\b|、"
)
_DANGLING = re.compile(
    r"(?i)(?:\b(?:a|an|the|and|or|but|of|to|in|on|at|for|with|from|by|as|that|which|who|is|are|was"
    r"|were|be|been|has|have|had|will|would|can|could|not|his|her|their|its|my|our|this|than|more"
    r"|after|before|when|said|says|say)|['’]s|[的地得在和与及或对向从把被将为是于以因由称说]|表示)$"
)
_OPENS_ASIDE = re.compile(
    r"(?:After|Before|When|While|If|As|In|On|At|For|With|From|By|Despite|Although|Though|Since"
    r"|According|Following|During|\w+ing)\b[^,]*$|(?:[据根随在为对继自当如][^，,]*|[^，,]*[日时后前午晚息年道])$"
)
_IN_NAME = re.compile(r"(?:[A-Z][\w.-]*|[$£€]?\d[\d,.]*) (?:[A-Z]|[mb]illion|percent)")
_BRACKETS = (("(", ")"), ("（", "）"), ("“", "”"), ("《", "》"))
# The worth of a place, by which the share of the budget that it uses is multiplied.
_AT_CLAUSE, _AT_JOINT, _AT_PHRASE, _AT_WORD, _BROKEN = 1.0, 0.95, 0.8, 0.5, 0.3


def shorten(sentence: str, fits: Callable[[str], bool]) -> str:
    """A beginning of the sentence that fits. Empty if not even a character does."""
    if fits(sentence):
        return sentence
    ends = [word.end() for word in WORD.finditer(sentence)]
    most = bisect_left(ends, True, key=lambda end: not fits(sentence[:end]))
    places = [len(sentence[:end].rstrip(",;:")) for end in ends[:most]] or range(1, len(sentence))
    if not most:
        return next((sentence[:end] for end in reversed(places) if fits(sentence[:end])), "")
    words = _word_ends(sentence)
    ranked = sorted(places, key=lambda end: -end * _worth(sentence, end, words))
    return next((sentence[:end] for end in ranked if end and fits(sentence[:end])), "")


def _worth(sentence: str, end: int, word_ends: set[int] | None) -> float:
    head = sentence[:end]
    unclosed = head.count('"') % 2 or any(head.count(a) > head.count(b) for a, b in _BRACKETS)
    if _DANGLING.search(head, max(0, end - 8)) or (word_ends and end not in word_ends):
        return _BROKEN / 2
    if _IN_NAME.match(sentence, head.rfind(" ") + 1):
        return _BROKEN
    if _CLAUSE.match(sentence, end):
        worth = _AT_WORD if _OPENS_ASIDE.match(head) else _AT_CLAUSE
    elif _BEFORE_CLAUSE.match(sentence, end):
        worth = _AT_JOINT
    else:
        worth = _AT_PHRASE if _BEFORE_PHRASE.match(sentence, end) else _AT_WORD
    return worth * _AT_WORD if unclosed else worth


def _word_ends(sentence: str) -> set[int] | None:
    if not HAS_HAN.search(sentence):
        return None
    import rjieba

    return {end for _, _, end in rjieba.tokenize(sentence)}
