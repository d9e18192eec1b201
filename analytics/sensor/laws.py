"""The pump and suction laws, each of which turns one instrument into a density gauge.

A pump's power is ρ · n³ and its pressure rise ρ · n², each times a curve in v / n. The pressure
lost between the suction mouth and the pump is ρ · (lift + k · v²). All have one form:

    signal = water curve · (1 + gain · concentration)

and the mixture that gave the signal reaches the gauge after a fixed length of pipe. That length
is kept as `delay`, the seconds that it takes at the usual flow.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from analytics.arrays import Floats, Indices
from analytics.logs.channels.roles import PUMPS
from analytics.physics.slurry import GRAVITY, SEA_WATER_DENSITY

SUCTION = "Suction"
WATER_COLUMN = GRAVITY * SEA_WATER_DENSITY  # kPa/m
USUAL_DEPTH = 12.0  # m
# The share of its usual speed below which a pump counts as stopped.
LEAST_SPEED = 0.4
# Slurry changes a true law's signal by a tenth or so; a cutter's power changes far more.
MOST_GAIN = 0.3
NEAR_CURVE = 0.15
LEAST_GAIN_BESIDE_POWER = 0.1
FEWEST_ROWS = 50
# An instrument's zero and the soil hold for about a spell, in seconds.
SPELL = 2 * 3600
MOST_SPELLS = 24
# How firmly a spell's own zero and gain are held to the law's, as shares of its rows.
SPELL_RESTRAINTS = (0.2, 0.05)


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


@dataclass(frozen=True)
class Evidence:
    """What laws are fitted to: the inputs at some rows, and the target that followed each row."""

    inputs: list[Floats]
    usual: list[float]
    delays: Floats
    # Above its clear-water level, in standard deviations. Shaped (delays, rows).
    later_target: Floats
    spell: Indices

    @classmethod
    def gather(
        cls,
        inputs: Sequence[Floats],
        usual: list[float],
        target: Floats,
        position: Floats,
        delays: Floats,
        rows: Indices,
    ) -> "Evidence":
        later = np.interp(position[rows] + delays[:, None], position, target, right=np.nan)
        way = position[rows] - position[rows[0]]
        spell = (way / max(SPELL, way[-1] / MOST_SPELLS)).astype(int)
        every = cls([values[rows] for values in inputs], usual, delays, later, spell)
        return every.at(np.flatnonzero(np.isfinite(later).all(axis=0)))

    def at(self, rows: Indices) -> "Evidence":
        inputs = [values[rows] for values in self.inputs]
        return Evidence(
            inputs, self.usual, self.delays, self.later_target[:, rows], self.spell[rows]
        )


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


def fit_law(law: Law, evidence: Evidence, power: Law | None = None) -> Law | None:
    """The law with this vessel's constants; None unless its signal rises with the target.

    Heavy ground can cost a pump as much head as it adds weight. That tells the ground, so beside
    the same pump's `power` a pressure rise need only keep to its water curve.
    """
    if evidence.usual[law.speed] <= 0 or evidence.later_target.shape[1] < FEWEST_ROWS:
        return None
    terms = np.column_stack(law.terms(evidence.inputs, evidence.usual))
    signal = law.measured(evidence.inputs)
    water = _solve(terms, signal, np.ones(len(signal)), _restraints(terms))
    unexplained = signal - terms @ water
    best = int(np.argmax(evidence.later_target @ (unexplained - unexplained.mean())))
    if power:
        best = int(np.searchsorted(evidence.delays, power.delay))
    target = evidence.later_target[best]
    water, gain = _curve_and_gain(terms, signal, target, evidence.spell, water)
    if power and np.quantile(np.abs(signal - terms @ water), 0.9) < NEAR_CURVE * water[0]:
        gain = max(gain, LEAST_GAIN_BESIDE_POWER * power.gain)
    if water[0] <= 0 or not 1e-4 < gain < MOST_GAIN:
        return None
    constants = {"water": tuple(water), "gain": gain, "delay": evidence.delays[best]}
    fitted = law.model_copy(update=constants)
    reading = (fitted.excess(evidence.inputs, evidence.usual) / gain).clip(-4, 10)
    with np.errstate(invalid="ignore", divide="ignore"):
        correlation = float(np.nan_to_num(np.corrcoef(reading, target)[0, 1]))
    return Law.model_validate(fitted.model_dump() | {"correlation": correlation})


def _curve_and_gain(
    terms: Floats, signal: Floats, target: Floats, spell: Indices, water: Floats
) -> tuple[Floats, float]:
    """By Gauss-Newton steps from a first `water`, with outliers weighed down.

    Each spell may have a zero and a gain of its own. The flow changes with the soil, so what the
    soil does to the signal would otherwise bend the water curve.
    """
    spells = (spell[:, None] == np.unique(spell)).astype(float)
    # Rows of clear water show the water curve whatever the soil, so they count for more.
    weights = trust = np.where(np.abs(target) < 0.2, 5.0, 1.0)
    shares = np.outer(SPELL_RESTRAINTS, spells.mean(axis=0)).ravel() / trust.mean()
    restraints = np.concatenate([_restraints(terms), [1e-12], shares])
    gain, count = 0.0, terms.shape[1]
    for _ in range(4):
        if water[0] <= 0:
            break
        curve = np.maximum(terms @ water / water[0], 0.02)[:, None]
        soil = curve * target[:, None]
        slopes = np.hstack(
            [terms * (1 + gain * target[:, None]), soil, spells * curve, spells * soil]
        )
        solved = _solve(slopes, signal, weights, restraints)
        gain += solved[count] / water[0]
        water, residual = solved[:count], signal - slopes @ solved
        weights = trust / (1 + (residual / (4 * np.median(np.abs(residual)) + 1e-12)) ** 2)
    return water, gain


def _restraints(terms: Floats) -> Floats:
    """A little, for the terms that hardly varied; next to none for the curve's height."""
    return np.append(1e-11, np.full(terms.shape[1] - 1, 1e-5))


def _solve(terms: Floats, values: Floats, weights: Floats, restraints: Floats) -> Floats:
    weighted = terms * weights[:, None]
    held = weighted.T @ terms + weights.sum() * np.diag(restraints)
    return np.linalg.solve(held, weighted.T @ values)
