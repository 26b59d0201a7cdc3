"""What one document's summary is chosen from. Choosing and fitting both start here."""

from dataclasses import dataclass

import numpy as np

from clustersum.salience.features import Features
from clustersum.salience.merits import Salience
from clustersum.salience.terms import Terms, terms_of
from clustersum.salience.topics import Topics
from clustersum.selection.budget import Budget
from clustersum.text.words import count_words

_SAMPLE = 50


@dataclass(frozen=True)
class Options:
    rows: np.ndarray
    texts: list[str]  # as they would be read: with the speaker, and shortened if need be
    costs: np.ndarray
    terms: Terms


def options_of(
    features: Features, salience: Salience, topics: Topics, rows: np.ndarray, budget: Budget
) -> Options:
    document = features.document
    texts, beginnings = [document.read(row) for row in rows.tolist()], {}
    costs = budget.costs(texts)
    room = budget.room(costs) if budget else None
    for place in np.flatnonzero((costs > budget.limits).any(axis=1)).tolist():
        row = int(rows[place])
        speaker, text = budget.beginning(document.speakers[row], document.texts[row])
        beginnings[row], texts[place] = (text, count_words(speaker + text)), speaker + text
        # A cut sentence stands alone: nothing can follow its open end.
        costs[place] = budget.limits if text else 2 * budget.limits
    terms = terms_of(features, salience, topics, rows, beginnings, room)
    return Options(rows, texts, costs, terms)


def room_in(budget: Budget, texts: list[str], most: int) -> int:
    """About how many of these sentences a summary holds."""
    if not budget:
        return most
    return int(min(most, budget.room(budget.costs(texts[:: 1 + len(texts) // _SAMPLE])) + 1))
