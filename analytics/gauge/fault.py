"""A period in which the gauge was wrong."""

from typing import Literal

import numpy as np

from analytics.arrays import Floats
from analytics.logs.log import Period


class Fault(Period):
    """`start` is the onset, and `detected` the time by which the log showed it."""

    code: Literal["offset", "drift", "frozen", "dead"]
    detected: float
    evidence: Literal["clear water", "other instruments", "own readings"]
    # What an offset or drifting gauge read too much, in t/m³, at some times.
    errors: tuple[tuple[float, float], ...] = ()

    @property
    def is_outage(self) -> bool:
        """Such readings cannot be corrected, only replaced."""
        return self.code in ("frozen", "dead")

    @property
    def size(self) -> float:
        """The offset, or the most that a drift reached."""
        errors = [error for _, error in self.errors] or [np.nan]
        return max(errors, key=abs) if self.code == "drift" else float(np.median(errors))

    def error_at(self, time: Floats) -> Floats:
        return np.asarray(np.interp(time, *np.transpose(self.errors)))
