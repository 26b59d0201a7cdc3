"""What a sentence is worth in a summary, whatever the other picks are."""

import re
from dataclasses import dataclass

import numpy as np

from clustersum.salience.features import SENTENCE_FEATURES, USUAL_WORDS, Features
from clustersum.text.flaws import FLAWS
from clustersum.text.references import (
    is_tenseless,
)

# What a reader of a report weighs otherwise than references do.
_REWEIGHED = (
    "likely_words", "likely_rare_words", "word_centrality", "like_earlier", "like_later",
    "introduces", "like_opening", "vector_centrality", "vector_like_opening", "rarity", "late",
    "personal", "numbers", "quotation", "real_second", "real_third", "capitals", "likely_total",
    "new_share", "like_previous", "next_leans",
)  # fmt: skip
# And what a reader of a transcript does.
_OF_TALK = (
    "likely_total", "likely_words", "new_share", "early_in_words", "late", "length", "personal",
    "speaker_share", "leans", "fragment", "question",
)  # fmt: skip
MERITS = (
    "score", "score*size", "score*report", "score*report*unspaced", "title",
    "first", "first*report", "first*score", "early*report", "early*report*unspaced",
    "depth*brief", "opens_topic",
    "size", "size*report", "log_size", "log_size*report",
    "budget", "size*budget", "size*budget*report", "shortened", "shortened*score",
    "score*budget", "score*report*roomy", "early*report*roomy",
    "scrap", "unended", "item", "tenseless*report",
    *(f"{name}*report" for name in _REWEIGHED), *(f"{name}*report*budget" for name in _REWEIGHED),
    *(f"{name}*talk" for name in _OF_TALK), *FLAWS,
)  # fmt: skip

_FEW_WORDS = 5
_LONGEST_REPORT = 2500  # words, about
_ITEM = re.compile(r"\W?(?:\d\d?|第?[一二三四五六七八九十])[、)]|\d\d?\.\D|[•●■◆★【]|.{1,6}:")
_REWEIGHED_ROWS = list(map(SENTENCE_FEATURES.index, _REWEIGHED))
_TALK_ROWS = list(map(SENTENCE_FEATURES.index, _OF_TALK))


@dataclass(frozen=True)
class Salience:
    scores: np.ndarray
    table: np.ndarray  # SENTENCE_FEATURES by sentences
    furniture: np.ndarray
    title_shares: np.ndarray
    likelihood: np.ndarray  # of each word to be in a reference
    word_values: np.ndarray  # how much each word is worth saying once


def brevity(features: Features) -> float:
    """From 0 to 1. A short, written text puts its point first, and is read as a whole."""
    words = features.lengths.sum() * USUAL_WORDS / features.usual_words
    return 0.0 if features.document.conversational else 1 / (1 + (words / _LONGEST_REPORT) ** 4)


def merits_of(
    features: Features,
    salience: Salience,
    rows: np.ndarray,
    texts: list[str],
    lengths: np.ndarray,
    cut: np.ndarray,
    opens: np.ndarray,
    brief: float,
    report: float,
    room: float | None,
) -> np.ndarray:
    """MERITS, up to the flaws. `room` is how many sentences the budget holds, if there is one."""
    budgeted, roomy = room is not None, min(1, max(0, (room or 0) - 1.2))
    score, position = salience.scores[rows], features.real_position[rows]
    size = lengths.clip(1) / features.usual_words
    counted, filling, log_size = size * (not budgeted), size * budgeted, np.log(size)
    first = (position == 0) & features.real[rows]
    said = features.bag.by_sentence((1 - features.number)[features.bag.columns])[rows]
    tenseless = np.array(list(map(is_tenseless, texts)))
    unended = np.array([text.rstrip("\"'”’)")[-1:] not in ".!?。" for text in texts])
    items, early = [bool(_ITEM.match(text)) for text in texts], report / (1 + position)
    unended, unspaced = unended * (2 * unended.sum() < len(rows)), features.unspaced
    talk = features.document.conversational
    merits = [
        score, score * size, score * report, score * report * unspaced, salience.title_shares[rows],
        first, first * report, first * score, early, early * unspaced,
        np.log1p(position) * brief, opens,
        counted, counted * report, log_size, log_size * report,
        np.full(len(rows), budgeted), filling, filling * report, cut, cut * score,
        score * budgeted, score * report * roomy, early * roomy,
        np.maximum(_FEW_WORDS - said, 0), unended, items, tenseless * report,
    ]  # fmt: skip
    table = salience.table[:, rows]
    reweighed = table[_REWEIGHED_ROWS] * report
    return np.concatenate([merits, reweighed, reweighed * budgeted, table[_TALK_ROWS] * talk])
