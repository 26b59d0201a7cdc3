"""How a sentence depends on others: whom it refers to, and what it takes back."""

import re

from clustersum.text.bag import stems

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
_ADDS = re.compile(r"\b(?:also|added|another|too|again|as well|other)\b|[还也又另再]")
_SAID_BY_PRONOUN = re.compile(
    r"(?i)\b(?:s?he|they) (?:\w+ly |also |later )?(?:said|says|added|adds|told|wrote|explained"
    r"|continued|claimed|insisted)\b"
    r"|[他她]们?[还也又]?(?:说|表示|认为|指出|称|强调|告诉|介绍|坦言)"
)
_SAID = re.compile(r"\b(?:said|says|told|wrote|added|according to)\b|[说称]|表示|认为|指出")
_FIRST_PERSON = re.compile(r"\b(?:I|[Ww]e|[Mm]y|[Oo]ur)\b|我(?![国市省县区校军])")
_TURNS = re.compile(
    r"^\W*(?:But|However|Yet|In fact|Instead|但|然而|不过|可是|事实上|其实)"
    r"|\b(?:reject(?:ed|s)|reversed|disputed|false|no evidence|cleared)\b|驳回|撤销|并非"
)
_DENIES = re.compile(
    r"\b(?:den(?:ied|ies|y) (?:th|it|all|any|do|\w+ing)|overturn(?:ed|s)|quashed|acquitted"
    r"|retracted|refuted|untrue|not true|hoax)|否认|辟谣|改判|不实|系谣言|澄清"
)
_BUT = re.compile(r"\bbut\b|[但却]")
# A lone surname, or a noun after "the", stands for something that the reader is taken to know.
_REFERRING = re.compile(
    r"\b(?:[Tt]h(?:e|is|at|ese)|Mrs?\.?|Ms\.?|Dr\.?) ([A-Za-z]\w+)|(?<![\w.] [A-Z])(?:^"
    r"|(?<=[a-z,;\"] )|(?<=[\"“]))"
    r"([A-Z][a-z]{2,})\b(?! [A-Z])|[该这此两][个名位家次项起场款些种]?([一-鿿]{1,4})"
)
_TENSE = re.compile(
    r"ed\b|\b(?:said|says?|w(?:as|ere|ill|ould)|ha[sd]|have|is|are|can|could|may)\b"
)
LINKS = ("pronoun", "pointer", "adds", "said_by_pronoun", "unattributed")


def links(text: str) -> tuple[bool, ...]:
    """One flag for each of LINKS."""
    quoted = text[0] in "\"“'‘「" or bool(_FIRST_PERSON.search(text))
    return (
        bool(_PRONOUN.match(text)),
        bool(_POINTER.match(text)),
        bool(_ADDS.search(text, 0, 60 if text.isascii() else 20)),
        bool(_SAID_BY_PRONOUN.search(text)),
        quoted and not _SAID.search(text),
    )


def is_tenseless(text: str) -> bool:
    """As a caption is: "A monk blesses the wreckage"."""
    return text.count(" ") > 4 and not _TENSE.search(text)


def reverses(text: str) -> bool:
    return bool(_TURNS.search(text))


def denies(text: str) -> bool:
    return bool(_DENIES.search(text))


def qualifies(text: str) -> bool:
    """Whether the rest of a sentence says who claims its beginning, or takes that back."""
    return any(pattern.search(text) for pattern in (_TURNS, _DENIES, _SAID, _BUT))


def referring_words(text: str) -> list[str]:
    return stems(" ".join(map("".join, _REFERRING.findall(text))))
