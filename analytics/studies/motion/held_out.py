"""Reads a held-out fit by method and horizon."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from analytics.arrays import Floats, Indices, Mask
from analytics.heave.record import Record
from analytics.studies.fit import Outcome

# A forecast is useful while it explains at least half of the motion's variance.
USEFUL_ERROR = 0.5**0.5


@dataclass(frozen=True)
class HeldOut:
    """A `column` counts the judged horizons, and then the further leads of the error curve."""

    record: Record
    fit: Outcome

    @property
    def recommended(self) -> str:
        return str(self.fit.values["recommended"])

    @property
    def rows(self) -> Indices:
        return self.fit.arrays["rows"]

    @property
    def sound(self) -> Mask:
        return self.fit.arrays["sound"]

    @cached_property
    def measured(self) -> Floats:
        return np.asarray(self.record.readings[self.rows, 0])

    @cached_property
    def motion(self) -> float:
        """The RMS motion about its mean, which is the error of forecasting no motion at all."""
        return float(self.measured[self.sound].std())

    @property
    def seconds(self) -> Floats:
        """How far ahead each column was scored."""
        return np.asarray(self.fit.arrays["steps"] / self.record.timing.rate_hz)

    @property
    def half_widths(self) -> Floats:
        return self.fit.arrays["half_widths"]

    def forecast(self, method: str, column: int) -> Floats:
        return self.fit.arrays[f"forecast {method}"][:, column]

    def rmse(self, method: str) -> Floats:
        """By column, on sound readings."""
        return self.fit.arrays[f"curve {method}"]

    def coverage(self, column: int) -> float:
        misses = np.abs(self.forecast(self.recommended, column) - self.measured)
        return float(np.mean(misses[self.sound] <= self.half_widths[column]))

    def curve_columns(self) -> Indices:
        """Distinct leads that could be scored, shortest first."""
        columns = np.unique(self.seconds, return_index=True)[1]
        return columns[np.isfinite(self.rmse(self.recommended)[columns])]

    def useful_horizon(self) -> float:
        """The lead in seconds at which the forecast stops being useful, or else the longest."""
        columns = self.curve_columns()
        seconds, errors = self.seconds[columns], self.rmse(self.recommended)[columns]
        limit = USEFUL_ERROR * self.motion
        if errors.max() < limit:
            return float(seconds[-1])
        first = int(np.argmax(errors >= limit))
        crossing = slice(first - 1, first + 1)
        return float(np.interp(limit, errors[crossing], seconds[crossing])) if first else 0.0
