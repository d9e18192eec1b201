"""Physical features: products of powers of cleaned channels."""

from collections.abc import Mapping

import numpy as np
from pydantic import BaseModel, ConfigDict

from analytics.arrays import Floats
from analytics.logs.channels.roles import PUMPS
from analytics.logs.log import Channel

FORMULAS: dict[str, dict[str, int]] = {
    "Mass flow (t/h)": {"flow": 1, "mixture_density": 1},
    "Pipe resistance p/ρv²": {"pump1_pressure": 1, "mixture_density": -1, "flow_velocity": -2},
    "Suction resistance p/v²": {"vacuum": 1, "flow_velocity": -2},
    **{f"{name} p/n²": {f"{p}_pressure": 1, f"{p}_speed": -2} for p, name in PUMPS.items()},
    **{f"{name} P/n³": {f"{p}_power": 1, f"{p}_speed": -3} for p, name in PUMPS.items()},
}
# A divisor counts as at least this, in its standard unit, so that a stop gives no infinity.
_FLOORS = {"mixture_density": 0.8, "flow_velocity": 1.0} | {f"{p}_speed": 100.0 for p in PUMPS}


class Feature(BaseModel):
    model_config = ConfigDict(frozen=True)

    name: str
    factors: tuple[tuple[Channel, int], ...]

    def compute(self, cleaned: Mapping[str, Floats]) -> Floats:
        factors = []
        for channel, power in self.factors:
            values = channel.to_standard(cleaned[channel.name].astype(float))
            floor = _FLOORS[channel.role or ""] if power < 0 else -np.inf
            factors.append(np.maximum(values, floor) ** power)
        product: Floats = np.prod(factors, axis=0)
        return product


def features_of(channels: list[Channel]) -> tuple[Feature, ...]:
    """Those that these channels suffice for, so none needs the gauge unless it is an input."""
    by_role = {channel.role: channel for channel in channels}
    return tuple(
        Feature(name=name, factors=tuple((by_role[role], power) for role, power in powers.items()))
        for name, powers in FORMULAS.items()
        if powers.keys() <= by_role.keys()
    )
