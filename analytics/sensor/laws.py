"""The pump and suction laws, each of which turns one instrument into a density gauge.

A pump's power is ρ · n³ and its pressure rise ρ · n², each times a curve in v / n. The pressure
lost between the suction mouth and the pump is ρ · (lift + k · v²). All have one form:

    signal = water curve · (1 + gain · concentration)

and the mixture that gave the signal reaches the gauge after a fixed length of pipe. That length
is kept as `delay`, the seconds that it takes at the usual flow.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from analytics.arrays import Floats
from analytics.logs.channels.roles import PUMPS
from analytics.physics.slurry import GRAVITY, SEA_WATER_DENSITY

SUCTION = "Suction"
WATER_COLUMN = GRAVITY * SEA_WATER_DENSITY  # kPa/m
USUAL_DEPTH = 12.0  # m
# The share of its usual speed below which a pump counts as stopped.
LEAST_SPEED = 0.4


class Law(BaseModel):
    """Inputs are named by their place in the sensor's list."""

    model_config = ConfigDict(frozen=True)

    name: str
    # The signal is `lift` plus these inputs, each times its factor.
    signal: dict[int, float] = Field(min_length=1, max_length=2)
    lift: float = 0.0
    speed: int
    exponent: int
    velocity: int | None = None
    # Inputs that the water curve follows in a straight line.
    linear: tuple[int, ...] = Field((), max_length=1)
    # It leaves out the flow, and stands in for a better law when the flow meter fails.
    spare: bool = False

    water: tuple[float, ...] = ()
    gain: float = 1.0
    delay: float = 0.0
    # How closely its reading followed the target in training.
    correlation: float = 0.0

    @property
    def inputs(self) -> set[int]:
        flow = () if self.velocity is None else (self.velocity,)
        return {*self.signal, self.speed, *flow, *self.linear}

    @property
    def instrument(self) -> int:
        """The input that it is a law of."""
        return next(iter(self.signal))

    @property
    def is_suction(self) -> bool:
        """Its `speed` is the flow's, not a pump's."""
        return self.name == SUCTION

    @property
    def pump(self) -> str:
        return self.name.removesuffix(" power").removesuffix(" pressure rise")

    def measured(self, inputs: Sequence[Floats]) -> Floats:
        first, *others = (factor * inputs[i] for i, factor in self.signal.items())
        return sum(others, first + self.lift)

    def terms(self, inputs: Sequence[Floats], usual: Sequence[float]) -> list[Floats]:
        """What the water curve is a weighted sum of. At the usual point all but the first are 0."""
        speed = np.maximum(inputs[self.speed] / usual[self.speed], LEAST_SPEED / 2)
        affinity = speed**self.exponent
        terms = [affinity, 1 - affinity, *(inputs[i] - usual[i] for i in self.linear)]
        if self.velocity is not None:
            excess = inputs[self.velocity] / usual[self.velocity] / speed - 1
            terms += [affinity * excess, affinity * excess * excess]
        return terms

    def curve(self, inputs: Sequence[Floats], usual: Sequence[float]) -> Floats:
        """What the signal would be on clear water."""
        terms = zip(self.water, self.terms(inputs, usual), strict=True)
        return np.maximum(sum(weight * term for weight, term in terms), 0.02 * self.water[0])

    def excess(self, inputs: Sequence[Floats], usual: Sequence[float]) -> Floats:
        """The share by which the signal lies above the water curve: gain × concentration."""
        excess: Floats = self.measured(inputs) / self.curve(inputs, usual) - 1
        return excess


def named_laws(roles: Sequence[str | None]) -> Iterator[Law]:
    """The laws that inputs with these roles allow, their constants still to be fitted."""
    place = {role: index for index, role in enumerate(roles) if role}
    velocity = place.get("flow_velocity", place.get("flow"))
    for law in _pump_laws(place):
        yield law.model_copy(update={"velocity": velocity})
        if velocity is not None:
            yield law.model_copy(update={"spare": True})
    if "vacuum" in place and velocity is not None:
        depth = {place["cutter_depth"]: WATER_COLUMN} if "cutter_depth" in place else {}
        yield Law(
            name=SUCTION,
            signal={place["vacuum"]: 1.0} | depth,
            lift=0.0 if depth else WATER_COLUMN * USUAL_DEPTH,
            speed=velocity,
            exponent=2,
            linear=tuple(depth),
        )


def _pump_laws(place: dict[str, int]) -> Iterator[Law]:
    """Each pump's inlet is the outlet of the one before, or else the vacuum."""
    speeds = [place[f"{pump}_speed"] for pump in PUMPS if f"{pump}_speed" in place]
    inlet = {place["vacuum"]: 1.0} if "vacuum" in place else {}
    for pump, title in PUMPS.items() if speeds else ():
        speed = place.get(f"{pump}_speed", speeds[0])
        if (power := place.get(f"{pump}_power")) is not None:
            yield Law(name=f"{title} power", signal={power: 1.0}, speed=speed, exponent=3)
        if (outlet := place.get(f"{pump}_pressure")) is not None:
            signal = {outlet: 1.0} | inlet
            yield Law(name=f"{title} pressure rise", signal=signal, speed=speed, exponent=2)
            inlet = {outlet: -1.0}
