"""How many rows each channel leads the target by."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from analytics.arrays import Floats, Indices
from analytics.models.windows import Windows, centre_and_spread, spaced_offsets

MOST_DELAYS_TRIED = 48


@dataclass(frozen=True)
class Delays:
    # For each channel: its best delay in rows, and its correlation with the target there.
    rows: Indices
    correlations: Floats
    # Each channel, standardised and delayed by that much, on the rows where the target is known.
    delayed: Floats


def best_delays(inputs: Floats, target: Floats, segments: Sequence[slice], longest: int) -> Delays:
    """The delay from 0 to `longest` with the strongest correlation. NaN is allowed anywhere."""
    known = np.flatnonzero(np.isfinite(target))
    windows = Windows(inputs, segments, *centre_and_spread(inputs, known))
    delays = np.zeros(windows.channels, dtype=int)
    best = np.zeros(windows.channels)
    delayed = np.zeros((len(known), windows.channels), dtype=np.float32)
    for offset in spaced_offsets(longest + 1, MOST_DELAYS_TRIED)[::-1]:
        values = windows.flat(known, np.array([offset]))
        found = correlations(values, target[known])
        better = np.flatnonzero(np.abs(found) > np.abs(best))
        delays[better], best[better], delayed[:, better] = -offset, found[better], values[:, better]
    return Delays(delays, best, delayed)


def correlations(table: Floats, series: Floats) -> Floats:
    """Pearson's r of each column with the series; 0 where either is constant."""
    columns, centred = table - table.mean(axis=0), (series - series.mean()).astype(table.dtype)
    sizes = np.sqrt(np.einsum("ij,ij->j", columns, columns) * (centred @ centred))
    return np.asarray(centred @ columns / np.where(sizes > 0, sizes, np.inf), dtype=float)
