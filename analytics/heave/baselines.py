"""What a forecaster has to beat. Both take readings as logged, and hold the last across holes."""

import numpy as np
import pandas as pd

from analytics.arrays import Floats, Indices

ORDER = 40
MOST_EXAMPLES = 50_000


def last_value(values: Floats) -> Floats:
    return np.asarray(pd.Series(values).ffill().bfill().to_numpy())


def least_squares_ar(values: Floats, training: int, steps: Indices, stride: int = 1) -> Floats:
    """Rows × steps: AR(40) with a constant, fitted by lead on the first `training` samples."""
    centre = np.nanmean(values[:training])
    held = last_value(values) - centre
    lags = np.arange(min(ORDER, training // stride // 4)) * stride
    rows = np.arange(lags[-1], training - steps.max(), 1 + training // MOST_EXAMPLES)
    rows = rows[np.isfinite(values[rows[:, None] + np.append(steps, 0)]).all(axis=1)]
    design = np.column_stack([held[rows[:, None] - lags], np.ones(len(rows))])
    weights = np.linalg.lstsq(design, held[rows[:, None] + steps])[0]
    kernels = np.zeros((len(steps), lags[-1] + 1))
    kernels[:, lags] = weights[:-1].T
    forecasts = np.column_stack([np.convolve(held, kernel)[: len(held)] for kernel in kernels])
    return np.asarray(forecasts + weights[-1] + centre)
