"""What a whole summary is judged by: terms of single sentences, and of pairs of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from clustersum.salience.debts import shared_words
from clustersum.salience.features import SENTENCE_FEATURES, Features
from clustersum.salience.merits import MERITS, Offered, Salience, brevity, merits_of
from clustersum.salience.topics import Topics
from clustersum.segments import Segments
from clustersum.text.flaws import FLAWS
from clustersum.text.references import DENIAL, LINKS, REVERSAL, links, qualifies

# These count where the sentence before is left out.
JUMPS = ("jump", "jump*leans", "jump*stray_quote", *(f"jump*{link}" for link in LINKS))
# These count unless another pick makes up for them.
NEEDS = ("unanchored", "splice", "parted", "undenied", "debt", "unmet")
TIES = (*NEEDS, "repeat", "likeness", "same_topic", "same_passage", "likeness*spread")
# These count where the summary is the text's own opening, which its author wrote to be read so.
WHOLES = ("opening*report", "opening*report*budget")
TERMS = (*MERITS, *JUMPS, *TIES, *WHOLES)
_JUMPS = slice(len(MERITS), len(MERITS) + len(JUMPS))
_TIES = slice(_JUMPS.stop, _JUMPS.stop + len(TIES))
_WHOLES = slice(_TIES.stop, None)

# Salience weighs several times more there, and what reads badly must keep up with it.
_UNDER_A_BUDGET = 3
_PERSONAL = SENTENCE_FEATURES.index("all_personal")


@dataclass(frozen=True)
class Terms:
    """A summary's value of a term: that of its sentences, plus that of its pairs."""

    own: np.ndarray  # TERMS by sentences
    follows: np.ndarray  # [i, j]: whether j is the next real sentence after i
    ties: np.ndarray  # TIES by sentences by later sentences
    opening: np.ndarray  # the sentences that run on from the first real one without a gap
    wholes: np.ndarray  # the WHOLES of a summary that is a beginning of `opening`

    def weighed(self, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each sentence's worth alone, and what each pair adds to that."""
        pairs = (weights[_TIES] @ self.ties.reshape(len(TIES), -1)).reshape(self.follows.shape)
        pairs -= self.follows * (weights[_JUMPS] @ self.own[_JUMPS])
        return weights @ self.own, pairs + pairs.T

    def opening_bonus(self, weights: np.ndarray) -> float:
        return float(weights[_WHOLES] @ self.wholes)

    def unmet(self, need: str, picks: list[int]) -> np.ndarray:
        """For each sentence, whether it has this one of NEEDS and no pick makes up for it."""
        return self.own[TERMS.index(need)] + self.ties[TIES.index(need)][picks].sum(axis=0) > 0

    def of_summaries(self, taken: np.ndarray) -> np.ndarray:
        """TERMS for each row of `taken`, which has a 0 or 1 for each sentence."""
        totals = taken @ self.own.T
        totals[:, _JUMPS] -= ((taken @ self.follows) * taken) @ self.own[_JUMPS].T
        totals[:, _TIES] += ((taken @ self.ties) * taken).sum(axis=2).T
        run, size = taken[:, self.opening].cumprod(axis=1).sum(axis=1), taken.sum(axis=1)
        totals[:, _WHOLES] = ((run == size) & (size > 1))[:, None] * self.wholes
        return totals


class Offer(NamedTuple):
    """What one document's summary is chosen from."""

    document: int
    rows: np.ndarray  # ascending, within the document
    topics: Topics
    beginnings: dict[int, tuple[str, int]]  # the text and words of those that are shortened
    room: float | None  # how many sentences the budget holds, if there is one


def terms_of(features: Features, salience: Salience, offers: Sequence[Offer]) -> list[Terms]:
    """For offers from different documents, all with a budget or all without."""
    texts, groups = features.bag.texts, Segments([len(offer.rows) for offer in offers])
    documents = np.array([offer.document for offer in offers])
    rows = np.concatenate([offer.rows for offer in offers]) + groups.spread(texts.starts[documents])
    lengths, (cut, parted) = features.lengths[rows], np.zeros((2, len(rows)))
    for start, offer in zip(groups.starts.tolist(), offers, strict=True):
        for row, (text, words) in offer.beginnings.items():
            place = start + offer.rows.searchsorted(row)
            lengths[place], cut[place] = words, 1
            parted[place] = qualifies(features.documents[offer.document].texts[row][len(text) :])
    labels, apart, crowded, opens, spread = _of_topics(features, offers, groups)
    brief = groups.spread(brevity(features)[documents]) * (1 - spread)
    report = brief * (1.8 - 20 * salience.table[_PERSONAL, rows]).clip(0, 1)  # also impersonal
    room = None if offers[0].room is None else groups.spread(np.array([o.room for o in offers]))
    sentences = [features.normalized[row] for row in rows.tolist()]
    offered = Offered(rows, groups, sentences, lengths, cut, opens, brief, report, room)

    position, real, flaws = (
        features.real_position[rows],
        features.real[rows],
        features.flaws[rows].T,
    )
    leans, stray = (flaws[FLAWS.index(name)] for name in ("leans", "stray_quote"))
    pronoun, pointer, adds, said, unattributed = links(sentences) * (position > 0) * 1.0
    jumps = np.array([brief, leans, stray]) * (position > 0)
    jumps = np.concatenate([jumps, [pronoun, pointer, adds * report, said, unattributed * report]])

    pairs = Segments(groups.spread(groups.sizes))
    one, other = pairs.owner, pairs.spread(groups.spread(groups.starts)) + pairs.place
    gap = rows[other] - rows[one]
    follows = 1.0 * ((position[one] + 1 == position[other]) & real[one])
    # A pronoun stands for someone in the nearest sentence that does not lean on another.
    anchors = gap == features.anchor[rows][other]
    is_last = rows + 1 == texts.edges[1:][texts.owner[rows]]
    following = [features.normalized[row] for row in (rows + ~is_last).tolist()]
    turned, denied = (1.0 * cue.found_in(following) * ~is_last for cue in (REVERSAL, DENIAL))
    debt, paid, unmet, met, repeat = shared_words(features, salience, offered, one, other)
    directions = np.split(features.directions[rows], groups.edges[1:-1])
    alike = np.maximum(np.concatenate([(own @ own.T).ravel() for own in directions]), 0)
    together = labels[one] == labels[other]
    needs = np.array([pronoun, said, parted + turned, denied, debt * brief, unmet * brief])
    reliefs = np.array(
        [
            anchors * pronoun[other], anchors * said[other], (gap == 1) * turned[one],
            (gap == 1) * denied[one], paid * brief[one], met * brief[one],
        ]
    )  # fmt: skip
    others = [repeat, alike**2, together * apart[one], together * crowded[one], alike * spread[one]]
    scale = 1 if room is None else _UNDER_A_BUDGET
    blank = np.zeros((len(others) + len(WHOLES), len(rows)))
    merits = merits_of(features, salience, offered)
    own = np.concatenate([merits, flaws, scale * jumps, scale * needs, blank])
    ties = np.concatenate([-scale * reliefs, others]) * (gap > 0)
    opening = real & (position == groups.before(real))
    wholes = np.outer(report[groups.starts], [room is None, room is not None])

    found, cells = [], slice(0, 0)
    for number, size in enumerate(groups.sizes.tolist()):
        part, cells = groups.of(number), slice(cells.stop, cells.stop + size * size)
        square = follows[cells].reshape(size, size), ties[:, cells].reshape(-1, size, size)
        found.append(Terms(own[:, part], *square, opening[part].nonzero()[0], wholes[number]))
    return found


def _of_topics(features: Features, offers: Sequence[Offer], groups: Segments) -> np.ndarray:
    """Each sentence's topic, how that stands apart and is crowded, and whether it opens it.

    Last, its document's spread: 0 for one story, and near 1 for many.
    """
    found = np.zeros((5, len(groups.owner)))
    for number, (document, rows, topics, _, _) in enumerate(offers):
        if len(topics.certainty) > 1:
            lengths, labels = features.lengths[features.bag.texts.of(document)], topics.labels[rows]
            shares = np.bincount(topics.labels, lengths) / max(1, lengths.sum())
            apart = topics.certainty * (1 - shares)
            crowded = (1 - shares) ** 2 * (1 - shares @ shares)
            opens = (rows[:, None] == topics.openings).any(axis=1) * topics.certainty[labels]
            found[:-1, groups.of(number)] = labels, apart[labels], crowded[labels], opens
            found[-1, groups.of(number)] = apart @ shares
    return found
