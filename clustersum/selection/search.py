"""Finds the set of sentences with the most worth, where each pair adds or costs something."""

from collections.abc import Sequence

import numpy as np

_WELL_USED = 0.75  # of a budget
_WIDEST = 24
_EFFORT = 6000  # sets tried for each pick; a long summary makes do with a narrower search


def best_set(
    worth: np.ndarray,
    pairs: np.ndarray,
    costs: np.ndarray,
    limits: np.ndarray,
    most: int,
    forced: Sequence[int] = (),
) -> list[int]:
    """Exactly `most` sentences if there is no limit, and else the best set within the limits.

    `costs` has a row for each sentence and a column for each limit. `forced` go first.
    """
    size, limited = len(worth), len(limits) > 0
    width = max(1, min(_WIDEST, _EFFORT // (size * max(1, min(most, size) // 4))))
    prices, pairs = _prices(worth, costs, limits), pairs.copy()
    pairs.flat[:: size + 1] = -np.inf  # none is taken twice
    sets, best, best_total = np.zeros((1, 0), int), list[int](), -np.inf
    totals = worth[None].copy()  # of each set with each sentence
    gains = worth[None]
    for step in range(min(most, size)):
        if limited:
            totals[(costs[sets].sum(axis=1)[:, None] + costs > limits).any(axis=2)] = -np.inf
        if due := step < len(forced) and totals[:, forced[step]].max() > -np.inf:
            totals[:, np.arange(size) != forced[step]] = -np.inf
        promise = totals.round(6)
        parent, added = divmod(int(promise.argmax()), size)
        if (total := totals[parent, added]) == -np.inf:
            break
        if total > best_total or due or not limited:
            best, best_total = [*sets[parent].tolist(), added], total
        if step + 1 == most:
            break
        if limited:  # sets are compared by what they earn over the usual price of their room
            promise = (totals - prices[sets].sum(axis=1)[:, None] - prices).round(6)
        order = (-promise.ravel()).argsort(kind="stable")
        values = promise.take(order)
        # One set is reached in several orders, always with the same total.
        fresh = values > -np.inf
        fresh[1:] &= values[1:] != values[:-1]
        parents, others = np.divmod(order[fresh][:width], size)
        sets = np.concatenate([sets[parents], others[:, None]], axis=1)
        gains = gains[parents] + pairs[others]
        totals = totals[parents, others, None] + gains
    return sorted(best)


def topped_up(
    picks: list[int], others: list[int], sound: np.ndarray, costs: np.ndarray, limits: np.ndarray
) -> list[int]:
    """The model weighs a sentence against others, but a generous budget is there to be used."""
    if (costs[picks + others].sum(axis=0) <= limits).all():
        return [*picks, *others]
    for place in others:
        spent = costs[picks].sum(axis=0)
        if (spent >= _WELL_USED * limits).any():
            break
        if sound[place] and (spent + costs[place] <= limits).all():
            picks = [*picks, place]
    return picks


def longest_run(run: np.ndarray, costs: np.ndarray, limits: np.ndarray, most: int) -> list[int]:
    """As many of these sentences as fit, from the first on."""
    fitting = run[(costs[run].cumsum(axis=0) <= limits).all(axis=1)] if len(limits) else run
    return fitting[:most].tolist()


def worth_of(picks: list[int], worth: np.ndarray, pairs: np.ndarray) -> float:
    return round(float(worth[picks].sum() + pairs[picks][:, picks].sum() / 2), 6)


def _prices(worth: np.ndarray, costs: np.ndarray, limits: np.ndarray) -> np.ndarray:
    """At the rate of the last sentence that a greedy filling would take."""
    if not len(limits):
        return np.zeros(len(worth))
    shares = (costs / limits).max(axis=1) + 1e-9
    order = (-worth / shares).argsort()
    last = order[min(len(order) - 1, shares[order].cumsum().searchsorted(1))]
    return shares * max(0, worth[last] / shares[last])
