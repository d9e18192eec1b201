"""Means and sums over the recent past, by time or by distance pumped, whatever the row rate."""

import numpy as np

from analytics.arrays import Floats, Indices, Mask


def previous(values: Floats) -> Floats:
    """Each row's predecessor. The first row is its own."""
    return np.concatenate([values[:1], values[:-1]])


def trailing_means(
    values: Floats, widths: Floats, rows: Indices, near: Floats, far: Floats
) -> Floats:
    """The mean of `values` between each `near` and `far` behind each of `rows`.

    Each row covers its width, which ends at that row; the first also covers all before it.
    Shaped (rows, windows).
    """
    position, total = np.cumsum(widths), np.cumsum(values * widths)
    edges, which = np.unique(np.concatenate([near, far]), return_inverse=True)
    # Edge by edge the searched positions ascend, which is several times faster.
    wanted = position[rows][None, :] - edges[:, None]
    inside = np.searchsorted(position, wanted)
    integral = total[inside] - values[inside] * (position[inside] - wanted)
    return (integral[which[: len(near)]] - integral[which[len(near) :]]).T / (far - near)


def recent_sums(values: Floats, time: Floats, rows: Indices, span: float) -> Floats:
    """The sum of `values` over the rows less than `span` before each of `rows`, itself included."""
    total = np.cumsum(values, axis=0)
    first = np.searchsorted(time, time[rows] - span, side="right")
    return total[rows] - total[first] + values[first]


def rows_since(event: Mask, every_row: Indices) -> Indices:
    """How many rows ago the event last was; before the first, since the row before the log."""
    return every_row - np.maximum.accumulate(np.where(event, every_row, -1))
