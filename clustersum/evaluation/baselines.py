"""Summaries to compare with, each as long as the one under test."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from clustersum.evaluation.corpus import Example
from clustersum.evaluation.rouge import grams, tokenize
from clustersum.selection.budget import Budget
from clustersum.selection.length import fill

_LEAST_WORDS = 7  # under a budget, so that no baseline fills up on scraps
_ORACLE_CANDIDATES = 40


def in_order(example: Example, order: Iterable[int], count: int, budget: Budget) -> list[str]:
    """The first `count` sentences of `order` that fit the budget, in document order."""
    document, rows = example.document, list(order)
    if not budget:
        return [document.read(row) for row in sorted(rows[:count])]
    whole = [row for row in rows if document.words[row] >= _LEAST_WORDS] or rows
    texts = [document.read(row) for row in range(len(document.texts))]
    taken = sorted(fill(whole, budget.costs(texts), count, budget.limits))
    return [texts[row] for row in taken] or ["".join(budget.beginning("", texts[whole[0]]))]


def lead(example: Example, count: int, budget: Budget) -> list[str]:
    return in_order(example, range(len(example.document.texts)), count, budget)


def random(example: Example, count: int, budget: Budget) -> list[str]:
    generator = np.random.default_rng(len(example.text))
    return in_order(
        example, generator.permutation(len(example.document.texts)).tolist(), count, budget
    )


def oracle(example: Example, count: int, budget: Budget) -> list[str]:
    """Sees the reference, and keeps adding the sentence that leaves the best F1."""
    document, wanted = example.document, grams(tokenize(example.reference))
    best = (
        (-example.overlaps).argsort(kind="stable")[: _ORACLE_CANDIDATES + min(count, 200)].tolist()
    )
    left = {row: grams(tokenize(document.read(row))) for row in best}
    costs = dict(zip(best, budget.costs(list(map(document.read, best))), strict=True))
    order: list[int] = []
    size, found, room = wanted.total(), 0, budget.limits
    missing: Counter[object] = wanted
    while len(order) < count:
        fitting = [row for row in left if (costs[row] <= room).all()]
        if not fitting:
            break
        row = max(
            fitting, key=lambda r: (found + (left[r] & missing).total()) / (size + left[r].total())
        )
        found += (left[row] & missing).total()
        size += left[row].total()
        missing = missing - left.pop(row)
        room = room - costs[row]
        order.append(row)
    return in_order(
        example, dict.fromkeys([*order, *(-example.overlaps).argsort().tolist()]), count, budget
    )
