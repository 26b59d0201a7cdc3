"""A text with parts left out or decoded, which knows where each character came from."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator

Edit = tuple[int, int, str]  # start, end, and what stands there instead
BREAK = "\u2029"  # a line end that is certain to end a sentence


class View:
    __slots__ = ("_ends", "_parent", "_spans", "_starts", "text")

    _starts: list[int]  # of each replacement here
    _ends: list[int]
    _spans: list[tuple[int, int]]  # of what it replaces in the parent

    def __init__(self, text: str) -> None:
        self.text = text
        self._parent: View | None = None

    def edited(self, edits: Iterable[Edit]) -> "View":
        """`edits` ascend. One that overlaps an earlier one is passed over."""
        parts: list[str] = []
        starts, ends, spans = [], [], []
        done = size = 0
        for start, end, replacement in edits:
            if start >= done:
                parts += (self.text[done:start], replacement)
                starts.append(size := size + start - done)
                ends.append(size := size + len(replacement))
                spans.append((start, done := end))
        if not spans:
            return self
        view = View("".join([*parts, self.text[done:]]))
        view._parent, view._starts, view._ends, view._spans = self, starts, ends, spans
        return view

    def without(self, pattern: re.Pattern[str], replacement: str = "") -> "View":
        return self.edited((*match.span(), replacement) for match in pattern.finditer(self.text))

    def origin(self, start: int, end: int) -> tuple[int, int]:
        """The span of the first text that holds this span. A replacement counts whole."""
        if self._parent is None:
            return start, end
        if (edit := bisect_right(self._starts, start) - 1) >= 0:
            past = start - self._ends[edit]
            start = self._spans[edit][0] if past < 0 else self._spans[edit][1] + past
        if (edit := bisect_left(self._starts, end) - 1) >= 0:
            end = self._spans[edit][1] + max(0, end - self._ends[edit])
        return self._parent.origin(start, end)


def trailing(text: str, start: int, end: int) -> Edit:
    """Leaves out a mark, and keeps it inside the sentence that it follows."""
    return (start - 1, end, text[start - 1]) if start else (start, end, "")


def lines_of(text: str) -> Iterator[tuple[int, int, str]]:
    """The start of each line, that of the next, and the line without its margins."""
    start = 0
    for line in text.split("\n"):
        end = min(len(text), start + len(line) + 1)
        yield start, end, line.strip()
        start = end
