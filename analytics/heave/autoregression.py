"""Linear forecasts from a window of past samples, tuned on blocks of validation rows."""

from dataclasses import dataclass
from itertools import pairwise, product

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.linalg import cho_solve, solve_triangular

from analytics.arrays import Floats, Indices, Mask
from analytics.heave.readout import factorise

FOLDS = 5
ORDERS = (2, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256)
# Per row, on standardised channels. A low-noise record needs next to none.
PENALTIES = (1e-13, 1e-10, 1e-8, 1e-7, 1e-6, 1e-5, 1e-4, 1e-3, 1e-2)
# The penalty grows as the lag to this power, since old samples say less than new ones.
FADINGS = (0, 2)
# Averaging the best few settings is steadier than trusting the single best.
AVERAGED = 10
GAUGE_PENALTY = 1e-5


def windows(series: Floats, order: int, rows: Indices) -> Floats:
    """Every channel's last `order` samples at each row, newest first; zero before the start."""
    padded = np.concatenate([np.zeros((order - 1, series.shape[1])), series])
    view = sliding_window_view(padded, order, axis=0)[:, :, ::-1].transpose(0, 2, 1)
    return np.asarray(view[rows]).reshape(len(rows), order * series.shape[1])


def fold_slices(count: int) -> list[slice]:
    edges = np.linspace(0, count, FOLDS + 1).astype(int)
    return [slice(start, stop) for start, stop in pairwise(edges.tolist())]


def levels(size: int, channels: int) -> Floats:
    """Channels × window: the window of a channel that stands at 1 while the others stand at 0."""
    return np.tile(np.eye(channels), size // channels)


def level_gauge(lagged: Floats, channels: int) -> Floats:
    """Channels × window: the estimate of each channel's offset that the waves disturb least."""
    level = levels(lagged.shape[1], channels)
    weighted = cho_solve(factorise(lagged.T @ lagged, GAUGE_PENALTY * len(lagged)), level.T)
    return np.linalg.solve(level @ weighted, weighted.T)


def level_gain(weights: Floats, channels: int) -> Floats:
    """Outputs × channels: what to add per unit of offset, so that only the target's counts."""
    return np.asarray(np.eye(1, channels) - weights @ levels(weights.shape[1], channels).T)


def calming(lagged: Floats) -> Floats:
    """A factor for each row that keeps a stretch of huge values from ruling a least-squares fit."""
    power = np.mean(lagged**2, axis=1, keepdims=True)
    return np.asarray(1 / np.sqrt(np.maximum(1, power / 3)))


@dataclass(frozen=True)
class Autoregression:
    """Weights are features × targets. `fold_weights[k]` never saw block k."""

    weights: Floats
    fold_weights: Floats
    # The best single setting over all targets.
    order: int
    penalty: float

    def validation_errors(self, lagged: Floats, targets: Floats) -> Floats:
        folds = zip(fold_slices(len(lagged)), self.fold_weights, strict=True)
        return np.concatenate([targets[rows] - lagged[rows] @ weights for rows, weights in folds])


def fit_autoregression(lagged: Floats, targets: Floats, channels: int) -> Autoregression:
    """Choose the order and the penalty for each target, leaving out one block of time in turn."""
    count, size = lagged.shape
    folds = fold_slices(count)
    grams = np.array([lagged[rows].T @ lagged[rows] for rows in folds])
    moments = np.array([lagged[rows].T @ targets[rows] for rows in folds])
    orders = [order for order in ORDERS if order * channels < size] + [size // channels]
    kept = np.arange(size)[:, None] < np.array(orders) * channels
    lag = 1.0 + np.arange(size) // channels
    priors = list(product(PENALTIES, FADINGS))

    def solutions(gram: Floats, moment: Floats) -> Floats:
        """Features × settings × targets."""
        penalties = (count * penalty * lag**fading for penalty, fading in priors)
        return np.hstack([_nested(gram, moment, penalty, kept) for penalty in penalties])

    gram, moment = grams.sum(axis=0), moments.sum(axis=0)
    tried = [solutions(gram - g, moment - m) for g, m in zip(grams, moments, strict=True)]
    squares = np.sum(targets**2, axis=0)
    for weights, g, m in zip(tried, grams, moments, strict=True):
        squares = squares + np.sum(weights * (np.tensordot(g, weights, 1) - 2 * m[:, None]), axis=0)
    best = np.argsort(squares, axis=0)[None, :AVERAGED]
    averaged = [
        np.take_along_axis(weights, best, axis=1).mean(axis=1)
        for weights in (solutions(gram, moment), *tried)
    ]
    prior, order = divmod(int(np.log(squares.clip(1e-30)).sum(axis=1).argmin()), len(orders))
    return Autoregression(averaged[0], np.array(averaged[1:]), orders[order], priors[prior][0])


def _nested(gram: Floats, moment: Floats, penalty: Floats, kept: Mask) -> Floats:
    """Ridge weights for all orders at once: each one's factor is a corner of the longest's."""
    upper, _ = factorise(gram, penalty)
    half = solve_triangular(upper, moment, trans="T", check_finite=False)
    cut = half[:, None, :] * kept[:, :, None]
    solved = solve_triangular(upper, cut.reshape(len(gram), -1), check_finite=False)
    return np.asarray(solved.reshape(cut.shape))
