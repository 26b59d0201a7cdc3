"""How a sentence depends on others: whom it refers to, and what it takes back."""

import re
from collections.abc import Sequence

import numpy as np

from clustersum.memo import Memo
from clustersum.text.bag import stems
from clustersum.text.patterns import Cue, counts, flags

_PRONOUN = re.compile(
    r"\W*(?:\w+,? ){0,3}?(?i:s?he|they|his|her|their|him|them)\b|\W*(?:It|Its|Both"
    r"|Neither)\b(?! (?:is|was) \w+ (?:that|to)\b)"
    r"|[^，,。]{0,8}?(?<!其)[他她它]|\W*(?:两人|双方|二人|其[^他实中次])"
)
_POINTER = re.compile(
    r"\W*(?:\w+,? ){0,3}?(?i:these|those|such|this(?! (?:paper|article|work|study|week|month|year"
    r"|season|morning|summer)))\b"
    r"|\W*That\b|[^，,。]{0,10}?(?:[该这此那]|上述|以上|其中|前者|后者)"
)
_ADDS = Cue(r"\b(?:also|added|another|too|again|as well|other)\b|[还也又另再]")
_SAID_BY_PRONOUN = Cue(
    r"(?i)\b(?:s?he|they) (?:\w+ly |also |later )?(?:said|says|added|adds|told|wrote|explained"
    r"|continued|claimed|insisted)\b"
    r"|[他她]们?[还也又]?(?:说|表示|认为|指出|称|强调|告诉|介绍|坦言)"
)
_SAID = Cue(r"\b(?:said|says|told|wrote|added|according to)\b|[说称]|表示|认为|指出")
_QUOTED = Cue(r"^[\"“'‘「]|\b(?:I|[Ww]e|[Mm]y|[Oo]ur)\b|我(?:[^国市省县区校军]|$)")
REVERSAL = Cue(
    r"^[-—\"“'‘「(\[ ]*(?:But|However|Yet|In fact|Instead|但|然而|不过|可是|事实上|其实)"
    r"|\b(?:reject(?:ed|s)|reversed|disputed|false|no evidence|cleared)\b|驳回|撤销|并非"
)
DENIAL = Cue(
    r"\b(?:den(?:ied|ies|y) (?:th|it|all|any|do|\w+ing)|overturn(?:ed|s)|quashed|acquitted"
    r"|retracted|refuted|untrue|not true|hoax)|否认|辟谣|改判|不实|系谣言|澄清"
)
_BUT = Cue(r"\bbut\b|[但却]")
_TENSE = Cue(r"ed\b|\b(?:said|says?|w(?:as|ere|ill|ould)|ha[sd]|have|is|are|can|could|may)\b")
# A noun after "the", or a lone surname, stands for something that the reader is taken to know.
# Each pattern opens with a set of characters and then looks back, which `re` searches fastest.
_DEFINITE = re.compile(
    r"[TtMD](?<!\w.)(?:(?<=[Tt])h(?:e|is|at|ese)|(?<=M)(?:rs?|s)\.?|(?<=D)r\.?) ([A-Za-z]\w+)"
)
_SURNAME = re.compile(r"[A-Z](?:(?<=^.)|(?<=[a-z,;\"] .)|(?<=[\"“].))[a-z]{2,}\b(?! [A-Z])")
_DEMONSTRATIVE = re.compile(r"[该这此两][个名位家次项起场款些种]?([一-鿿]{1,4})")
_STEMS = Memo(stems)
LINKS = ("pronoun", "pointer", "adds", "said_by_pronoun", "unattributed")


def links(texts: Sequence[str]) -> np.ndarray:
    """A row for each of LINKS."""
    return np.array(
        [
            flags(_PRONOUN.match, texts),
            flags(_POINTER.match, texts),
            _ADDS.found_in([text[: 60 if text.isascii() else 20] for text in texts]),
            _SAID_BY_PRONOUN.found_in(texts),
            _QUOTED.found_in(texts) & ~_SAID.found_in(texts),
        ]
    )


def are_tenseless(texts: Sequence[str]) -> np.ndarray:
    """As a caption is: "A monk blesses the wreckage"."""
    return (counts(" ", texts) > 4) & ~_TENSE.found_in(texts)


def qualifies(text: str) -> bool:
    """Whether the rest of a sentence says who claims its beginning, or takes that back."""
    return any(cue.search(text) for cue in (REVERSAL, DENIAL, _SAID, _BUT))


def referring_words(text: str) -> list[str]:
    found = _DEFINITE.findall(text) + _SURNAME.findall(text)
    if not text.isascii():
        found += _DEMONSTRATIVE.findall(text)
    return [stem for phrase in found for stem in _STEMS[phrase]]
