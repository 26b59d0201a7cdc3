"""Finds the prose of an HTML page or fragment, and decodes entities."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from html import unescape
from html.entities import html5
from html.parser import HTMLParser

from clustersum.text.furniture import is_furniture_line
from clustersum.text.markup.view import BREAK, Edit, View
from clustersum.text.words import HAS_WORD, count_words, joint

_VOID = frozenset("area base br col embed hr img input link meta param source track wbr".split())
_BLOCKS = frozenset(
    "address article aside blockquote body br caption center dd details dialog div dl dt fieldset "
    "figcaption figure footer form h1 h2 h3 h4 h5 h6 head header hr html li main menu nav ol p pre "
    "section summary table tbody td tfoot th thead title tr ul".split()
)
_NO_TEXT = frozenset(
    "audio button canvas iframe math noscript object rp rt script select style svg template "
    "textarea video".split()
)
_INLINE = frozenset(
    "a abbr b big cite code em font i label mark small span strong sub sup time u".split()
)
_KNOWN = _VOID | _BLOCKS | _NO_TEXT | _INLINE
# The page's own heading is its title, and no sentence of its text.
_CHROME = frozenset("aside dialog figcaption figure footer h1 header menu nav title".split())
_CHROME_NAME = re.compile(
    r"(?<![a-z])(?:nav(?:bar|igation)?|menu|(?:foot|head)er|masthead|sidebar|breadcrumbs?|crumbs?"
    r"|cookies?|consent|banner|shar(?:e|ing)|social|related|recommend(?:ed)?|comments?|promo|ads?"
    r"|advert\w*|sponsor\w*|byline|author|dateline|meta|caption|credit|newsletter|subscribe|popup"
    r"|copyright|toolbar|tags|toc|infobox|navbox|reflist|references?|editsection|hatnote|sr-only"
    r"|complementary|contentinfo|dialog|gmail_quote|gmail_signature|display: ?none)(?![a-z])"
)
_NAMES = "|".join(sorted(_KNOWN))
_IS_HTML = re.compile(
    rf"(?i)<(?:/(?:{_NAMES})>|(?:{_NAMES})\s+[\w-]+=|[bh]r ?/?>|!doctype html|!--\s|!\[CDATA\[)"
    r"|\A\s*<(?:html|body|div|p)>"
)
_ENTITY = re.compile(r"&(?:amp;){0,9}(#\d{1,7};|#[xX][\da-fA-F]{1,6};|[A-Za-z]\w{1,30};)")
_SPACE = re.compile(r"(?:(?<!\s)[^\S\n]*+)?\n\s*")
_SENTENCE_END = re.compile(r"[.!?。！？…][\"'”’)）」\]\d\s]*$")
# One line, so that a column is an offset; and no entity, so that a text keeps its length.
_MASKS = {"\n": " ", "&": "_", "<![CDATA[": "<wbr    >", "]]>": "<u>", "<![": "<!_"}


@dataclass(slots=True)
class _Element:
    tag: str
    parent: "_Element | None"
    suspect: bool = False  # of being navigation or the like
    mute: bool = False  # itself or an ancestor
    linked: bool = False
    story: bool = False  # within <article> or <main>
    closed: bool = False
    size: int = 0  # of its text outside links
    dropped: bool = False


@dataclass(slots=True)
class _Block:
    element: _Element
    runs: list[tuple[int, int, _Element]] = field(default_factory=list)


def is_html(text: str) -> bool:
    return "<" in text and bool(_IS_HTML.search(text))


def page_prose(view: View) -> View:
    return view.edited(_edits(view.text, _prose(view.text)))


def decoded(view: View) -> View:
    found = _ENTITY.finditer(view.text) if "&" in view.text else ()
    known = (m for m in found if m[1][0] == "#" or m[1] in html5)
    return view.edited((*match.span(), unescape(f"&{match[1]}")) for match in known)


class _Page(HTMLParser):
    """Gathers runs of text into blocks. Its stack bears any nesting in linear time."""

    def __init__(self, text: str) -> None:
        super().__init__()
        self.elements = [_Element("", None)]
        self.blocks = [_Block(self.elements[0])]
        self._top, self._open = self.elements[0], Counter[str]()
        self._closers = set(re.findall(r"</([\w:-]+)>", text.lower())) | _KNOWN
        self.is_whole = bool(re.search(r"(?i)<(?:html|body)\b", text))
        for mark, mask in _MASKS.items():
            text = text.replace(mark, mask)
        self.feed(text)  # close() would take quadratic time over tags that never end
        if not re.match(r"<(?:!|/|[\w-]+\s+[\w-]+=)", self.rawdata):
            self.handle_data(self.rawdata)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if not self.is_whole and tag not in self._closers and not any(v for _, v in attrs):
            return self.handle_data(self.get_starttag_text() or "")  # as in <ana@example.org>
        if tag == self._top.tag and tag in ("p", "li", "a", "td", "option"):
            self.handle_endtag(tag)
        if tag not in _VOID:
            top, names = (
                self._top,
                (v or k for k, v in attrs if k in ("class", "id", "role", "style", "hidden")),
            )
            self._top = _Element(
                tag,
                top,
                tag in _CHROME or (tag not in ("html", "body") and _is_chrome(" ".join(names))),
                top.mute or tag in _NO_TEXT or (tag == "code" and top.tag == "pre"),
                top.linked or (tag == "a" and any(key == "href" for key, _ in attrs)),
                top.story or tag in ("article", "main"),
            )
            self.elements.append(self._top)
            self._open[tag] += 1
        if tag in _BLOCKS:
            self.blocks.append(_Block(self._top))

    def handle_endtag(self, tag: str) -> None:
        while self._open[tag] and self._top.parent:
            closed, self._top = self._top, self._top.parent
            self._open[closed.tag] -= 1
            if closed.tag == tag:
                closed.closed = True
                break
        if tag in _BLOCKS:
            self.blocks.append(_Block(self._top))

    def handle_data(self, data: str) -> None:
        if data and not self._top.mute:
            start = self.getpos()[1]
            self.blocks[-1].runs.append((start, start + len(data), self._top))
            self._top.size += 0 if self._top.linked else len(data.strip())


@lru_cache(maxsize=4096)
def _is_chrome(names: str) -> bool:
    return names == "hidden" or bool(_CHROME_NAME.search(names.lower()))


def _prose(text: str) -> list[_Block]:
    """The blocks of the story. A page with nothing else gives its navigation and headings."""
    page = _Page(text)
    for element in reversed(page.elements):
        if element.parent:
            element.parent.size += element.size
    total, told = (
        page.elements[0].size,
        sum(e.size for e in page.elements if e.story and e.parent and not e.parent.story),
    )
    for element in page.elements:
        # A wrapper such as "has-sidebar", or a <nav> that never closes, holds the story too.
        doubtful = element.tag not in _CHROME or not element.closed
        wrapper = (
            doubtful
            and 2 * element.size > total
            and (element.story or not told or element.size >= total - 200)
        )
        inherited = element.parent is not None and element.parent.dropped
        element.dropped = inherited or (element.suspect and not wrapper)
    blocks = [block for block in page.blocks if block.runs]
    kept = [_Block(b.element, [run for run in b.runs if not run[2].dropped]) for b in blocks]
    texts = {id(b): "".join(text[start:end] for start, end, _ in b.runs).strip() for b in kept}
    kept = [b for b in kept if HAS_WORD.search(texts[id(b)]) and not _is_links(b, texts[id(b)])]
    story = [block for block in kept if block.element.story]
    if 3 * sum(len(texts[id(b)]) for b in story) > sum(len(texts[id(b)]) for b in kept):
        kept = story
    if page.is_whole:
        kept = _trimmed(kept, [texts[id(block)] for block in kept])
    return kept or blocks


def _is_links(block: _Block, text: str) -> bool:
    linked = sum(end - start for start, end, element in block.runs if element.linked)
    return linked > len(text) * (0.9 if _SENTENCE_END.search(text[-12:]) else 0.5)


def _trimmed(blocks: list[_Block], texts: list[str]) -> list[_Block]:
    """Without the labels and notices around the story, in a page that does not mark them."""
    ended = (
        n
        for n, text in enumerate(texts)
        if _SENTENCE_END.search(text[-12:]) or count_words(text) > 40
    )
    prose = [n for n in ended if not is_furniture_line(unescape(texts[n]))]
    if not prose:
        return blocks

    def continues(edge: int, other: int) -> bool:
        if not 0 <= other < len(blocks):
            return False
        own, next = blocks[edge].element, blocks[other].element
        return next.tag in ("li", "td") or (own.tag == next.tag and own.parent is next.parent)

    first, last = prose[0], prose[-1]
    while continues(first, first - 1):
        first -= 1
    while continues(last, last + 1):
        last += 1
    return blocks[first : last + 1]


def _edits(text: str, blocks: list[_Block]) -> Iterator[Edit]:
    done, between, laid_out = 0, "", any(block.element.tag in _BLOCKS for block in blocks)
    for block in blocks:
        for start, end, element in block.runs:
            if start > done:
                yield done, start, between
            done, between = end, ""
            if laid_out and element.tag != "pre" and text.find("\n", start, end) >= 0:
                for space in _SPACE.finditer(text, start, end):
                    before, after = text[space.start() - 1], text[space.end() : space.end() + 1]
                    yield *space.span(), BREAK if space[0].count("\n") > 1 else joint(before, after)
        between = f"{BREAK}\n" + "\n" * (block.element.tag == "p")
    yield done, len(text), ""
