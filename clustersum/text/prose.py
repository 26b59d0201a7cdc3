"""The prose of a text, whatever form it came in."""

from typing import NamedTuple

from clustersum.text.markup import citations, html, mail, markdown, subtitles, turns
from clustersum.text.markup.datelines import datelines
from clustersum.text.markup.pages import page_breaks
from clustersum.text.markup.turns import Turn
from clustersum.text.markup.view import View
from clustersum.text.markup.wraps import wraps
from clustersum.text.words import HAS_WORD


class Prose(NamedTuple):
    view: View
    turns: list[Turn]
    conversational: bool  # people address each other in it


def read_prose(text: str, verbatim: bool = False) -> Prose:
    """With `verbatim`, only wrapped lines are joined."""
    view = View(text)
    if verbatim:
        return Prose(view.edited(wraps(text)), [], False)
    if captions := subtitles.is_subtitles(text):
        view = subtitles.spoken(view)
    elif html.is_html(text):
        view = html.page_prose(view)
    elif html.is_html((escaped := html.decoded(view)).text):  # as feeds hold their pages
        view = html.page_prose(escaped)
    plain = html.decoded(view)
    prose = _without_trappings(plain, captions)
    # A text of nothing but a table, a quotation or a dateline still gets a summary.
    return prose if HAS_WORD.search(prose.view.text) else Prose(plain, [], False)


def _without_trappings(view: View, conversational: bool) -> Prose:
    speakers: list[Turn] = []
    if markdown.is_markdown(view.text):
        view = markdown.without_blocks(view)
    if not conversational and mail.is_mail(view.text):
        view, conversational = view.edited(mail.trappings(view.text)), True
    if turns.is_talk(view.text):
        (view, speakers), conversational = turns.without_labels(view), True
    for marks in (page_breaks, wraps):
        view = view.edited(marks(view.text))
    view = markdown.without_emphasis(view)
    for marks in (citations.bracketed, citations.raised, datelines):
        view = view.edited(marks(view.text))
    return Prose(view, speakers, conversational)
