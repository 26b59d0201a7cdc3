"""Scores each sentence: the profile's prediction, the title's pull and the reader's dislikes."""

from dataclasses import dataclass

import numpy as np

from clustersum.errors import UsageError
from clustersum.salience.features import SENTENCE_FEATURES, WORD_FEATURES, Features
from clustersum.salience.profile import Profile, boilerplate_key
from clustersum.text.bag import stems
from clustersum.text.flaws import FLAWS

# Predictions are in standard deviations of a document's sentences, and so are these.
PENALTIES = {"furniture": 3.0, "leans": 0.6, "stray_quote": 0.6, "fragment": 0.5, "question": 0.3}
_PENALTY_ROW = np.array([PENALTIES[flaw] for flaw in FLAWS])
_TITLE_PULL = 2.0
# Predictions are per word. An aside can match a reference's small words and say nothing of the
# story, and a short sentence says little. Both cost more where they take a whole counted place.
_ASIDE_AND_SLIGHT = {"words": (0.5, 0.15), "sentences": (0.8, 0.3)}
_FEW_WORDS, _SCRAP = 5, 1.0  # the cost of each word short of that, as in a greeting or a signature
_CENTRALITIES = [SENTENCE_FEATURES.index(name) for name in ("word_centrality", "vector_centrality")]
_LENGTH = SENTENCE_FEATURES.index("relative_length")
_EARLY = 0.6  # readers and references both favour an opening more than overlap alone predicts


@dataclass
class Salience:
    scores: np.ndarray
    furniture: np.ndarray
    word_values: np.ndarray  # how much each word is worth saying once


class SalienceModel:
    def __init__(self, profile: Profile) -> None:
        self.profile = profile
        try:
            self._word_weights = np.array([profile.word_model[n] for n in WORD_FEATURES], float)
            self._hidden = np.array([profile.hidden[n] for n in SENTENCE_FEATURES], float).T
            self._output = np.array(profile.output, float).reshape(len(self._hidden))
        except (KeyError, ValueError) as error:
            raise UsageError(f"the profile is damaged at {error}; run clustersum tune") from None

    def score(self, features: Features, by_words: bool) -> Salience:
        likelihood = word_likelihood(features, self._word_weights)
        table = features.of_sentences(likelihood)
        hidden = self._hidden @ table
        scores = self._output @ np.maximum(hidden, 0) - features.flaws @ _PENALTY_ROW
        scores += _EARLY / (1 + features.position)
        aside, slight = _ASIDE_AND_SLIGHT["words" if by_words else "sentences"]
        scores += aside * np.minimum(table[_CENTRALITIES].sum(axis=0) / 2, 0)
        scores += slight * np.minimum(table[_LENGTH], 0)
        said = features.bag.by_sentence((1 - features.number)[features.bag.columns])
        scores -= _SCRAP * np.maximum(_FEW_WORDS - said, 0)
        furniture = features.flaws[:, FLAWS.index("furniture")] > 0
        if self.profile.boilerplate:
            keys = map(boilerplate_key, features.document.normalized)
            known = np.array([key in self.profile.boilerplate for key in keys])
            scores -= PENALTIES["furniture"] * (known & ~furniture)
            furniture |= known
        if features.document.title:
            scores += _TITLE_PULL * self._title_share(features)
        values = likelihood * features.units * np.sqrt(features.rarity)
        return Salience(scores, furniture, values)

    def _title_share(self, features: Features) -> np.ndarray:
        """The share of the title's words, weighted by rarity, that each sentence has."""
        bag = features.bag
        words = list(dict.fromkeys(stems(features.document.title))) or [""]
        rarities = self.profile.describe(words)[0]
        shares = np.zeros(len(bag.words))
        for word, share in zip(words, rarities / (rarities.sum() + 1e-9), strict=True):
            if word in bag.numbers:
                shares[bag.numbers[word]] = share
        found = bag.by_sentence(shares[bag.columns])
        # The title itself, repeated in the body, tells the reader nothing new.
        return found * [text != features.document.title for text in features.document.normalized]


def load_profile(path: str | None) -> Profile:
    """The shipped profile, or the one at `path`, checked before any work starts."""
    return SalienceModel(Profile.load(path)).profile


def word_likelihood(features: Features, weights: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-(weights @ features.of_words() + features.own_odds)))
