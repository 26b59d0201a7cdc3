"""What a whole summary is judged by: terms of single sentences, and of pairs of them."""

from dataclasses import dataclass

import numpy as np

from clustersum.salience.debts import shared_words
from clustersum.salience.features import SENTENCE_FEATURES, Features
from clustersum.salience.merits import MERITS, Salience, brevity, merits_of
from clustersum.salience.topics import Topics
from clustersum.text.flaws import FLAWS
from clustersum.text.references import (
    LINKS,
    denies,
    links,
    qualifies,
    reverses,
)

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
        pairs = np.tensordot(weights[_TIES], self.ties, 1)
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


def terms_of(
    features: Features,
    salience: Salience,
    topics: Topics,
    rows: np.ndarray,
    beginnings: dict[int, tuple[str, int]],
    room: float | None,
) -> Terms:
    """For these ascending rows. `beginnings` has the text and words of those that are shortened."""
    document = features.document
    texts = [document.normalized[row] for row in rows.tolist()]
    lengths, cut, parted = features.lengths[rows], np.zeros(len(rows)), np.zeros(len(rows))
    for row, (text, words) in beginnings.items():
        place = rows.searchsorted(row)
        lengths[place], cut[place] = words, 1
        parted[place] = qualifies(document.texts[row][len(text) :])
    shares = np.bincount(topics.labels, features.lengths) / max(1, features.lengths.sum())
    apart = topics.certainty * (1 - shares)
    spread = float(apart @ shares)  # 0 for one story, and near 1 for many
    brief = brevity(features) * (1 - spread)
    report = brief * min(1, max(0, 1.8 - 20 * salience.table[_PERSONAL, 0]))  # also impersonal
    opens = (rows[:, None] == topics.openings).any(axis=1) * topics.certainty[topics.labels[rows]]
    merits = merits_of(features, salience, rows, texts, lengths, cut, opens, brief, report, room)

    position, real = features.real_position[rows], features.real[rows]
    flaws, linked = features.flaws[rows].T, np.array(list(map(links, texts))).T
    leans, stray = (flaws[FLAWS.index(name)] for name in ("leans", "stray_quote"))
    pronoun, pointer, adds, said, unattributed = linked * (position > 0) * 1.0
    jumps = np.array([np.full(len(rows), brief), leans, stray]) * (position > 0)
    jumps = np.concatenate([jumps, [pronoun, pointer, adds * report, said, unattributed * report]])
    follows = (position[:, None] + 1 == position) & real[:, None]

    # A pronoun stands for someone in the nearest sentence that does not lean on another.
    anchors = 1.0 * (rows[:, None] == features.anchor[rows])
    following = ["".join(document.normalized[row + 1 : row + 2]) for row in rows.tolist()]
    turned, denied = np.array([(reverses(text), denies(text)) for text in following], float).T
    adjacent = rows[:, None] + 1 == rows
    debt, paid, unmet, met, repeat = shared_words(features, salience, rows, texts)
    alike = (features.directions[rows] @ features.directions[rows].T).clip(0)
    labels = topics.labels[rows]
    together, crowded = labels[:, None] == labels, (1 - shares) ** 2 * (1 - shares @ shares)
    own = [pronoun, said, parted + turned, denied, debt * brief, unmet * brief]
    ties = [
        -anchors * pronoun, -anchors * said, -turned[:, None] * adjacent,
        -denied[:, None] * adjacent, -paid * brief, -met * brief,
        repeat, alike**2, together * apart[labels], together * crowded[labels], alike * spread,
    ]  # fmt: skip
    if room is not None:
        jumps, own = jumps * _UNDER_A_BUDGET, [cost * _UNDER_A_BUDGET for cost in own]
        ties[: len(NEEDS)] = [tie * _UNDER_A_BUDGET for tie in ties[: len(NEEDS)]]
    blank = np.zeros((len(ties) - len(own) + len(WHOLES), len(rows)))
    earlier = rows[:, None] < rows
    opening = (real & (position == real.cumsum() - 1)).nonzero()[0]
    return Terms(
        np.concatenate([merits, flaws, jumps, own, blank]),
        follows * 1.0,
        np.array(ties) * earlier,
        opening,
        report * np.array([room is None, room is not None]),
    )
