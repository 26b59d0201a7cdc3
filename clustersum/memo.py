"""A bounded memo for per-word work, read at the speed of a dict."""

from collections.abc import Callable
from typing import TypeVar

Value = TypeVar("Value")
_MOST_ENTRIES = 120_000


class Memo(dict[str, Value]):
    def __init__(self, compute: Callable[[str], Value]) -> None:
        self._compute = compute

    def __missing__(self, key: str) -> Value:
        if len(self) >= _MOST_ENTRIES:
            self.clear()
        value = self[key] = self._compute(key)
        return value
