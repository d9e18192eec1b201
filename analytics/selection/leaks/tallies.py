"""Finds what is summed up from a reference over many rows: totals, and figures for each shift."""

import numpy as np

from analytics.arrays import Floats, Indices
from analytics.logs.cleaning.steps import median_of_three
from analytics.selection.leaks.residuals import UNEXPLAINED, moves, unexplained, usual
from analytics.series import run_starts

INTERVALS = 200
# Looser than for a copy, as the total may be of the reference times a flow that was not logged.
TOTAL_UNEXPLAINED = 0.35
# With fewer changes than this, a held figure must equal the reference's, not just be in proportion.
LEAST_CHANGES = 12
EQUAL = 0.01


class Tally:
    """A reference's sums between any two rows, without its spikes."""

    def __init__(self, values: Floats, durations: Floats) -> None:
        self._values = values
        median = median_of_three(np.roll(values, 1), values, np.roll(values, -1))
        values = np.where(np.abs(values - median) > 10 * usual(moves(values), 0.95), median, values)
        known = np.isfinite(values)
        self._sums = np.cumsum(np.where(known, values, 0) * durations)
        self._spans = np.cumsum(known * durations)

    def sums(self, edges: Indices) -> Floats:
        return np.diff(self._sums[edges])

    def spans(self, edges: Indices) -> Floats:
        return np.diff(self._spans[edges])

    def figures(self, edges: Indices) -> list[Floats]:
        """What a logger might hold from each edge on: the last mean, total, gain or reading."""
        closing = np.maximum(edges - 1, 0)
        sums, last = self.sums(closing), self._values[closing]
        means = sums / np.maximum(self.spans(closing), 1e-30)
        return [means, sums / 3600, np.diff(last), last[1:], self._values[edges[1:]]]


def is_total(channel: Floats, tally: Tally) -> bool:
    """Whether a rising channel gains what the reference adds up to, resets apart."""
    rows = np.flatnonzero(np.isfinite(channel))
    edges = rows[:: max(2, len(rows) // INTERVALS)]
    gains = np.diff(channel[edges])
    gains[gains < 0] = np.nan
    time = tally.spans(edges)
    left = unexplained(gains, [time, tally.sums(edges)], LEAST_CHANGES)
    return left < TOTAL_UNEXPLAINED * unexplained(gains, [time], LEAST_CHANGES)


def changes_of(channel: Floats) -> Indices:
    """The first row, and the first rows at which a held channel takes a new value that lasts."""
    rows = np.flatnonzero(np.isfinite(channel))
    values = channel[rows]
    starts = run_starts(values)
    lasting = starts[np.diff(starts, append=len(rows)) > 1]
    changes: Indices = rows[lasting[np.diff(values[lasting], prepend=np.nan) != 0]]
    return changes[: INTERVALS + 1]


def is_held_figure(channel: Floats, edges: Indices, tally: Tally) -> bool:
    """Whether each new value sums up the reference since the one before, as at a shift's end."""
    held = channel[edges[1:]]
    step = usual(np.diff(channel[edges]), 0.5)
    for figure in tally.figures(edges):
        # The log may have begun in mid-shift, so one miss among several is allowed.
        equal = np.abs(held - figure) < np.minimum(EQUAL * np.abs(held), step / 3)
        if equal[1:].mean() > 0.6 if len(held) > 1 else equal[0]:
            return True
        if len(held) >= LEAST_CHANGES and _in_proportion(held, figure):
            return True
    return False


def _in_proportion(held: Floats, figure: Floats) -> bool:
    change, expected = np.diff(held), np.diff(figure)
    agreeing = np.mean(change * expected > 0)
    if 0.15 < agreeing < 0.85 or len(np.unique(held)) < LEAST_CHANGES / 2:
        return False
    return unexplained(change, [expected], 0) < UNEXPLAINED * unexplained(change, [], 0)
