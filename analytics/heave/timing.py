"""Puts the rows of a log on the even grid of samples that a forecaster works on."""

import math

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from analytics.arrays import Floats, Indices
from analytics.errors import InputError
from analytics.logs.log import Log

# Two rates within this share of each other are the same rate.
SAME_RATE = 0.05
# A row this many steps after the last is still the next sample, only late.
LATEST = 1.7
# How fast the grid follows a drifting clock.
TRACKING = 0.1


class Timing(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    rate_hz: float = Field(gt=0)
    # Whether times tell where samples are missing. Otherwise each row is the next sample.
    clocked: bool
    # Whether rows of other instruments stand between the target's samples.
    interleaved: bool = False

    def sample_rows(self, target: Floats) -> Indices:
        return np.flatnonzero(np.isfinite(target)) if self.interleaved else np.arange(len(target))

    def advances(self, log: Log, rows: Indices) -> Indices:
        """How many steps each of these rows lies after the one before."""
        if not self.clocked or log.clock.kind == "rows":
            return np.ones(len(rows), dtype=int)
        ticker = Ticker(self.rate_hz)
        return np.array([ticker.advance(time) for time in log.time[rows].tolist()], dtype=int)


class Ticker:
    """Counts steps against a grid that follows the clock, so that jitter is not taken for a gap."""

    def __init__(self, rate_hz: float) -> None:
        self._rate = rate_hz
        self._grid: float | None = None

    def advance(self, time: float) -> int:
        position = time * self._rate
        grid = position - 1 if self._grid is None else self._grid
        steps = max(1, math.floor(position - grid + 2 - LATEST))
        self._grid = grid + steps + TRACKING * (position - grid - steps)
        return steps


def clock_rate(time: Floats) -> float:
    """Samples a second, not counting gaps."""
    steps = np.diff(time)
    if not steps.any():
        raise InputError("The log's clock stands still. Give its rate with the option rate_hz.")
    usual = np.quantile(steps[steps > 0], 0.5, method="lower")
    if _coarse(time):
        return float(1 / steps[steps < LATEST * usual].mean())
    # Jitter cancels in the sum over a run of rows, which it does not in the median.
    return float(f"{1 / steps[np.abs(steps / usual - 1) < LATEST - 1].mean():.4g}")


def timing_of(log: Log, target: Floats, rate_hz: float | None) -> Timing:
    """A given rate overrules a clock that disagrees with it."""
    if log.clock.kind == "rows":
        if rate_hz is None:
            raise InputError(
                "The log has no clock, and horizons are in seconds. "
                "Give its samples per second with the option rate_hz, such as rate_hz=10."
            )
        return Timing(rate_hz=rate_hz, clocked=False)
    present = np.flatnonzero(np.isfinite(target))
    interleaved = bool(np.mean(np.diff(present) > 1) > 0.8)
    time = log.time[present] if interleaved else log.time
    if rate_hz and not (
        np.ptp(time) and math.isclose(rate_hz, clock_rate(time), rel_tol=SAME_RATE)
    ):
        return Timing(rate_hz=rate_hz, clocked=False, interleaved=interleaved)
    return Timing(
        rate_hz=rate_hz or clock_rate(time), clocked=not _coarse(time), interleaved=interleaved
    )


def _coarse(time: Floats) -> bool:
    """Whether the clock ticks more slowly than the rows come."""
    return bool(np.mean(np.diff(time) == 0) > 0.2)
