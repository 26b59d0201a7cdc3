"""Tells a word that a line end split from a compound such as well-known."""

import re
from collections.abc import Iterable

from clustersum.text.lexicon import is_word

_FIRST_HALF = re.compile(r"[A-Za-zÀ-ɏЀ-ӿ]{1,40}(?=[-\xad]$)")
_SECOND_HALF = re.compile(r"(?!and |or )[A-Za-zÀ-ɏЀ-ӿ]+")


def halves_of(line: str, following: str) -> tuple[str, str] | None:
    if line[-1] not in "-\xad":
        return None
    first, second = _FIRST_HALF.search(line[-41:]), _SECOND_HALF.match(following)
    return (first[0], second[0]) if first and second else None


class Hyphens:
    def __init__(self, text: str, lines: Iterable[tuple[str, str]]) -> None:
        self._own = set(re.findall(r"\b\w++(?:-\w++)?", text.lower()))
        halves = list(filter(None, (halves_of(*pair) for pair in lines)))
        # Some texts are wrapped only at the hyphens that they have.
        split = sum(
            is_word(a.lower() + b) and not (is_word(a.lower()) and is_word(b)) for a, b in halves
        )
        self._habit = split > 0 and 4 * split > len(halves)

    def splits_a_word(self, first: str, second: str) -> bool:
        if first.isupper() != second.isupper() or second.istitle():
            return False
        first, second = first.lower(), second.lower()
        if (compound := f"{first}-{second}") in self._own or is_word(compound):
            return False
        if first + second in self._own:
            return True
        words = is_word(first) + is_word(second)
        if is_word(first + second):
            return self._habit or words < 2 or min(len(first), len(second)) < 3
        return words < 2 and (self._habit or (not words and len(first + second) < 16))
