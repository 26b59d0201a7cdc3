"""What a word is: for the length budget, for comparing sentences and for joining them."""

import re
import unicodedata
from collections.abc import Iterable

HAN = "\u2e80-\u2fdf\u3005\u3007\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
UNSPACED = HAN + "\u3041-\u30fa"  # kana, like Han, is written without spaces
WIDE_MARKS = "\u3001-\u3004\u3008-\u301f\uff01\uff08\uff09\uff0c\uff1a\uff1b\uff1f"
EMOJI = "\u2300-\u23ff\u2600-\u27bf\u2b00-\u2bff\ufe0f\u200d\U0001f000-\U0001faff"

WORD = re.compile(
    rf"[{UNSPACED}]|[^\W{UNSPACED}][^\s{UNSPACED}{WIDE_MARKS}]*|(?<!\S)[^\w\s]+(?!\S)"
)
HAS_WORD = re.compile(rf"[^\W_]|[{HAN}]")
HAS_HAN = re.compile(f"[{HAN}]")

_UNSPACED_RUN = re.compile(f"[{UNSPACED}]+")
_OTHER_WORD = re.compile(WORD.pattern.partition("|")[2])
_WIDE_END = re.compile(f"[{UNSPACED}{WIDE_MARKS}][”’\"'…!?)]*$")
_WIDE_START = re.compile(f"[“‘\"'(]*[{UNSPACED}{WIDE_MARKS}]")
_WIDE = re.compile(f"[{UNSPACED}{WIDE_MARKS}]")
_STOP = re.compile(r"[。！？।؟]|[.!?](?![^\s\"'”’)A-Z])")
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f\xad\u200b\u200e\u200f\u2060\ufeff]")
# Combining marks of the Indic scripts, Thai, Hebrew and Arabic are not \w, yet sit inside words.
_TERM = re.compile(r"\w[\w\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0966-\u0eff]*")
_ASCII_TO_TERMS = bytes(c if chr(c).isalnum() else 32 for c in range(256)).lower()
_FULL_WIDTH = (
    ("，", ","),
    ("：", ":"),
    ("；", ";"),
    ("（", "("),
    ("）", ")"),
    ("？", "?"),
    ("！", "!"),
)


def count_words(text: str) -> int:
    """Count as a word processor does: a Han character is one word."""
    if text.isascii():
        return len(text.split())
    return sum(map(len, _UNSPACED_RUN.findall(text))) + len(_OTHER_WORD.findall(text))


def normalize(text: str) -> str:
    """The form that is compared and embedded: NFKC, single spaces, nothing invisible."""
    if not text.isascii():
        # Folding the common marks first lets NFKC's quick check pass most Chinese untouched.
        for wide, narrow in _FULL_WIDTH:
            text = text.replace(wide, narrow)
        text = unicodedata.normalize("NFKC", text)
    return tidy(text)


def tidy(text: str) -> str:
    """With single spaces, and nothing invisible."""
    if text.isprintable() and "  " not in text:
        return text
    return " ".join(_INVISIBLE.sub("", text).split())


def has_stops(text: str) -> bool:
    return bool(_STOP.search(text))


def joint(before: str, after: str) -> str:
    """What stands between two characters where a line end was."""
    return "" if _WIDE.match(before) or _WIDE.match(after) else " "


def identity(normalized: str) -> str:
    """Equal for sentences that differ only in case or spacing."""
    return normalized.casefold().replace(" ", "")


def terms(normalized: str) -> list[str]:
    """Lower-case words without punctuation; Chinese is cut by jieba's dictionary."""
    if normalized.isascii():
        return spaced_terms(normalized).decode().split()
    if HAS_HAN.search(normalized):
        import rjieba  # loads its dictionary, which English alone never needs

        return list(filter(str.isalnum, rjieba.cut(normalized.lower())))
    return _TERM.findall(normalized.lower())


def spaced_terms(normalized: str) -> bytes:
    if normalized.isascii():
        return normalized.encode().translate(_ASCII_TO_TERMS)
    return " ".join(terms(normalized)).encode()


def is_chinese(text: str) -> bool:
    """By its beginning, where a Han character holds as much as three letters."""
    return not text.isascii() and 4 * len(HAS_HAN.findall(text, 0, 400)) > len(text[:400])


def without_punctuation(text: str) -> str:
    kept = (" " if unicodedata.category(char)[0] == "P" else char for char in text)
    return " ".join("".join(kept).split())


def join_sentences(sentences: Iterable[str]) -> str:
    """Join as the script is written: a space between sentences, but none within Chinese."""
    parts: list[str] = []
    for sentence in sentences:
        if parts:
            before = parts[-1][-8:]
            ended = not before[-1].isalnum()  # two bare headings would fuse into one phrase
            if not (ended and _WIDE_END.search(before) and _looks_wide(sentence)):
                parts.append(" ")
        parts.append(sentence)
    return "".join(parts)


def _looks_wide(sentence: str) -> bool:
    return bool(_WIDE_START.match(sentence) or _WIDE_END.search(sentence[-8:]))
