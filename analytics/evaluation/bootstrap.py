"""Whether one model's lead over another is more than noise.

The errors of neighbouring rows go together, so whole blocks of rows are drawn (the circular
block bootstrap). Seeds are drawn too, so a lead must also outlast the luck of training.
"""

from typing import NamedTuple

import numpy as np

from analytics.arrays import Floats

BLOCKS = 20
DRAWS = 2000
# The percentiles of so few blocks are too close together. Student's t at 97.5% for BLOCKS - 1
# degrees of freedom, times sqrt(BLOCKS / (BLOCKS - 1)), keeps the interval at 95%.
HALF_WIDTH = 2.147
TINY = 1e-30


class Gain(NamedTuple):
    """How much lower a mean loss is than its reference's, with a 95% interval."""

    value: float
    low: float
    high: float
    reference: float

    @property
    def is_clear(self) -> bool:
        return self.low > 0

    @property
    def is_clear_loss(self) -> bool:
        return self.high < 0

    def percent(self, amount: float) -> float:
        return 100 * amount / self.reference if self.reference else 0.0


def gain(losses: Floats, reference: Floats, luck: float = 0) -> Gain:
    """Each holds a loss of zero or more per row, in time order: one series, or one row per seed.

    `luck` is a standard deviation of the log of their ratio that the series cannot show.
    """
    ours, theirs = np.atleast_2d(losses), np.atleast_2d(reference)
    known = np.isfinite(ours).all(axis=0) & np.isfinite(theirs).all(axis=0)
    ours, theirs = ours[:, known], theirs[:, known]
    rows = ours.shape[1]
    rng = np.random.default_rng(0)
    starts = rng.integers(rows, size=(DRAWS, min(BLOCKS, rows)))
    length = max(1, rows // BLOCKS)

    def drawn_logs(by_seed: Floats) -> Floats:
        wrapped = np.pad(by_seed, ((0, 0), (1, length)), mode="wrap")
        totals = np.cumsum(wrapped, axis=1, dtype=float)
        means = (totals[:, starts + length] - totals[:, starts]).mean(axis=2) / length
        seeds = rng.integers(len(by_seed), size=means.shape)
        drawn = np.take_along_axis(means, seeds, axis=0).mean(axis=0)
        seed_luck = np.log((drawn + TINY) / (means.mean(axis=0) + TINY))
        return np.asarray(np.log(means.mean(axis=0) + TINY) + _widening(len(by_seed)) * seed_luck)

    # On the log of the ratio, so that no interval promises a loss below zero.
    spread = np.hypot(np.std(drawn_logs(ours) - drawn_logs(theirs)), luck)
    factor = float(np.exp(np.minimum(HALF_WIDTH * spread, 50)))
    mean, before = float(ours.mean()), float(theirs.mean())
    return Gain(before - mean, before - mean * factor, before - mean / factor, before)


def _widening(seeds: int) -> float:
    """A few seeds understate their own spread. This makes it up as Student's t does."""
    if seeds == 1:
        return 1
    freedom = 2 * (seeds - 1)
    student = 1.96 + 2.37 / freedom + 2.82 / freedom**2 + 3.4 / freedom**3
    return float(student / HALF_WIDTH * np.sqrt(seeds / (seeds - 1)))
