"""What makes a sentence read badly out of its place, which word overlap cannot see."""

import re

import numpy as np

from clustersum.text.document import Document
from clustersum.text.furniture import find_furniture

FLAWS = ("furniture", "leans", "stray_quote", "fragment", "question")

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
_LEAST_WORDS = 6
_LEAST_HAN_WORDS = 12
_LONGEST_QUOTATION = 6  # in sentences; after that its closing quote is taken to be missing


def find_flaws(document: Document, sentence_terms: list[list[str]]) -> np.ndarray:
    """One row for each sentence, one column of 0 or 1 for each of FLAWS."""
    rows = []
    in_quotation = 0  # whoever speaks there is named in another sentence
    furniture = find_furniture(
        document.normalized, document.words, sentence_terms, document.opens_paragraph
    )
    for row, text in enumerate(document.normalized):
        words, terms = document.words[row], sentence_terms[row]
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
                furniture[row] or document.courtesies[row],
                bool(_LEANS.match(text) or (quoted and _QUOTE_THEN_PRONOUN.search(text))),
                bool(stray),
                short
                or last not in _ENDINGS
                or (text[0].islower() and not text.islower() and terms[0] in text),
                last == "?",
            )
        )
    return np.array(rows, np.float32)
