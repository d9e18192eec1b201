"""The channels of a log that a heave study works on, and the horizons it looks at."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from analytics.arrays import Floats, Indices
from analytics.errors import InputError
from analytics.heave.sea import dominant_period
from analytics.heave.timing import Timing, timing_of
from analytics.logs.channels.readings import measured
from analytics.logs.log import Channel, Log

FEWEST_READINGS = 150
MOST_ROWS = 1_500_000
# Shares of a wave period: the default horizons, and those that draw the error curve.
DEFAULT_HORIZONS = (1 / 8, 1 / 4, 1 / 2, 2 / 3)
CURVE = (1 / 8, 1 / 4, 3 / 8, 1 / 2, 3 / 4, 1, 1.25, 1.5, 2, 3)
# A horizon this close to a whole number of steps is that number.
WHOLE_STEP = 0.02


@dataclass(frozen=True, eq=False)
class Record:
    """`rows` are the log's rows that are samples, and the first `training` of them are learnt."""

    channels: list[Channel]  # the target first
    timing: Timing
    rows: Indices
    readings: Floats  # rows × channels
    advances: Indices
    training: int

    @cached_property
    def period(self) -> float:
        """In samples, from the training rows."""
        grid, slots = self.on_grid(longest_pause=20)
        return dominant_period(grid[: slots[self.training], 0])

    def on_grid(self, longest_pause: int) -> tuple[Floats, Indices]:
        """Evenly spaced samples, and each row's place among them. Longer pauses are cut short."""
        slots = np.cumsum(np.minimum(self.advances, longest_pause + 1)) - 1
        if slots[-1] > 10 * len(slots):
            raise InputError("The log is mostly gaps. Forecasting needs runs of many waves.")
        grid = np.full((slots[-1] + 1, len(self.channels)), np.nan)
        grid[slots] = self.readings
        return grid, slots

    def default_horizons(self) -> list[float]:
        """In seconds: whole steps, and round numbers where the rate allows."""
        rate = self.timing.rate_hz
        grain = next(size for size in (0.5, 0.1, 0.01, 0) if size <= self.period / rate / 12)
        wanted = np.array(DEFAULT_HORIZONS) * self.period / rate
        steps = whole_steps((np.rint(wanted / grain) * grain if grain else wanted) * rate)
        return [float(f"{count / rate:.3g}") for count in np.unique(steps)]

    def leads(self, horizons: Sequence[float]) -> Floats:
        """Horizons in samples."""
        leads = np.array(horizons) * self.timing.rate_hz
        if leads.max() > self.training / 5:
            raise InputError(
                f"{max(horizons):g} s ahead is too far for the {self.training:,} training rows at "
                f"{self.timing.rate_hz:g} Hz. Use a longer record, or at most "
                f"{self.training / 5 / self.timing.rate_hz:.3g} s."
            )
        whole = whole_steps(leads)
        return np.where(np.abs(leads - whole) <= np.maximum(WHOLE_STEP, leads / 200), whole, leads)

    def curve_steps(self) -> Indices:
        steps = whole_steps(np.array(CURVE) * self.period)
        return steps[steps <= self.training / 20]


def whole_steps(leads: Floats) -> Indices:
    """The nearest leads at which there is a reading to compare a forecast with."""
    return np.asarray(np.maximum(1, np.floor(leads + 0.5)), dtype=int)


def record_of(
    log: Log, channels: list[Channel], rate_hz: float | None, train_fraction: float
) -> Record:
    if len(log) > MOST_ROWS:
        raise InputError(f"The log has {len(log):,} rows; a heave study takes {MOST_ROWS:,}.")
    readings = np.column_stack([measured(log, channel.name) for channel in channels])
    cut = round(len(log) * train_fraction)
    for channel, values in zip(channels, readings.T, strict=True):
        _require_motion(channel.name, values[:cut], "training", FEWEST_READINGS)
    _require_motion(channels[0].name, readings[cut:, 0], "held-out", FEWEST_READINGS // 10)
    timing = timing_of(log, readings[:, 0], rate_hz)
    rows = timing.sample_rows(readings[:, 0])
    training = int(np.searchsorted(rows, cut))
    return Record(channels, timing, rows, readings[rows], timing.advances(log, rows), training)


def _require_motion(name: str, values: Floats, part: str, fewest: int) -> None:
    present = values[np.isfinite(values)]
    if len(present) < fewest:
        raise InputError(
            f'"{name}" has {len(present)} readings in the {part} rows, too few: '
            f"a heave study needs at least {fewest} there."
        )
    if not np.ptp(present):
        raise InputError(f'"{name}" is constant in the {part} rows, so it shows no motion.')
