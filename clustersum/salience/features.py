"""What salience is predicted from. Every feature takes time linear in the document."""

from collections import Counter

import numpy as np

from clustersum.encoding.static import StaticEncoder
from clustersum.salience.profile import Profile
from clustersum.text.bag import Bag
from clustersum.text.document import Document
from clustersum.text.flaws import FLAWS, find_flaws

WORD_FEATURES = (
    "sentences", "rarity", "sentences*rarity", "early", "early*rarity", "first", "spread",
    "number", "size", "sentences*size", "early*size", "once", "compound", "tiny", "constant",
)  # fmt: skip
ADDED_IN_2 = (
    "real_first", "real_second", "real_third", "capitals", "likely_total", "new_share",
    "like_previous", "next_leans", "speaker_share", "conversational",
)  # fmt: skip
SENTENCE_FEATURES = (
    # Against the document's other sentences:
    "likely_words", "likely_rare_words", "word_centrality", "like_earlier", "like_later",
    "introduces", "like_opening", "vector_centrality", "vector_like_opening", "relative_length",
    "rarity",
    # On their own:
    "neighbours", "first", "early", "early_in_words", "position", "late",
    "length", "personal", "numbers", "quotation", *ADDED_IN_2, *FLAWS,
    # Of the whole document, from which the model tells news from papers and talk:
    "all_sentences", "all_words", "all_personal", "all_numbers", "all_quotations", "cohesion",
    "opening_likely", "opening_like_later", "unspaced", "constant",
)  # fmt: skip

USUAL_WORDS, _USUAL_CHINESE = 25, 45  # in a sentence
_LEAST_OF_A_SCRIPT = 6  # sentences
_SCRIPT_SHARE = 0.6  # not all, as a change of script often is one of subject
_CAPITALS = bytes(range(ord("A"), ord("Z") + 1))


def unit_rows(vectors: np.ndarray) -> np.ndarray:
    return vectors / (np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None] + 1e-9)


def _centred(vectors: np.ndarray, document: Document) -> np.ndarray:
    """Without what all of a document's sentences share: their subject, and their script."""
    dense = np.array([2 * n > len(t) for n, t in zip(document.words, document.texts, strict=True)])
    centres = vectors.sum(axis=0) / len(vectors)
    if _LEAST_OF_A_SCRIPT <= dense.sum() <= len(dense) - _LEAST_OF_A_SCRIPT:
        own = np.where(dense[:, None], vectors[dense].mean(axis=0), vectors[~dense].mean(axis=0))
        centres = centres + _SCRIPT_SHARE * (own - centres)
    return unit_rows(vectors - centres)


