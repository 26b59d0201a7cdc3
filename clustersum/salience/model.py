"""A profile's weights as arrays: what each sentence is worth, and what a whole summary is."""

import numpy as np

from clustersum.errors import UsageError
from clustersum.salience.features import ADDED_IN_2, SENTENCE_FEATURES, WORD_FEATURES, Features
from clustersum.salience.merits import Salience
from clustersum.salience.profile import Profile, boilerplate_key
from clustersum.salience.terms import TERMS
from clustersum.text.bag import stems
from clustersum.text.document import joined
from clustersum.text.flaws import FLAWS
from clustersum.text.patterns import flags

_TELLING, _FEW_TELLING, _PLENTY = 1.5, 3, 30  # a rarity, words of a sentence, and sentences


class SalienceModel:
    def __init__(self, profile: Profile) -> None:
        self.profile = profile
        hidden = dict.fromkeys(ADDED_IN_2, [0.0] * len(profile.output)) | profile.hidden
        try:
            self._word_weights = np.array([profile.word_model[n] for n in WORD_FEATURES], float)
            self._hidden = np.array([hidden[name] for name in SENTENCE_FEATURES], float).T
            self._output = np.array(profile.output, float).reshape(len(self._hidden))
            self.choice = np.array([profile.choice.get(name, 0) for name in TERMS], float)
        except (KeyError, ValueError) as error:
            raise UsageError(f"the profile is damaged at {error}; run clustersum tune") from None

    def unit(self, budgeted: bool) -> float:
        """The worth of one standard deviation of salience."""
        weights = self.profile.choice
        return max(1.0, weights["score"] + weights["score*budget"] * budgeted)

    def score(self, features: Features) -> Salience:
        likelihood = word_likelihood(features, self._word_weights)
        table = features.of_sentences(likelihood)
        scores = self._output @ np.maximum(self._hidden @ table, 0)
        scores += features.bag.by_sentence(features.cues[features.bag.columns] * features.presence)
        furniture = features.flaws[:, FLAWS.index("furniture")] > 0
        if features.conversational.any():
            furniture |= _chatter(features)
        if self.profile.boilerplate:
            keys = list(map(boilerplate_key, joined(features.documents, "identities")))
            furniture |= flags(self.profile.boilerplate.__contains__, keys)
        values = likelihood * features.units * np.sqrt(features.rarity)
        return Salience(scores, table, furniture, self._title_shares(features), likelihood, values)

    def _title_shares(self, features: Features) -> np.ndarray:
        """The share of the title's words, weighted by rarity, that each sentence has."""
        bag, shares = features.bag, np.zeros(len(features.rarity))
        titles = [document.title for document in features.documents]
        if not any(titles):
            return np.zeros(bag.size)
        for number, title in enumerate(titles):
            words, own = list(dict.fromkeys(stems(title))), bag.own_words.of(number)
            if words:
                rarities = self.profile.describe(words)[0]
                spelled = np.array([bag.vocabulary.get(word, -1) for word in words])
                matches = bag.spelled[own, None] == spelled
                shares[own] = matches @ (rarities / (rarities.sum() + 1e-9))
        # The title itself, repeated in the body, tells the reader nothing new.
        pairs = zip(features.normalized, bag.texts.owner.tolist(), strict=True)
        return bag.by_sentence(shares[bag.columns]) * [text != titles[n] for text, n in pairs]


def _chatter(features: Features) -> np.ndarray:
    """Remarks with next to no content, such as "OK, we're on", in talk that has plenty else."""
    bag, telling = features.bag, (features.rarity > _TELLING) & ~features.tiny.astype(bool)
    slight = bag.by_sentence(telling[bag.columns]) < _FEW_TELLING
    return slight & bag.texts.spread(features.conversational & (bag.texts.sum(~slight) >= _PLENTY))


def load_profile(path: str | None) -> Profile:
    """The shipped profile, or the one at `path`, checked before any work starts."""
    return SalienceModel(Profile.load(path)).profile


def word_likelihood(features: Features, weights: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-(weights @ features.of_words() + features.own_odds)))
