"""How many sentences a summary takes, and from which."""

import numpy as np

from clustersum.settings import Settings
from clustersum.text.document import Document

MOST_BY_DEFAULT = 10


def eligible(document: Document, settings: Settings) -> tuple[np.ndarray, int]:
    """The sentences to choose among, and how many to take at most.

    Limits on a sentence's length are preferences: others step in to reach the number asked for.
    """
    size = len(document.texts)
    preferred = np.ones(size, bool)
    if settings.min_length or settings.max_length:
        lengths = np.array([len(text) for text in document.texts])
        preferred = (lengths >= settings.min_length) & (lengths <= (settings.max_length or np.inf))
    count = min(size, _count(int(preferred.sum()) or size, settings))
    if settings.sentences == "auto" or not (settings.sentences or settings.ratio):
        count = min(count, int(preferred.sum()) or size)
    if not preferred.any():
        return ~preferred, count
    missing = count - int(preferred.sum())
    if missing > 0:
        preferred[np.flatnonzero(~preferred)[:missing]] = True
    return preferred, count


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
