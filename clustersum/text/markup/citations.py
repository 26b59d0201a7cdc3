"""Citation marks: [3], [citation needed], and raised numbers that lost their height."""

import re
from collections.abc import Iterator

from clustersum.text.markup.view import Edit, trailing

_NUMBERS = r"[1-9]\d{0,2}(?:\s?[,，、~～–-]\s?[1-9]\d{0,2})*+"
_NOTE = (
    r"\^\w{1,20}|[a-z]|(?:note|nb|注) ?\d+|[a-z ]{3,20} needed|[a-z ]{3,12}\?|edit|编辑|来源请求"
)
_BRACKETED = re.compile(rf"(?:[\[［](?:{_NUMBERS}|{_NOTE})[\]］](?:[,–-](?=\[\d))?)++")
# As a noun, or as an index in code, the mark is part of what the sentence says.
_NEEDED = re.compile(
    r"(?i)(?:\b(?:in|of|by|see|and|or|from|to|as|than|like|with|refs?\.?) |文献?|见"
    r"|(?<![a-z])[a-z]|[=×∈(\[] ?)$"
)
_RAISED = re.compile(
    r"\.(?:(?<=[a-z]{3}\.)|(?<=[a-z\d][%)]\.))(?<!\b[Ff]ig\.)(?<!\b[Vv]ol\.)(?<!\b[Aa]rt\.)"
    r"(\d{1,3}(?:[,–-]\d{1,3})*+|[¹²³⁰⁴-⁹][¹²³⁰⁴-⁹,⁻]*+)(?=\s+[A-Z][a-z ]|\s*\Z|\n)"
)


def bracketed(text: str) -> Iterator[Edit]:
    for match in _BRACKETED.finditer(text) if "[" in text or "［" in text else ():
        start, end = match.span()
        before, after = text[max(0, start - 8) : start], text[end : end + 2]
        spaced = before.endswith(" ")
        quoting = match[0][1].isalpha() and len(match[0]) == 3 and (spaced or after[:1].isalpha())
        opens_line = not before or before[-1] in "\n\u2029"
        if not (quoting or opens_line or _NEEDED.search(before)):
            yield trailing(text, start - (spaced and len(before) > 1), end)


def raised(text: str) -> Iterator[Edit]:
    return (trailing(text, *match.span(1)) for match in _RAISED.finditer(text))
