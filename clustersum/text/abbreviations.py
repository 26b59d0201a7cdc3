"""Whether a full stop ends a sentence or only a word."""

import re

from clustersum.text.lexicon import is_word

# Never end a sentence.
_TITLES = frozenset(
    "mr mrs ms messrs dr prof rev fr sen rep gov gen col lt sgt capt cpl maj adm cmdr det supt "
    "insp hon pres mt ft vs v cf e.g i.e eg ie viz approx mme mlle".split()
)
# End a sentence unless a number follows.
_BEFORE_NUMBER = frozenset(
    "no nos n° p pp fig figs eq eqn sec sect ch chap vol art tab ref ext tel ca ex rs jan feb mar "
    "apr jun jul aug sep sept oct nov dec".split()
)
# End a sentence only before a word that usually starts one.
_ABBREVIATIONS = frozenset(
    "st jr sr inc co corp ltd bros dept univ ave blvd rd al etc est ph.d calif fla mass".split()
)
_LISTED = _TITLES | _ABBREVIATIONS
_STARTERS = frozenset(
    "a after also an and as at but did do for he her here his how however i if in it its many "
    "meanwhile my no now on one our please she so some that the their then there these they this "
    "those we what when where which while who why yet you".split()
)
_LAST_WORD = re.compile(r"[\w°.'’]*$")
_NEXT_WORD = re.compile(r"[\"'“‘(\[]*(\w*)(\.?)")
_DOTTED = re.compile(r"(?:[^\W\d]\.)*[^\W\d]")
_NO_VOWEL = re.compile(r"[B-DF-HJ-NP-TV-Zb-df-hj-np-tv-z][b-df-hj-np-tv-xz]+")
# Legal and journal citations string short forms together: Fed. R. Civ. P., 512 F. Supp. 2d 101.
_SHORT = r"[A-Z][a-z'’]{0,5}\."
_CITATION_GOES_ON = re.compile(
    rf"{_SHORT}(?:[,)]| ?(?:§|\d+(?:d|th|st)\b))|[A-Z]\. [A-Z][a-z]{{1,4}}\. [A-Z\d]"
    rf"|[A-Z][a-z]{{1,4}}\. (?:{_SHORT}|\d)|[\w. ]*§|\d+(?:d|th)\b(?! [a-z])"
)
_IN_CITATION = re.compile(rf"(?:\d|\b{_SHORT}) {_SHORT}$")
_ORDINAL = re.compile(r"(?i)\b(?:[aiz]u?[mr]|de[mnrs]|das|die|vom|beim|bis|seit|ab) \d\d?\.$")
_DATE = re.compile(r"\d{4}\.(?: \d\d?\.){1,2}$")


def is_plain_word(word: str) -> bool:
    """The usual case, settled quickly: a stop after it and before a capital ends a sentence."""
    return len(word) > 3 and word.islower() and word.isalpha() and word not in _LISTED


def ends_sentence(before: str, after: str, careless: bool, language: str) -> bool:
    """`before` ends in the stop. `careless` text does not start its sentences with capitals."""
    last = _LAST_WORD.search(before, before.rfind(" ") + 1, len(before) - 1)
    following = _NEXT_WORD.match(after)
    assert last and following
    written, word = last[0].lstrip("'’."), following[1]
    token = written.lower()
    if token in _TITLES or (token in _BEFORE_NUMBER and word[:1].isdigit()):
        return False
    if token in _ABBREVIATIONS or _DOTTED.fullmatch(token):
        starter = word[:1].isupper() and word.lower() in _STARTERS
        return starter and not (following[2] and len(word) == 1)
    if word[:1].islower():
        if len(token) < 2 or ".." in before[-3:] or token in _BEFORE_NUMBER:
            return False
        unit = len(token) < 5 and before[: last.start()].rstrip()[-1:].isdigit()
        whole_word = not written.islower() or len(token) > 6 or (is_word(token) and not unit)
        return token[-1].isalnum() and (careless or whole_word)
    if token.isdigit():
        dated = _DATE.search(before) or (len(token) == 4 and re.match(r"\d\d?\. \d", after))
        return not (dated or (language == "de" and _ORDINAL.search(before)))
    if (
        len(token) > 6
        or word.lower() in _STARTERS
        or word.lower() in _TITLES - {"rep", "gen", "rev"}
    ):
        return True
    if written.istitle():
        goes_on = word[:1].isdigit() or following[2]
        if _CITATION_GOES_ON.match(after) or (goes_on and _IN_CITATION.search(before)):
            return False
    # Mgmt, Pvt and bzw have no vowel, but neither has the km that ends a sentence.
    return not (
        _NO_VOWEL.fullmatch(written) and (written.istitle() or language != "en") and len(token) > 2
    )
