"""What salience is predicted from. Every feature takes time linear in the document."""

import numpy as np

from clustersum.salience.profile import Profile
from clustersum.text.bag import Bag
from clustersum.text.document import Document
from clustersum.text.flaws import FLAWS, find_flaws

WORD_FEATURES = (
    "sentences", "rarity", "sentences*rarity", "early", "early*rarity", "first", "spread",
    "number", "size", "sentences*size", "early*size", "once", "compound", "tiny", "constant",
)  # fmt: skip
SENTENCE_FEATURES = (
    # Against the document's other sentences:
    "likely_words", "likely_rare_words", "word_centrality", "like_earlier", "like_later",
    "introduces", "like_opening", "vector_centrality", "vector_like_opening", "relative_length",
    "rarity",
    # On their own:
    "neighbours", "first", "early", "early_in_words", "position", "late", "opens_paragraph",
    "length", "personal", "numbers", "quotation", *FLAWS,
    # Of the whole document, from which the model tells news from papers and talk:
    "all_sentences", "all_words", "all_personal", "all_numbers", "all_quotations", "cohesion",
    "opening_likely", "opening_like_later", "unspaced", "constant",
)  # fmt: skip


def unit_rows(vectors: np.ndarray) -> np.ndarray:
    return vectors / (np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None] + 1e-9)


class Features:
    """`sketch` holds a static vector for each sentence."""

    def __init__(self, document: Document, bag: Bag, sketch: np.ndarray, profile: Profile) -> None:
        self.document, self.bag = document, bag
        self.sketch = unit_rows(sketch)
        # Centred, as all of a document's vectors share its language and subject.
        self.directions = unit_rows(self.sketch - self.sketch.sum(axis=0) / bag.size)
        self.flaws = find_flaws(document, bag.sentences)
        traits = profile.describe(bag.words)
        self.rarity, self.own_odds, self.units, self.number, self._personal, self._tiny = traits
        self.lengths = np.array(document.words)
        self.sentence_counts = bag.by_word()

        # The entries again, ordered by word and then by sentence.
        self._by_word = bag.columns.argsort(kind="stable")
        self._word_ends = self.sentence_counts.cumsum()
        self._first_entry = self._by_word[self._word_ends - self.sentence_counts]

        tf_idf = self.rarity[bag.columns] * np.sqrt(bag.counts)
        self.tf_idf = tf_idf / (np.sqrt(bag.by_sentence(tf_idf * tf_idf)) + 1e-9)[bag.rows]

        # Each text of a group has its own opening.
        sources = np.array([place.source for place in document.places])
        opening = sources.searchsorted(sources)
        self.position = np.arange(bag.size) - opening
        self._source_size = sources.searchsorted(sources, "right") - opening
        words_before = self.lengths.cumsum() - self.lengths
        self._words_before = words_before - words_before[opening]

    def of_words(self) -> np.ndarray:
        """One row for each of WORD_FEATURES, one column for each word."""
        bag, rarity = self.bag, self.rarity
        first = bag.rows[self._first_entry]
        last = bag.rows[self._by_word[self._word_ends - 1]]
        spoken = np.log(self.sentence_counts)
        early = (1 / (1 + self._words_before / 40))[first]
        one = np.ones(len(rarity))
        size = np.log(bag.counts.sum())
        return np.array(
            [
                spoken, rarity, spoken * rarity, early, early * rarity, first / bag.size,
                (last - first) / bag.size, self.number, one * size, spoken * size, early * size,
                spoken == 0, self.units > 1, self._tiny, one,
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

        paragraph = np.zeros(size)
        quotation = np.array(['"' in text or "“" in text for text in self.document.normalized])
        own = np.array(
            [
                np.convolve(rare_words, (0.5, 0, 0.5))[1:-1], position == 0, early,
                1 / (1 + self._words_before / 100), position / self._source_size,
                1 / (self._source_size - position), paragraph - paragraph.sum() / size, length,
                personal, numbers, quotation,
            ]
        )  # fmt: skip
        whole = np.array(
            [
                np.log(size), np.log(self.lengths.sum() + 1), personal.sum() / size,
                numbers.sum() / size, quotation.sum() / size,
                centrality.sum() / size, rare_words[:3].sum() / 3, like_later[0],
                np.count_nonzero(self.units > 1) * 5 > len(self.units), 1,
            ]
        )  # fmt: skip
        return np.concatenate([relative, own, self.flaws.T, whole[:, None].repeat(size, axis=1)])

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
