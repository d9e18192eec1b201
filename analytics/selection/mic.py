"""The maximal information coefficient (Reshef et al. 2011): 1 for a function, near 0 for noise.

As in that paper, one axis is cut into equal parts and the other where it tells most. To be quick,
the cuts are sought among CELLS quantiles, and the equal parts number at most MOST_PARTS.
"""

import numpy as np

from analytics.arrays import Floats, Indices

CELLS = 36
MOST_PARTS = 6


def mic(x: Floats, y: Floats) -> Floats:
    """The coefficient of each column of `x` with `y`."""
    budget = max(4, int(len(y) ** 0.6))
    ranks = np.array([_ranks(column) for column in x.T])
    target = np.broadcast_to(_ranks(y), ranks.shape)
    best = np.zeros(len(ranks))
    for parts in range(2, min(MOST_PARTS, budget // 2) + 1):
        for free, equal in ((ranks, target), (target, ranks)):
            found = _best_cuts(free * CELLS // len(y), equal * parts // len(y), parts, budget)
            best = np.maximum(best, found)
    return best


def _ranks(values: Floats) -> Indices:
    """Equal values share their middle rank, so no cut parts them."""
    ordered = np.sort(values)
    return (np.searchsorted(ordered, values) + np.searchsorted(ordered, values, "right") - 1) // 2


def _best_cuts(cell: Indices, part: Indices, parts: int, budget: int) -> Floats:
    """The best normalised mutual information of any joining of cells, by dynamic programming."""
    columns, rows = cell.shape
    places = (np.arange(columns)[:, None] * (CELLS + 1) + cell + 1) * parts + part
    counts = np.bincount(places.ravel(), minlength=columns * (CELLS + 1) * parts)
    below = counts.reshape(columns, CELLS + 1, parts).cumsum(axis=1)
    between = np.maximum(below[:, None] - below[:, :, None], 0)
    n_log_n = np.arange(rows + 1) * np.log(np.maximum(np.arange(rows + 1), 1))
    # The entropy of the parts, times the row count, among the cells from one edge to another.
    entropy = n_log_n[between.sum(axis=3)] - n_log_n[between].sum(axis=3)
    entropy[:, np.tri(CELLS + 1, k=-1, dtype=bool)] = np.inf
    least, best = entropy[:, 0], np.zeros(columns)
    for bins in range(2, budget // parts + 1):
        least = (least[:, :, None] + entropy).min(axis=1)
        information = (entropy[:, 0, -1] - least[:, -1]) / rows
        best = np.maximum(best, information / np.log(min(bins, parts)))
    return best
