"""What held production back: at each moment of dredging, the limit that was nearest."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from analytics.arrays import Floats
from analytics.logs.log import Log
from analytics.production.signals import despiked
from analytics.production.states import readings

# A limit binds from this share of it; the flow, from this many times the deposit velocity.
NEAR = 0.95
DEPOSIT_MARGIN = 1.1


@dataclass(frozen=True)
class Limit:
    name: str
    unit: str
    # Of several channels, the highest counts.
    roles: tuple[str, ...]
    setting: float | None
    # What the engineer must give for there to be a setting.
    needs: str
    is_floor: bool = False

    def values(self, log: Log) -> Floats:
        highest = np.fmax.reduce([despiked(readings(log, role)) for role in self.roles])
        return np.asarray(np.abs(highest) if self.roles == ("swing_speed",) else highest)

    def nearness(self, values: Floats) -> Floats:
        """1 where it begins to bind, and more beyond; 0 where that is not known."""
        if self.setting is None:
            return np.zeros(len(values))
        if self.is_floor:
            return np.nan_to_num(DEPOSIT_MARGIN * self.setting / np.maximum(values, 0.1))
        return np.nan_to_num(values / (NEAR * self.setting))


def binding_hours(nearness: Sequence[Floats], hours: Floats) -> Floats:
    """The hours that each limit was the one that bound, and last the hours that none did."""
    binding = np.argmax([*nearness, np.ones(len(hours))], axis=0)
    return np.bincount(binding, weights=hours, minlength=len(nearness) + 1).astype(float)
