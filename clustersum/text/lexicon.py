"""Common English words, to tell a word from half of one or from an abbreviation."""

from functools import cache
from pathlib import Path

WORDS = Path(__file__).with_name("english.txt")


def is_word(word: str) -> bool:
    return word in _words()


@cache
def _words() -> frozenset[str]:
    return frozenset(WORDS.read_text(encoding="utf-8").split())
