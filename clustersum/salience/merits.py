"""What a sentence is worth in a summary, whatever the other picks are."""

import re
from dataclasses import dataclass

import numpy as np

from clustersum.salience.features import SENTENCE_FEATURES, USUAL_WORDS, Features
from clustersum.segments import Segments
from clustersum.text.flaws import FLAWS
from clustersum.text.patterns import flags
from clustersum.text.references import are_tenseless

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

    def only(self, features: Features, number: int) -> "Salience":
        rows, words = features.bag.texts.of(number), features.bag.own_words.of(number)
        return Salience(
            self.scores[rows], self.table[:, rows], self.furniture[rows], self.title_shares[rows],
            self.likelihood[words], self.word_values[words],
        )  # fmt: skip


@dataclass(frozen=True)
class Offered:
    """The sentences that summaries are chosen from, with a value of each field for each."""

    rows: np.ndarray
    groups: Segments  # those of one summary
    texts: list[str]
    lengths: np.ndarray
    cut: np.ndarray  # whether it is shortened
    opens: np.ndarray  # how surely it opens a later topic
    brief: np.ndarray  # of its document, as is the next
    report: np.ndarray
    room: np.ndarray | None  # how many sentences the budget holds, if there is one


def brevity(features: Features) -> np.ndarray:
    """From 0 to 1. A short, written text puts its point first, and is read as a whole."""
    words = features.bag.texts.sum(features.lengths) * USUAL_WORDS / features.usual_words
    return ~features.conversational / (1 + (words / _LONGEST_REPORT) ** 4)


def merits_of(features: Features, salience: Salience, offered: Offered) -> np.ndarray:
    """MERITS, up to the flaws."""
    bag, rows, texts, groups = features.bag, offered.rows, offered.texts, offered.groups
    report, cut, owner = offered.report, offered.cut, bag.texts.owner[rows]
    budgeted = offered.room is not None
    roomy = 0 if offered.room is None else (offered.room - 1.2).clip(0, 1)
    score, position = salience.scores[rows], features.real_position[rows]
    size = np.maximum(offered.lengths, 1) / features.usual_words[owner]
    counted, filling, log_size = size * (not budgeted), size * budgeted, np.log(size)
    first, early = (position == 0) & features.real[rows], report / (1 + position)
    said = bag.by_sentence((1 - features.number)[bag.columns])[rows]
    unended = np.array([text.rstrip("\"'”’)")[-1:] not in ".!?。" for text in texts])
    unended &= groups.spread(2 * groups.sum(unended) < groups.sizes)
    unspaced, talk = features.unspaced[owner], features.conversational[owner]
    merits = [
        score, score * size, score * report, score * report * unspaced, salience.title_shares[rows],
        first, first * report, first * score, early, early * unspaced,
        np.log1p(position) * offered.brief, offered.opens,
        counted, counted * report, log_size, log_size * report,
        np.full(len(rows), budgeted), filling, filling * report, cut, cut * score,
        score * budgeted, score * report * roomy, early * roomy,
        np.maximum(_FEW_WORDS - said, 0), unended, flags(_ITEM.match, texts),
        are_tenseless(texts) * report,
    ]  # fmt: skip
    table = salience.table.take(rows, axis=1)
    reweighed = table[_REWEIGHED_ROWS] * report
    return np.concatenate([merits, reweighed, reweighed * budgeted, table[_TALK_ROWS] * talk])
