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
    standard = windows.flat(np.arange(len(inputs)), np.arange(1))
    tried = -spaced_offsets(longest + 1, MOST_DELAYS_TRIED)[::-1]
    sources = np.maximum(known - tried[:, None], windows.segment_start(known))
    best = np.abs(_correlations_at(sources, standard, target[known])).argmax(axis=0)
    delayed = np.take_along_axis(standard, sources.T[:, best], axis=0)
    return Delays(tried[best], correlations(delayed, target[known]), delayed)


def _correlations_at(sources: Indices, table: Floats, series: Floats) -> Floats:
    """`correlations(table[rows], series)` for all `rows` of `sources`, in three matrix products."""
    centred, table = series - series.mean(), table.astype(float)
    counts = np.array([np.bincount(rows, minlength=len(table)) for rows in sources], dtype=float)
    totals = np.array([np.bincount(rows, centred, len(table)) for rows in sources])
    squares = counts @ table**2 - (counts @ table) ** 2 / len(series)
    sizes = np.sqrt(squares.clip(min=0) * (centred @ centred))
    return np.asarray(totals @ table / np.where(sizes > 0, sizes, np.inf))


def correlations(table: Floats, series: Floats) -> Floats:
    """Pearson's r of each column with the series; 0 where either is constant."""
    columns, centred = table - table.mean(axis=0), (series - series.mean()).astype(table.dtype)
    sizes = np.sqrt(np.einsum("ij,ij->j", columns, columns) * (centred @ centred))
    return np.asarray(centred @ columns / np.where(sizes > 0, sizes, np.inf), dtype=float)
