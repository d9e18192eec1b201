"""Means and sums over the recent past, by time or by distance pumped, whatever the row rate."""

import numpy as np

from analytics.arrays import Array, Floats, Indices, Mask


def previous(values: Array) -> Array:
    """Each row's predecessor. The first row is its own."""
    return np.concatenate([values[:1], values[:-1]])


class Trail:
    """The windows between each `near` and `far` behind each of `rows`.

    Each row covers its width, which ends at that row; the first also covers all before it.
    """

    def __init__(self, widths: Floats, rows: Indices, near: Floats, far: Floats) -> None:
        edges, which = np.unique(np.concatenate([near, far]), return_inverse=True)
        self._near, self._far = np.split(which, 2)
        self._widths, self._lengths = widths, far - near
        position = np.cumsum(widths)
        # Edge by edge the searched positions ascend, which is several times faster.
        wanted = position[rows][None, :] - edges[:, None]
        self._inside = np.searchsorted(position, wanted)
        self._beyond = position[self._inside] - wanted

    def means(self, values: Floats) -> Floats:
        """Shaped (rows, windows)."""
        total = np.cumsum(values * self._widths)
        integral = total[self._inside] - values[self._inside] * self._beyond
        means: Floats = (integral[self._near] - integral[self._far]).T / self._lengths
        return means


class Recent:
    """The rows less than `span` before each of `rows`, itself included."""

    def __init__(self, time: Floats, rows: Indices, span: float) -> None:
        self._rows, self._first = rows, np.searchsorted(time, time[rows] - span, side="right")

    def sums(self, values: Floats) -> Floats:
        total = np.cumsum(values)
        return total[self._rows] - total[self._first] + values[self._first]


def rows_since(event: Mask, every_row: Indices) -> Indices:
    """How many rows ago the event last was; before the first, since the row before the log."""
    return every_row - np.maximum.accumulate(np.where(event, every_row, -1))
