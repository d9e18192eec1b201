"""Small things that are asked of a column of numbers all over the science."""

import numpy as np

from analytics.arrays import Array, Floats, Indices, Mask


def usual_step(time: Floats) -> float:
    """The median time between rows; 1 if the time never moves on."""
    steps = np.diff(time)
    steps = steps[steps > 0]
    return float(np.median(steps)) if len(steps) else 1.0


def runs(rows: Mask) -> list[slice]:
    """Each unbroken run of the rows that are true."""
    edges = np.flatnonzero(np.diff(rows, prepend=False, append=False)).tolist()
    return [slice(a, b) for a, b in zip(edges[::2], edges[1::2], strict=True)]


def run_starts(values: Array) -> Indices:
    """The first row of each run of equal values. Every NaN is a run of its own."""
    changed = np.ones(len(values), dtype=bool)
    changed[1:] = values[1:] != values[:-1]
    return np.flatnonzero(changed)


def run_lengths(values: Array) -> Indices:
    return np.diff(run_starts(values), append=len(values))


def interpolated(values: Floats, time: Floats | None = None) -> Floats:
    """Straight lines drawn across what is missing, which looks ahead. Rows are evenly spaced
    unless their `time` is given."""
    present = np.isfinite(values)
    if present.all() or not present.any():
        return values
    at = np.arange(len(values)) if time is None else time
    return np.asarray(np.interp(at, at[present], values[present]))


def thinned(values: Array, most: int) -> Array:
    """At most so many of them, evenly spread."""
    return values[:: max(1, -(-len(values) // most))]


def without_extremes(values: Floats) -> Floats:
    """With the wildest 0.2% at either end pulled in."""
    if np.isnan(values).all():
        return values
    return np.asarray(values.clip(*np.nanquantile(values, [0.002, 0.998])))
