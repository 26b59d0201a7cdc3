"""How well each sentence answers a query, by its words and its static vector."""

import re
from dataclasses import dataclass

import numpy as np

from clustersum.encoding.static import StaticEncoder
from clustersum.salience.features import Features, unit_rows
from clustersum.salience.profile import Profile
from clustersum.text.bag import Bag, stems
from clustersum.text.lexicon import is_word
from clustersum.text.words import HAS_HAN, is_chinese, normalize

# In standard deviations of salience, which still decides where a query is broad.
_WORDS, _MEANING, _NEARBY = 1.5, 1.0, 2.0
_REACH_IN_PROSE, _REACH_IN_TALK = 1.0, 20.0  # in sentences: talk stays on a subject for long
_COMMON = 1.0  # a word below this rarity tells nothing
_NAME_RARITY = 3.0
_LONGEST_NAME = 3  # in words
# These ask, and say nothing of what is asked about.
_FRAMING = frozenset(
    "what which who whom why how when where did does do summarize summarise summary describe "
    "explain tell discuss discussed discussing discussion say said think thought talk talked "
    "mention mentioned about regarding 什么 为什么 如何 怎么 怎么样 怎样 哪些 哪里 多少 是否 "
    "总结 概括 介绍 讨论 关于 有关 认为 请问".split()
)
_CAPITALIZED = re.compile(r"(?<!^)(?<![.?!] )\b[A-Z]\w*|\b\w+[A-Z]\w*")


@dataclass(frozen=True)
class Query:
    text: str
    words: list[str]
    rarity: np.ndarray
    is_name: np.ndarray
    vector: np.ndarray

    @classmethod
    def of(cls, text: str, profile: Profile, encoder: StaticEncoder) -> "Query":
        bag = Bag([text])
        rarity = profile.describe(bag.words)[0]
        framing = [word in _FRAMING for word in bag.words]
        rarity = rarity * (np.logical_not(framing) | all(framing))
        capitalized = set(stems(" ".join(_CAPITALIZED.findall(text))))
        # A query of a few words is a name as a whole, however it is spelled.
        whole = len(bag.words) <= _LONGEST_NAME and "?" not in text
        named = [
            rare > 0
            and (whole or word in capitalized or (rare > _NAME_RARITY and not is_word(word)))
            for word, rare in zip(bag.words, rarity, strict=True)
        ]
        telling = np.maximum(rarity - _COMMON, 0.01)
        vector = unit_rows(encoder.encode(bag.matrix(bag.counts * (rarity > 0)), bag.spellings))[0]
        return cls(text, bag.words, telling, np.array(named), vector)

    def mentions(self, texts: list[str]) -> np.ndarray:
        """Texts by words, for normalized texts."""
        return np.array([self._found(text, set(stems(text))) for text in texts], float)

    def mentions_in(self, features: Features) -> np.ndarray:
        """The same for a document's sentences, with their speakers."""
        document = features.document
        speakers = {speaker: stems(normalize(speaker)) for speaker in set(document.speakers)}
        rows = zip(document.normalized, features.bag.sentences, document.speakers, strict=True)
        found = [self._found(text, {*words, *speakers[speaker]}) for text, words, speaker in rows]
        return np.array(found, float)

    def _found(self, text: str, words: set[str]) -> list[bool]:
        # Chinese may be cut into other words in the query than in the text.
        return [
            w in words or (w >= "\u2e80" and bool(HAS_HAN.match(w)) and w in text)
            for w in self.words
        ]

    def coverage(self, mentions: np.ndarray) -> np.ndarray:
        """From 0 to 1, and the same in any document."""
        return mentions @ self.rarity / self.rarity.sum()

    def naming(self, mentions: np.ndarray) -> np.ndarray:
        """How much of the query's names each text has."""
        return mentions @ (self.rarity * self.is_name)

    def is_foreign_to(self, texts: list[str]) -> np.ndarray:
        return np.array([is_chinese(text) for text in texts]) != bool(HAS_HAN.search(self.text))


def steering(query: Query, features: Features, mentions: np.ndarray) -> np.ndarray:
    """What each sentence's salience gains."""
    size = len(mentions)
    # A word that stands all over this document does not tell its sentences apart.
    weights = query.rarity * np.log((size + 1) / (mentions.sum(axis=0) + 0.5))
    matches = mentions @ weights
    words = matches / (matches.max() + 0.05 * weights.sum())
    meaning = (features.directions @ query.vector).clip(0)
    talk = features.document.conversational
    reach = _REACH_IN_TALK if talk else _REACH_IN_PROSE
    span = np.arange(-int(4 * reach), int(4 * reach) + 1)
    nearby = np.convolve(words**2, np.exp(-np.abs(span) / reach))[span[-1] : span[-1] + size]
    nearby *= words.max() / (nearby.max() + 1e-9)
    # In talk, the sentence with the query's words mostly just raises the subject.
    return _WORDS * words * (not talk) + _MEANING * meaning + _NEARBY * nearby
