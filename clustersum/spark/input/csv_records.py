"""The records of one CSV file. A damaged record costs no other."""

import codecs
import csv
import io
from collections import deque
from collections.abc import Iterator

UNDECODED = "\udcff"  # no decoder gives half a pair
_LONGEST_CELL = 1 << 26

codecs.register_error("clustersum", lambda error: (UNDECODED, error.end))


def decoded_lines(pieces: Iterator[bytes], encoding: str) -> Iterator[str]:
    """`pieces` were cut at each byte 10, which in UTF-16 may be half of a letter."""
    decoder, text = codecs.getincrementaldecoder(encoding)("clustersum"), ""
    for piece in pieces:
        *lines, text = io.StringIO(text + decoder.decode(piece + b"\n") + " ", newline="")
        text = text[:-1]
        yield from lines
    yield text


def records(lines: Iterator[str], delimiter: str) -> Iterator[tuple[str, list[str] | None]]:
    """Each record's text, and its cells unless it is malformed. The header comes first."""
    csv.field_size_limit(_LONGEST_CELL)
    mark = delimiter if len(delimiter) == 1 else "\x1f"  # csv takes one character
    again: deque[str] = deque([next(lines, "").removeprefix("\ufeff")])
    width = 0

    def parse(source: Iterator[str]) -> list[str] | None:
        marked = (line.replace(delimiter, mark) for line in source)
        try:
            cells = next(csv.reader(marked, delimiter=mark, strict=True), [])
        except csv.Error:
            return None
        if len(cells) < width or any(map(str.strip, cells[width or len(cells) :])):
            return None
        return [cell.replace(mark, delimiter) for cell in cells[: width or None]]

    def take(taken: list[str]) -> Iterator[str]:
        while (line := again.popleft() if again else next(lines, None)) is not None:
            taken.append(line)
            yield line

    while True:
        taken: list[str] = []
        cells = parse(take(taken))
        if not taken:
            return
        if cells is None and len(taken) > 1:
            own = _own_lines([parse(iter([line])) is not None for line in taken[1:-1]])
            again.extendleft(reversed(taken[own:]))
            del taken[own:]
        if (raw := "".join(taken)).replace(delimiter, "").strip():  # Excel leaves rows of commas
            width = width or len(cells or [])
            yield raw, cells


def _own_lines(sound: list[bool]) -> int:
    """How many lines an unclosed cell has. `sound` says which of those it took in are records."""
    if 2 * sum(sound) > len(sound):
        return 1
    return 1 + max((n + 1 for n, is_record in enumerate(sound) if not is_record), default=0)