class Features:
    def __init__(
        self, document: Document, bag: Bag, encoder: StaticEncoder, profile: Profile
    ) -> None:
        self.document, self.bag = document, bag
        self.sketch = unit_rows(encoder.encode(bag.matrix(bag.counts), bag.words))
        self.directions = _centred(self.sketch, document)
        self.flaws = find_flaws(document, bag.sentences)
        traits = profile.describe(bag.words)
        (
            self.rarity,
            self.own_odds,
            self.units,
            self.number,
            self._personal,
            self.tiny,
            self.cues,
        ) = traits
        self.lengths = np.array(document.words)
        self.sentence_counts = bag.by_word()

        # The entries again, ordered by word and then by sentence.
        self._by_word = bag.columns.argsort(kind="stable")
        self._word_ends = self.sentence_counts.cumsum()
        self._first_entry = self._by_word[self._word_ends - self.sentence_counts]

        tf_idf = self.rarity[bag.columns] * np.sqrt(bag.counts)
        self.tf_idf = tf_idf / (np.sqrt(bag.by_sentence(tf_idf * tf_idf)) + 1e-9)[bag.rows]

        self.position = np.arange(bag.size)
        self._words_before = self.lengths.cumsum() - self.lengths
        self.introduced_in = bag.rows[self._first_entry]
        self.presence = (1 / np.sqrt(np.diff(bag.starts) + 4))[bag.rows]  # of each entry
        self.unspaced = np.count_nonzero(self.units > 1) * 5 > len(self.units)
        self.usual_words = _USUAL_CHINESE if self.unspaced else USUAL_WORDS

        # Bylines and headings take no place in the run of a text.
        furniture, leans, fragment = (
            self.flaws[:, FLAWS.index(n)] > 0 for n in ("furniture", "leans", "fragment")
        )
        self.real = ~furniture & ~(fragment & (2 * fragment.sum() < bag.size))
        self.real_position = self.real.cumsum() - self.real
        standing = np.maximum.accumulate(np.where(self.real & ~leans, np.arange(bag.size), -1))
        self.anchor = np.concatenate([[-1], standing[:-1]])  # the last sentence that stands alone

    def of_words(self) -> np.ndarray:
        """One row for each of WORD_FEATURES, one column for each word."""
        bag, rarity = self.bag, self.rarity
        first = self.introduced_in
        last = bag.rows[self._by_word[self._word_ends - 1]]
        spoken = np.log(self.sentence_counts)
        early = (1 / (1 + self._words_before / 40))[first]
        one = np.ones(len(rarity))
        size = np.log(bag.counts.sum())
        return np.array(
            [
                spoken, rarity, spoken * rarity, early, early * rarity, first / bag.size,
                (last - first) / bag.size, self.number, one * size, spoken * size, early * size,
                spoken == 0, self.units > 1, self.tiny, one,
            ]
        )  # fmt: skip

    def of_sentences(self, likelihood: np.ndarray) -> np.ndarray:
        """One row for each of SENTENCE_FEATURES, given each word's chance to be in a reference."""
        bag, position, size = self.bag, self.position, self.bag.size
        early = 1 / (1 + position)
        likely = likelihood * self.units
        of_word = [likely, likely * self.rarity, self.rarity * self.units, self.number]
        entries = np.array([*of_word, self._personal, self.units]).take(bag.columns, axis=1)
        entries[4:] *= bag.counts
        sums = bag.by_sentence(entries)
        likely, likely_rare, rarity, numbers, personal = sums[:5] / sums[5]
        introduces = np.bincount(bag.rows[self._first_entry], of_word[1], size) / sums[5]
        earlier, later, like_opening = self._word_similarities(early)
        centrality = (earlier + later) / max(1, size - 1)
        length = np.log(self.lengths.clip(1))
        centre, opening = np.array([np.ones(size), early], np.float32) @ self.sketch

        order = np.arange(size)
        relative = np.array(
            [
                likely, likely_rare, centrality, earlier / (order + 2), later / (size - order + 1),
                introduces, like_opening, self.sketch @ centre, self.sketch @ opening - early,
                length, rarity,
            ]
        )  # fmt: skip
        relative -= relative.sum(axis=1, keepdims=True) / size
        relative /= np.sqrt((relative * relative).sum(axis=1, keepdims=True) / size) + 1e-4
        rare_words = relative[SENTENCE_FEATURES.index("likely_rare_words")]
        like_later = relative[SENTENCE_FEATURES.index("like_later")]

        quotation = np.array(['"' in text or "“" in text for text in self.document.normalized])
        own = np.array(
            [
                np.convolve(rare_words, (0.5, 0, 0.5))[1:-1], position == 0, early,
                1 / (1 + self._words_before / 100), position / size,
                1 / (size - position), length,
                personal, numbers, quotation, *self._added(sums),
            ]
        )  # fmt: skip
        whole = np.array(
            [
                np.log(size), np.log(self.lengths.sum() + 1), personal.sum() / size,
                numbers.sum() / size, quotation.sum() / size,
                centrality.sum() / size, rare_words[:3].sum() / 3, like_later[0],
                self.unspaced, 1,
            ]
        )  # fmt: skip
        return np.concatenate([relative, own, self.flaws.T, whole[:, None].repeat(size, axis=1)])

    def _added(self, sums: np.ndarray) -> list[np.ndarray]:
        """The rows of ADDED_IN_2, from each sentence's sums of likely words, and so on."""
        document, size = self.document, self.bag.size
        likely, _, rarity, _, _, _ = sums
        new = np.bincount(self.introduced_in, self.rarity * self.units, size) / (rarity + 1e-9)
        capitals = [
            len(text) - len(text.encode().translate(None, _CAPITALS).decode())
            for text in document.normalized
        ]
        alike = np.einsum("ij,ij->i", self.directions[1:], self.directions[:-1])
        spoken = Counter[str]()
        for speaker, words in zip(document.speakers, document.words, strict=True):
            spoken[speaker] += words * bool(speaker)
        return [
            *((self.real_position == place) & self.real for place in range(3)),
            np.minimum(np.array(capitals) / (self.lengths + 2), 0.6),
            np.log1p(likely),
            new,
            np.concatenate([[0], alike]),
            np.concatenate([self.flaws[1:, FLAWS.index("leans")], [0]]),
            np.array([spoken[speaker] for speaker in document.speakers]) / (spoken.total() + 1),
            np.full(size, document.conversational),
        ]

    def _word_similarities(self, early: np.ndarray) -> np.ndarray:
        """TF-IDF similarity summed over the earlier, the later and the opening sentences."""
        bag, weight = self.bag, self.tf_idf
        running = np.empty_like(weight)
        running[self._by_word] = weight[self._by_word].cumsum()
        before = running - weight - (running - weight)[self._first_entry][bag.columns]
        after = bag.by_word(weight)[bag.columns] - before - weight
        at_opening = weight * early[bag.rows]
        opening = bag.by_word(at_opening)[bag.columns] - at_opening
        return bag.by_sentence(np.array([before, after, opening]) * weight)
