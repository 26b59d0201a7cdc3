"""Markdown's marks. They are known to be marks only where they pair up or open a line."""

import re
from collections.abc import Iterator

from clustersum.text.markup.view import BREAK, Edit, View, trailing

_SIGNS = re.compile(r"\n(?:#{1,6} |```|~~~|={3,}\s*\n|-{3,}\s*\n|\|.*\|\s*\n)|\]\([^\s()]*[/.#]")
_NOT_PROSE = re.compile(
    r"\A\ufeff?---\r?\n\w+:(?s:.{0,2000}?)\n---"  # front matter
    r"|^ {0,3}(```|~~~)(?s:.*?)(?:\n {0,3}\1+|\Z)"
    r"|^# .*|^[^\n]{1,200}\n={3,}\r?$"  # the title
    r"|^ {0,3}(?:[-*_] ?){3,}+\r?$|^\|.*\|[ \r]*$|^\[[^\]\n]{1,100}\]: .*",
    re.MULTILINE,
)
_LINE_MARK = re.compile(
    r"^(?:#{2,6} +(.*)| {0,12}(?:[-*+] +(?:\[[ x]\] )?)|(?:> ?)+)", re.MULTILINE
)
_TARGET = r"\((?:[^\s()]|\([^\s()]{0,99}\)){1,500}+(?: \"[^\"\n]{0,200}\")?\)"
_IMAGE = re.compile(rf"!\[[^\[\]\n]{{0,300}}+\]{_TARGET}")
_LINK = re.compile(rf"(\[)([^\[\]]{{0,300}}+)(\]{_TARGET}|\]\[[A-Za-z]\w{{0,30}}\])")
_EMPHASIS = {
    "**": re.compile(r"(\*\*\*?)(?![\s*])((?:[^*]|\*(?!\*)){1,2000}?)(?<![\s*])(\1)"),
    "*": re.compile(r"(\*)(?<![A-Za-z\d*]\*)(?![\s*])([^*]{1,500}+)(?<!\s)(\*)(?![A-Za-z\d*])"),
    "_": re.compile(r"(__?)(?<![\w/]_)(?![\s_]|[a-z]+__)([^_\n]{1,500}+)(?<!\s)(\1)(?!\w)"),
    "`": re.compile(r"(`)(?<!``)(?![\s`])([^`'\n]{1,200}+)(?<!\s)(`)(?![A-Za-z`])"),
}


def is_markdown(text: str) -> bool:
    has_sign = text.startswith(("# ", "## ", "---", "```")) or "](" in text or "\n" in text
    return has_sign and bool(_SIGNS.search(f"\n{text}\n"))


def without_blocks(view: View) -> View:
    view = view.without(_NOT_PROSE, BREAK).without(_IMAGE)
    return _unwrapped(view.edited(_line_marks(view.text)), _LINK)


def without_emphasis(view: View) -> View:
    for mark, pattern in _EMPHASIS.items():
        if mark in view.text:
            view = _unwrapped(view, pattern)
    return view


def _line_marks(text: str) -> Iterator[Edit]:
    for match in _LINE_MARK.finditer(text):
        if match[1] is None:
            yield *match.span(), "" if match[0].startswith(">") else BREAK
        else:
            yield match.start(), match.start(1), BREAK
            yield match.end(), match.end(), BREAK


def _unwrapped(view: View, pattern: re.Pattern[str]) -> View:
    """Of three groups the second stays, and a sentence that ends or starts in it has the marks."""

    def edits(text: str) -> Iterator[Edit]:
        for match in pattern.finditer(text):
            if len(inner := match[2]) < 2:
                yield *match.span(), inner
            else:
                yield match.start(), match.start(2) + 1, inner[0]
                yield trailing(text, *match.span(3))

    return view.edited(edits(view.text))
