"""Fits and sizes that spikes, holes and resets do not disturb."""

import math

import numpy as np

from analytics.arrays import Floats

LEAST_ROWS = 30
# A computed channel leaves less than this share of its usual move unexplained.
UNEXPLAINED = 0.15


def usual(values: Floats, share: float = 0.7) -> float:
    """The size that this share of the values stay within; NaN if there are none."""
    sizes = np.abs(values[np.isfinite(values)])
    place = int(share * len(sizes))
    return float(np.partition(sizes, place)[place]) if len(sizes) else math.nan


def moves(values: Floats, stride: int = 1) -> Floats:
    """The change since `stride` rows earlier, along the last axis."""
    change = np.full(values.shape, np.nan, dtype=values.dtype)
    change[..., stride:] = values[..., stride:] - values[..., :-stride]
    return change


def unexplained(change: Floats, terms: list[Floats], least_rows: int = LEAST_ROWS) -> float:
    """The usual residual of a linear fit to the rows that change; NaN if they are too few."""
    design = np.array([np.ones(len(change)), *terms])
    rows = np.isfinite(design).all(axis=0) & (np.abs(change) > 0)
    if rows.sum() < max(least_rows, 4 * len(design)):
        return math.nan
    # Indexing would lay the terms out column by column, which doubles the time of what follows.
    design, change = design.compress(rows, axis=1), change[rows]
    design[1:] -= np.median(design[1:, :: 1 + len(change) // 50], axis=1, keepdims=True)
    design /= np.abs(design).mean(axis=1, keepdims=True) + 1e-300
    leverage = np.abs(design).max(axis=0)
    kept = leverage <= usual(leverage, 0.97)
    residual = change - np.median(change)
    for _ in range(3):
        part = design * (kept & (np.abs(residual) <= usual(residual, 0.85)))
        weights = np.linalg.lstsq(part @ part.T, part @ change, rcond=1e-13)[0]
        residual = change - weights @ design
    # Below this, rounding in the arithmetic would decide which fit is better.
    return max(usual(residual), 1e-7 * usual(change))
