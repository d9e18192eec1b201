"""RReliefF (Robnik-Šikonja and Kononenko 1997): a column matters if, among similar rows, it
differs when the target differs and agrees when the target agrees."""

import numpy as np

from analytics.arrays import Floats

NEIGHBOURS = 10


def rrelieff(x: Floats, y: Floats) -> Floats:
    """A weight from -1 to 1 for each column. Similar rows are near in Euclidean distance."""
    x, y = _unit_range(x), _unit_range(y)
    distance = (x**2).sum(axis=1) - 2 * x @ x.T
    np.fill_diagonal(distance, np.inf)
    count = min(NEIGHBOURS, len(y) - 1)
    nearest = np.argpartition(distance, count - 1, axis=1)[:, :count]
    x_differs = np.abs(x[nearest] - x[:, None]).reshape(-1, x.shape[1])
    y_differs = np.abs(y[nearest] - y[:, None]).ravel()
    y_agrees = 1 - y_differs
    if not y_differs.any() or not y_agrees.any():
        return np.zeros(x.shape[1])
    weights: Floats = (y_differs / y_differs.sum() - y_agrees / y_agrees.sum()) @ x_differs
    return weights


def _unit_range(values: Floats) -> Floats:
    spread = np.ptp(values, axis=0)
    scaled: Floats = (values - values.min(axis=0)) / np.where(spread > 0, spread, 1)
    return scaled
