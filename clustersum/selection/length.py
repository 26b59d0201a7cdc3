"""How many sentences a summary takes, and from which."""

from itertools import accumulate, pairwise

import numpy as np

from clustersum.settings import Settings
from clustersum.text.document import Document, joined

MOST_BY_DEFAULT = 10


def eligible(documents: list[Document], settings: Settings) -> tuple[list[np.ndarray], int]:
    """Each document's sentences to choose among, and how many to take at most of them all.

    Limits on a sentence's length are preferences: others step in to reach the number asked for.
    """
    fresh = _first_occurrences(documents)
    preferred = fresh.copy()
    if settings.min_length or settings.max_length:
        lengths = np.array([len(text) for document in documents for text in document.texts])
        preferred &= (lengths >= settings.min_length) & (lengths <= (settings.max_length or np.inf))
    size, liked = int(np.count_nonzero(fresh)), int(np.count_nonzero(preferred))
    count = min(size, _count(liked or size, settings))
    if settings.sentences == "auto" or not (settings.sentences or settings.ratio):
        count = min(count, liked or size)
    missing = count - liked if liked else size
    if missing > 0:
        preferred[np.flatnonzero(fresh & ~preferred)[:missing]] = True
    ends = list(accumulate(len(document.texts) for document in documents))
    return [preferred[start:end] for start, end in pairwise([0, *ends])], count


def _first_occurrences(documents: list[Document]) -> np.ndarray:
    if len(documents) == 1:
        return np.ones(len(documents[0].texts), bool)
    keys = joined(documents, "identities")
    first = {key: number for number, key in reversed(list(enumerate(keys)))}
    return np.array([first[key] == number for number, key in enumerate(keys)])


def _count(size: int, settings: Settings) -> int:
    if settings.sentences == "auto":
        return size
    if isinstance(settings.sentences, int):
        return settings.sentences
    if settings.ratio is not None:
        # As in bert-extractive-summarizer, the kept first sentence comes on top of the ratio.
        extra = int(settings.keep_first and settings.pick == "nearest" and size > 1)
        return extra + max(1, int((size - extra) * settings.ratio + 1e-9))
    if settings.max_words or settings.max_chars or settings.token_budget:
        return size
    return min(max(1, size // 5), MOST_BY_DEFAULT)


def fill(order: list[int], costs: np.ndarray, count: int, limits: np.ndarray) -> list[int]:
    """Take sentences in `order`, skipping those that no longer fit."""
    taken: list[int] = []
    for row in order:
        if len(taken) == count:
            break
        if (costs[row] <= limits).all():
            taken.append(row)
            limits = limits - costs[row]
    return taken
