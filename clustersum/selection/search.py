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
    size = len(worth)
    width = max(1, min(_WIDEST, _EFFORT // (size * max(1, min(most, size) // 4))))
    # Sets of one size are compared by what they earn over the usual price of their room.
    prices = _prices(worth, costs, limits)
    taken, totals = np.zeros((1, size), bool), np.zeros(1)
    gains, spent = worth[None], np.zeros((1, len(limits)))
    best, best_total = taken[0], -np.inf
    for step in range(min(most, size)):
        closed = taken
        if len(limits):
            closed = closed | (spent[:, None] + costs > limits).any(axis=2)
        if due := step < len(forced) and not closed[:, forced[step]].all():
            closed = closed | (np.arange(size) != forced[step])
        extended = np.where(closed, -np.inf, totals[:, None] + gains).ravel()
        winner = int(extended.round(6).argmax())
        if extended[winner] == -np.inf:
            break
        if extended[winner] > best_total or due or not len(limits):
            best, best_total = taken[winner // size].copy(), extended[winner]
            best[winner % size] = True
        if step + 1 == most:
            break
        promise = (
            extended - ((taken @ prices)[:, None] + prices).ravel() if len(limits) else extended
        )
        # One set is reached in several orders, always with the same total.
        values, places = np.unique(-promise.round(6), return_index=True)
        places = places[:width][values[:width] < np.inf]
        parents, added = np.divmod(places, size)
        taken, totals = taken[parents], extended[places]
        taken[np.arange(len(added)), added] = True
        gains, spent = gains[parents] + pairs[added], spent[parents] + costs[added]
    return best.nonzero()[0].tolist()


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
