"""What makes a sentence read badly out of its place, which word overlap cannot see."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from clustersum.text.bag import stems
from clustersum.text.document import Document, joined
from clustersum.text.furniture import find_furniture
from clustersum.text.patterns import Cue, counts, flags

FLAWS = ("furniture", "leans", "stray_quote", "fragment", "question")
JUNK = [FLAWS.index(name) for name in ("furniture", "fragment")]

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
_QUOTE_THEN_PRONOUN = Cue(r"[\"”],? (?:s?he|they) (?:said|says|added|told|wrote)\b|”[他她]")
_ENDINGS = frozenset(".!?。…।؟")
_CLOSERS = "\"'”’)」』] "
_LEAST_WORDS = 6
_LEAST_HAN_WORDS = 12
_LONGEST_QUOTATION = 6  # in sentences; after that its closing quote is taken to be missing


def find_flaws(documents: Sequence[Document], cued: np.ndarray) -> np.ndarray:
    """A row for each sentence, and a 0 or 1 for each of FLAWS. `cued` is as for furniture."""
    texts = [text for document in documents for text in document.normalized]
    words, opens, courtesies = (
        np.array(joined(documents, name)) for name in ("words", "opens_paragraph", "courtesies")
    )
    lasts = [text.rstrip(_CLOSERS)[-1:] for text in texts]
    spaced = words * 2 < np.fromiter(map(len, texts), int, len(texts))
    fragment = words < np.where(spaced, _LEAST_WORDS, _LEAST_HAN_WORDS)
    fragment |= ~flags(_ENDINGS.__contains__, lasts)
    for row, text in enumerate(texts):
        if text[0].islower() and not text.islower():  # unlike "iPhone"
            fragment[row] |= "".join(stems(text)[:1]) in text
    found = [
        find_furniture(texts, words, cued, opens) | courtesies,
        flags(_LEANS.match, texts) | _QUOTE_THEN_PRONOUN.found_in(texts),
        _in_quotations(texts, documents) | (counts("(", texts) != counts(")", texts)),
        fragment,
        flags("?".__eq__, lasts),
    ]
    return np.array(found, np.float32).T


def _in_quotations(texts: list[str], documents: Sequence[Document]) -> np.ndarray:
    """Those that open, close or lie within one. Its speaker is named in another sentence."""
    odd = counts('"', texts) % 2
    unclosed = np.where(odd, odd, counts("“", texts) - counts("”", texts))
    ends = list(accumulate(len(document.texts) for document in documents))
    inside, until = np.zeros(len(texts), bool), 0
    for row in unclosed.nonzero()[0].tolist():
        if row < until:
            inside[row:until], until = False, 0
        elif unclosed[row] > 0 and texts[row][-1] != '"':
            until = min(row + 1 + _LONGEST_QUOTATION, ends[bisect_right(ends, row)])
            inside[row:until] = True
    return inside | (unclosed != 0)
