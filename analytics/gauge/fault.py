"""A period in which the gauge was wrong."""

from typing import Literal

import numpy as np

from analytics.arrays import Floats
from analytics.logs.log import Period


class Fault(Period):
    """`start` is the onset, and `detected` the time by which the log showed it."""

    code: Literal["offset", "drift", "span", "frozen", "dead"]
    detected: float
    evidence: Literal["clear water", "other instruments", "own readings"]
    # What an offset or drifting gauge read too much, in t/m³, at some times; for a span, the mean.
    errors: tuple[tuple[float, float], ...] = ()
    # A wrong span reads this share too much of the density above the water's.
    span_error: float = 0
    water: float = 0
    # The log shows that the span changed, but not which side of the change is right.
    presumed: bool = False

    @property
    def is_outage(self) -> bool:
        """Such readings cannot be corrected, only replaced."""
        return self.code in ("frozen", "dead")

    @property
    def size(self) -> float:
        """The offset, the most that a drift reached, or a wrong span's mean error."""
        errors = [error for _, error in self.errors] or [np.nan]
        return max(errors, key=abs) if self.code == "drift" else float(np.median(errors))

    def error_of(self, readings: Floats, time: Floats) -> Floats:
        if self.code == "span":
            return (readings - self.water) * self.span_error / (1 + self.span_error)
        return np.asarray(np.interp(time, *np.transpose(self.errors)))
