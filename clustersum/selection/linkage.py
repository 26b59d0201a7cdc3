"""Average-link clustering down to a threshold, of items that may each stand for several."""

import numpy as np


def average_link(
    similarity: np.ndarray, threshold: float, weights: np.ndarray | None = None
) -> np.ndarray:
    """For each item, the first item of its cluster. Ties go by position.

    Not SciPy's or scikit-learn's: they take no weights.
    """
    size = len(similarity)
    table, labels = similarity.astype(np.float32), np.arange(size)
    np.fill_diagonal(table, -np.inf)
    weights = np.ones(size, np.float32) if weights is None else weights.astype(np.float32)
    waiting = (table.max(axis=1) >= threshold).nonzero()[0].tolist()[::-1]
    chain: list[int] = []  # each is the nearest of the one before
    while chain or waiting:
        chain = chain or [waiting.pop()]
        one = chain[-1]
        other = int(table[one].argmax())
        if table[one, other] < threshold:
            chain.pop()
        elif len(chain) > 1 and table[one, chain[-2]] >= table[one, other]:
            kept, gone = sorted((chain.pop(), chain.pop()))
            total = weights[kept] + weights[gone]
            merged = (table[kept] * weights[kept] + table[gone] * weights[gone]) / total
            table[kept] = table[:, kept] = merged
            table[gone] = table[:, gone] = -np.inf
            weights[kept], labels[labels == gone] = total, kept
            waiting.append(kept)
        else:
            chain.append(other)
    return labels
