"""SRT and WebVTT. Cues are cut by time, so a sentence may span several."""

import re
from collections.abc import Iterator

from clustersum.text.markup.view import BREAK, Edit, View, lines_of
from clustersum.text.words import HAS_WORD, count_words, has_stops, joint

_TIMING = re.compile(r"(?:\d\d?:)?\d\d?:\d\d[.,]\d+ ?(?:-->|,) ?(?:\d\d?:)?\d\d?:\d\d[.,]\d+")
_STYLE = re.compile(
    r"</?(?:[bciuv]|font|lang|ruby|rt)(?:[ .][^<>\n]{0,80})?>|<[\d:.]+>|\{\\[^{}\n]{0,40}\}"
)
_VOICE = re.compile(r"<v(?:\.[\w.]+)? ([^<>\n]{1,60})>")
_SOUND = re.compile(
    r"\[[^\[\]\n]{1,40}\]|^[(（][^()（）\n]{1,40}[)）]|\([A-Z ]{3,40}\)|♪[^♪\n]*♪?", re.MULTILINE
)
_NEW_SPEAKER = re.compile(r"(?:-|>>|&gt;&gt;) ?(?=\w)|(?=[^\W\d][\w .'-]{0,30}[:：] ?\D)")
_WORDS_IN_A_PIECE = 14  # where nothing else ends a sentence


def is_subtitles(text: str) -> bool:
    return ("-->" in text or text[1:2] == ":") and bool(_TIMING.search(text, 0, 2000))


def spoken(view: View) -> View:
    view = view.edited((*match.span(), f"{match[1]}: ") for match in _VOICE.finditer(view.text))
    view = view.without(_STYLE)
    view = view.edited(_not_speech(view.text)).without(_SOUND)
    return view.edited(_joints(view.text))


def _not_speech(text: str) -> Iterator[Edit]:
    lines, in_cue, previous = list(lines_of(text)), False, None
    for (start, end, line), (_, _, following) in zip(lines, [*lines[1:], (0, 0, "")], strict=True):
        if timing := _TIMING.match(line):
            in_cue = True
        elif not text[start:end].strip("\r\n"):
            in_cue = False
        numbering = line.isdigit() and _TIMING.match(following)
        if timing or numbering or not in_cue or not line or line == previous:
            yield start, end, ""
        else:
            previous = line  # rolling captions show each line twice


def _joints(text: str) -> Iterator[Edit]:
    unstopped, done, words, speaker = not has_stops(text), 0, 0, None
    for start, _, line in lines_of(text):
        if not HAS_WORD.search(line):
            continue
        start = text.index(line, start)
        turn = _NEW_SPEAKER.match(line)
        label = line[: len(re.split("[:：]", line)[0]) + 1] if turn and not turn[0] else None
        skipped = len(turn[0]) if turn else 0
        if label and label == speaker:  # meeting tools name the speaker in every cue
            turn, skipped = None, len(line) - len(line[len(label) :].lstrip())
        speaker = label or speaker
        if turn or (unstopped and words >= _WORDS_IN_A_PIECE) or not done:
            between, words = "\n" if label else BREAK, 0
        else:
            between = " " if unstopped else joint(text[done - 1], line[skipped : skipped + 1])
        yield done, start + skipped, between
        done, words = start + len(line), words + count_words(line)
    yield done, len(text), ""
