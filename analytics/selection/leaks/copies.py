"""Tells a channel that is computed from a reference, row by row, from one that merely follows it.

A computed channel repeats the reference's every twitch, noise included, so its row-to-row moves
are explained almost wholly. An honest sensor has noise of its own, however well it correlates.
"""

from collections.abc import Callable

import numpy as np

from analytics.arrays import Floats, Mask
from analytics.selection.leaks.residuals import LEAST_ROWS, UNEXPLAINED, moves, unexplained, usual

# Rounding hides the single moves of a slow average, but not those over this many rows.
STRIDE = 16
# A copy with noise of its own stays within this share of its usual swing over SWING_ROWS.
CLOSE = 0.03
SWING_ROWS = 64
# A switch that flips with the process is no copy of it.
LEAST_VALUES = 8


def is_copy(channel: Floats, earlier: Callable[[int], Floats], lags: list[int]) -> bool:
    """Rescaled, curved, delayed or smoothed. `earlier(lag)` is the reference that far back."""
    change = moves(channel)
    terms = [earlier(lag) for lag in sorted({lag + step for lag in lags for step in (-1, 0, 1)})]
    # What a smooth channel's own past foretells is no evidence.
    own = [np.roll(channel, back) for back in (1, 2, 3)]
    if unexplained(change, own + terms) < UNEXPLAINED * unexplained(change, own):
        return True
    values = np.unique(channel[np.isfinite(channel)])
    if len(values) < LEAST_VALUES:
        return False
    if _is_function(channel, earlier(lags[0])):
        return True
    rounding = np.diff(values).min()
    if usual(change) > 8 * rounding:
        return False
    change, level, *terms = (
        np.convolve(s, np.ones(STRIDE), "valid") for s in (change, own[0], *terms)
    )
    left = unexplained(change, [level, *terms])
    return bool(left < rounding and left < UNEXPLAINED * unexplained(change, [level]))


def _is_function(channel: Floats, reference: Floats) -> bool:
    """Whether like readings of the reference go with like new values of the channel."""
    rows = np.flatnonzero(np.isfinite(reference) & (np.abs(moves(channel)) > 0))
    if len(rows) < LEAST_ROWS:
        return False
    # Shuffled, so that equal readings are not also neighbours in time.
    mixed = np.random.default_rng(0).permutation(rows)
    scatter = usual(np.diff(channel[mixed[np.argsort(reference[mixed])]]))
    swing = usual(moves(channel, min(SWING_ROWS, len(channel) // 2)))
    return scatter < UNEXPLAINED * usual(np.diff(channel[rows])) or scatter < CLOSE * swing


def running_means(table: Floats, change: Floats, reference: Floats) -> Mask:
    """The channels that only ever move towards the reference, as a mean since shift start does."""
    pull = (reference[1:] - table[:, :-1]) * change[:, 1:]
    towards, away = np.count_nonzero(pull > 0, axis=1), np.count_nonzero(pull < 0, axis=1)
    found: Mask = (towards >= 2 * LEAST_ROWS) & (away <= 0.02 * towards)
    for row in np.flatnonzero(found):
        rises = np.count_nonzero(change[row] > 0) / np.count_nonzero(np.abs(change[row]) > 0)
        found[row] = 0.1 < rises < 0.9
    return found
