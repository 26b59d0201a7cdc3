"""What salience is predicted from. Every feature takes time linear in the document."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from clustersum.encoding.static import StaticEncoder
from clustersum.salience.profile import Profile
from clustersum.segments import Segments
from clustersum.text.bag import Bag
from clustersum.text.document import Document, joined
from clustersum.text.flaws import FLAWS, find_flaws
from clustersum.text.furniture import CUES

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
_NO_CAPITALS = bytes(byte for byte in range(256) if not ord("A") <= byte <= ord("Z"))
_FINE = 2**36  # weights are summed as whole numbers of this many to 1


def unit_rows(vectors: np.ndarray) -> np.ndarray:
    return vectors / (np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None] + 1e-9)


class Features:
    """Of several documents, end to end: a value for each sentence, word, entry or document."""

    def __init__(
        self, documents: Sequence[Document], encoder: StaticEncoder, profile: Profile
    ) -> None:
        self.documents, self.normalized = documents, joined(documents, "normalized")
        self.bag = bag = Bag(self.normalized, [len(document.texts) for document in documents])
        texts, self.lengths = bag.texts, np.array(joined(documents, "words"))
        self.conversational = np.array([document.conversational for document in documents])
        self.sketch = unit_rows(encoder.encode(bag.matrix(bag.counts), bag.spellings))
        self.directions = self._centred()
        self.flaws = find_flaws(documents, bag.having(CUES))
        traits = profile.describe(bag.spellings).take(bag.spelled, axis=1)
        (
            self.rarity,
            self.own_odds,
            self.units,
            self.number,
            self._personal,
            self.tiny,
            self.cues,
        ) = traits
        self.sentence_counts, self._by_word = bag.by_word(), bag.entries_by_word()
        word_ends = self.sentence_counts.cumsum()
        self._first_row = bag.rows[self._by_word[word_ends - self.sentence_counts]]
        self._last_row = bag.rows[self._by_word[word_ends - 1]]
        self.introduced_in = texts.place[self._first_row]

        tf_idf = self.rarity[bag.columns] * np.sqrt(bag.counts)
        self.tf_idf = tf_idf / (np.sqrt(bag.by_sentence(tf_idf * tf_idf)) + 1e-9)[bag.rows]
        self.presence = (1 / np.sqrt(np.diff(bag.starts) + 4))[bag.rows]  # of each entry
        self._words_before = texts.before(self.lengths)
        self.unspaced = bag.own_words.sum(self.units > 1) * 5 > bag.own_words.sizes
        self.usual_words = np.where(self.unspaced, _USUAL_CHINESE, USUAL_WORDS)

        # Bylines and headings take no place in the run of a text.
        furniture, leans, fragment = (
            self.flaws[:, FLAWS.index(n)] > 0 for n in ("furniture", "leans", "fragment")
        )
        self.real = ~furniture & ~(fragment & texts.spread(2 * texts.sum(fragment) < texts.sizes))
        self.real_position = texts.before(self.real)
        rows = np.arange(bag.size)
        standing = np.maximum.accumulate(np.where(self.real & ~leans, rows, -1))
        # How far back the last sentence is that stands alone.
        self.anchor = rows - np.concatenate([[-1], standing[:-1]])

    def only(self, number: int) -> "Features":
        """All that choosing one document's summary needs."""
        if len(self.documents) == 1:
            return self
        own, bag = Features.__new__(Features), self.bag
        own.bag = bag.only(number)
        parts = {
            "documents conversational unspaced usual_words": slice(number, number + 1),
            "normalized lengths sketch directions flaws real real_position anchor": bag.texts.of(
                number
            ),
            "rarity units number sentence_counts introduced_in": bag.own_words.of(number),
            "tf_idf": bag.entries_of(number),
        }
        for names, part in parts.items():
            vars(own).update((name, getattr(self, name)[part]) for name in names.split())
        return own

    @property
    def document(self) -> Document:
        [only] = self.documents
        return only

    def of_words(self) -> np.ndarray:
        """One row for each of WORD_FEATURES, one column for each word."""
        bag, rarity = self.bag, self.rarity
        spoken = np.log(self.sentence_counts)
        early = (1 / (1 + self._words_before / 40))[self._first_row]
        size = bag.own_words.spread(np.log(bag.texts.sum(bag.by_sentence(bag.counts))))
        sentences = bag.own_words.spread(bag.texts.sizes)
        return np.array(
            [
                spoken, rarity, spoken * rarity, early, early * rarity,
                self.introduced_in / sentences, (self._last_row - self._first_row) / sentences,
                self.number, size, spoken * size, early * size,
                spoken == 0, self.units > 1, self.tiny, np.ones(len(rarity)),
            ]
        )  # fmt: skip

    def of_sentences(self, likelihood: np.ndarray) -> np.ndarray:
        """One row for each of SENTENCE_FEATURES, given each word's chance to be in a reference."""
        bag, texts = self.bag, self.bag.texts
        position, size = texts.place, texts.spread(texts.sizes)
        early = 1 / (1 + position)
        likely = likelihood * self.units
        of_word = [likely, likely * self.rarity, self.rarity * self.units, self.number]
        entries = np.array([*of_word, self._personal, self.units]).take(bag.columns, axis=1)
        entries[4:] *= bag.counts
        sums = bag.by_sentence(entries)
        likely, likely_rare, rarity, numbers, personal = sums[:5] / sums[5]
        introduces = np.bincount(self._first_row, of_word[1], bag.size) / sums[5]
        earlier, later, like_opening = self._word_similarities(early)
        centrality = (earlier + later) / np.maximum(1, size - 1)
        length = np.log(np.maximum(self.lengths, 1))
        to_centre, to_opening = (
            np.einsum("ij,ij->i", self.sketch, self._summed(weights).repeat(texts.sizes, axis=0))
            for weights in (np.ones(bag.size), early)
        )
        relative = np.array(
            [
                likely, likely_rare, centrality, earlier / (position + 2),
                later / (size - position + 1), introduces, like_opening, to_centre,
                to_opening - early, length, rarity,
            ]
        )  # fmt: skip
        relative -= texts.spread(texts.mean(relative))
        relative /= texts.spread(np.sqrt(texts.mean(relative * relative)) + 1e-4)
        rare_words = relative[SENTENCE_FEATURES.index("likely_rare_words")]
        like_later = relative[SENTENCE_FEATURES.index("like_later")]

        quotation = np.array(['"' in text or "“" in text for text in self.normalized])
        own = np.array(
            [
                (texts.previous(rare_words) + texts.following(rare_words)) / 2, position == 0,
                early, 1 / (1 + self._words_before / 100), position / size, 1 / (size - position),
                length, personal, numbers, quotation, *self._added(sums),
            ]
        )  # fmt: skip
        whole = np.array(
            [
                np.log(texts.sizes), np.log(texts.sum(self.lengths) + 1),
                *texts.mean(np.array([personal, numbers, quotation, centrality])),
                texts.sum(rare_words * (position < 3)) / 3, like_later[texts.starts],
                self.unspaced, np.ones(len(self.documents)),
            ]
        )  # fmt: skip
        return np.concatenate([relative, own, self.flaws.T, texts.spread(whole)])

    def _added(self, sums: np.ndarray) -> list[np.ndarray]:
        """The rows of ADDED_IN_2, from each sentence's sums of likely words, and so on."""
        texts, size = self.bag.texts, self.bag.size
        likely, _, rarity, _, _, _ = sums
        new = np.bincount(self._first_row, self.rarity * self.units, size) / (rarity + 1e-9)
        capitals = [len(text.encode().translate(None, _NO_CAPITALS)) for text in self.normalized]
        alike = np.einsum("ij,ij->i", self.directions[1:], self.directions[:-1])
        shares = np.zeros(size)
        for number, document in enumerate(self.documents):
            if any(document.speakers):
                spoken = Counter[str]()
                for speaker, words in zip(document.speakers, document.words, strict=True):
                    spoken[speaker] += words * bool(speaker)
                shares[texts.of(number)] = [spoken[speaker] for speaker in document.speakers]
                shares[texts.of(number)] /= spoken.total() + 1
        return [
            *((self.real_position == place) & self.real for place in range(3)),
            np.minimum(np.array(capitals) / (self.lengths + 2), 0.6),
            np.log1p(likely),
            new,
            np.concatenate([[0], alike]) * (texts.place > 0),
            texts.following(self.flaws[:, FLAWS.index("leans")]),
            shares,
            texts.spread(self.conversational),
        ]

    def _word_similarities(self, early: np.ndarray) -> np.ndarray:
        """TF-IDF similarity summed over the earlier, the later and the opening sentences."""
        bag, weight = self.bag, self.tf_idf
        before, whole = np.empty_like(weight), (weight[self._by_word] * _FINE).astype(np.int64)
        before[self._by_word] = Segments(self.sentence_counts).before(whole) / _FINE
        after = bag.by_word(weight)[bag.columns] - before - weight
        at_opening = weight * early[bag.rows]
        opening = bag.by_word(at_opening)[bag.columns] - at_opening
        return bag.by_sentence(np.array([before, after, opening]) * weight)

    def _summed(self, weights: np.ndarray) -> np.ndarray:
        """Each document's sum of its sentences' vectors."""
        cells = weights.astype(np.float32), np.arange(self.bag.size), self.bag.texts.edges
        return csr_array(cells, (len(self.documents), self.bag.size)) @ self.sketch

    def _centred(self) -> np.ndarray:
        """Without what all of a document's sentences share: their subject, and their script."""
        texts = self.bag.texts
        centres = self._summed(texts.spread(1 / texts.sizes)).repeat(texts.sizes, axis=0)
        dense = 2 * self.lengths > list(map(len, joined(self.documents, "texts")))
        lesser = np.minimum(texts.sum(dense), texts.sum(~dense))
        for rows in map(texts.of, np.flatnonzero(lesser >= _LEAST_OF_A_SCRIPT).tolist()):
            for script in (dense[rows], ~dense[rows]):
                own = self.sketch[rows][script].mean(axis=0)
                centres[rows][script] += _SCRIPT_SHARE * (own - centres[rows][script])
        return unit_rows(self.sketch - centres)
