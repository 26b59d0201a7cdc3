"""A document as HTML, with the chosen sentences marked in place."""

from collections.abc import Iterable
from html import escape

_COLOURS = ("ffe08a", "a8dcf5", "b9e8b0", "f9c0d4", "d6c8f5", "ffc9a3", "a5e8dc", "e3e3a1")


def highlight(document: str, spans: Iterable[tuple[int, int, int]], longest_gap: int = 5000) -> str:
    """`spans` are start, end and cluster, in order. A longer gap keeps only its two ends."""
    parts, previous = [], 0
    for start, end, cluster in spans:
        style = f"background:#{_COLOURS[cluster % len(_COLOURS)]};color:#111"
        parts.append(_gap(document[previous:start], longest_gap))
        parts.append(
            f'<mark style="{style}" title="cluster {cluster}">{_text(document[start:end])}</mark>'
        )
        previous = end
    return "".join([*parts, _gap(document[previous:], longest_gap)])


def _gap(text: str, longest: int) -> str:
    if len(text) <= longest:
        return _text(text)
    half = longest // 2
    omitted = f"<i> [{len(text) - 2 * half:,} characters] </i>"
    return _text(text[:half]) + omitted + _text(text[len(text) - half :])


def _text(text: str) -> str:
    return escape(text).replace("$", "<span>$</span>")  # or a notebook reads prices as formulas
