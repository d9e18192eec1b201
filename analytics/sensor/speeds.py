"""Finds pump speeds among channels with no known names.

A speed wanders too slowly to show in a few hours of moves. But a pump's power or pressure follows
its square or cube, and a channel that merely drifts seldom hits that exponent.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from analytics.arrays import Floats, Indices
from analytics.logs.channels.readings import measured
from analytics.logs.log import Log
from analytics.sensor.laws import LEAST_SPEED

# Means over so many blocks of rows are compared, which leaves delays and noise behind.
BLOCKS = 100
EXPONENTS = (1.5, 3.6)
# The share of a signal's variance, soil apart, that its speed explains at least.
LEAST_EXPLAINED = 0.5


def likely_speeds(
    log: Log, signals: Sequence[str], others: Sequence[str], target: Floats
) -> list[str]:
    """For each of the `signals` that has one, the best of the `others`."""
    if not others:
        return []
    block = np.arange(len(target)) * BLOCKS // len(target)
    soil = pd.Series(target).groupby(block).mean().to_numpy()
    candidates = np.column_stack([_logarithms(measured(log, name), block) for name in others])
    found = []
    for signal in (_logarithms(measured(log, name), block) for name in signals):
        known = np.isfinite(signal + soil)
        if known.sum() < BLOCKS / 2:
            continue
        table = np.column_stack([signal, candidates])[known]
        terms = np.column_stack([np.ones(len(table)), soil[known]])
        # A candidate that was blank or stood still while the signal worked stays NaN.
        left = table - terms @ (np.linalg.pinv(terms) @ table)
        with np.errstate(invalid="ignore", divide="ignore"):
            shared = left[:, 0] @ left[:, 1:]
            exponent = shared / (left[:, 1:] ** 2).sum(axis=0)
            explained = exponent * shared / (left[:, 0] @ left[:, 0])
        explained = np.where((exponent > EXPONENTS[0]) & (exponent < EXPONENTS[1]), explained, 0)
        if explained.max() > LEAST_EXPLAINED:
            found.append(others[explained.argmax()])
    return list(dict.fromkeys(found))


def _logarithms(values: Floats, block: Indices) -> Floats:
    """Of each block's mean; NaN for a block with a stop, and for a channel that is not positive."""
    blocks = pd.Series(values).groupby(block)
    means, lowest = blocks.mean(), blocks.quantile(0.05)
    return np.log(means.where(lowest > LEAST_SPEED * abs(means.median())).to_numpy())
