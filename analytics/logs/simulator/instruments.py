"""What the vessel's imperfect instruments and its computer make of the truth."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.random import Generator

from analytics.arrays import Floats
from analytics.logs.log import Channel
from analytics.logs.simulator.process import Quantities
from analytics.logs.simulator.signals import wander
from analytics.logs.simulator.vessel import Vessel
from analytics.physics import slurry

Column = tuple[Channel, Floats]

# Role -> title, standard unit, noise in that unit, and decimals logged.
INSTRUMENTS = {
    "cutter_depth": ("Cutter depth", "m", 0.02, 2),
    "ladder_angle": ("Ladder angle", "deg", 0.04, 2),
    "cutter_speed": ("Cutter speed", "rpm", 0.3, 1),
    "cutter_power": ("Cutter power", "kW", 25, 0),
    "cutter_pressure": ("Cutter pressure", "kPa", 250, 0),
    "swing_angle": ("Swing angle", "deg", 0.05, 2),
    "swing_speed": ("Swing speed", "m/min", 0.25, 1),
    "heading": ("Heading", "deg", 0.1, 1),
    "winch_pressure": ("Winch pressure", "kPa", 300, 0),
    "carriage_travel": ("Carriage travel", "m", 0.005, 2),
    "tide": ("Tide", "m", 0.01, 2),
    "vacuum": ("Vacuum", "kPa", 1.0, 1),
    "flow_velocity": ("Flow velocity", "m/s", 0.03, 2),
    "mixture_density": ("Mixture density", "t/m³", 0.004, 3),
}
PUMP_INSTRUMENTS = {
    "speed": ("speed", "rpm", 0.8, 1),
    "power": ("power", "kW", 18, 0),
    "pressure": ("discharge pressure", "kPa", 3, 1),
}
# The chance, at each row, that an instrument spikes or drops out for a few rows.
SPIKE_CHANCE = 3e-4
DROPOUT_CHANCE = 1e-4


@dataclass(frozen=True)
class GaugeFault:
    """Times are hours from the log's start.

    `size` is in t/m³: the offset, what the drift has reached by its end, or what the dead
    gauge reads (NaN for nothing). For a span it is the share of the soil that is read too much.
    """

    kind: Literal["offset", "drift", "span", "frozen", "dead"]
    start: float
    end: float
    size: float = 0.0

    def spoil(self, readings: Floats, time: Floats, water: float) -> None:
        rows = np.flatnonzero((time >= self.start * 3600) & (time < self.end * 3600))
        match self.kind:
            case "offset":
                readings[rows] += self.size
            case "drift":
                growth = (time[rows] / 3600 - self.start) / (self.end - self.start)
                readings[rows] += self.size * growth
            case "span":
                readings[rows] += self.size * (readings[rows] - water)
            case "frozen":
                readings[rows] = readings[rows[:1]]
            case "dead":
                readings[rows] = self.size


def read_instruments(
    random: Generator, vessel: Vessel, true: Quantities, time: Floats, faults: Iterable[GaugeFault]
) -> list[Column]:
    instruments = INSTRUMENTS | {
        f"{pump.role}_{measure}": (f"{pump.title} {title}", unit, noise, decimals)
        for pump in vessel.pumps
        for measure, (title, unit, noise, decimals) in PUMP_INSTRUMENTS.items()
    }
    columns = {}
    for role, (title, unit, noise, decimals) in instruments.items():
        readings = _imperfect(random, true[role], noise)
        for fault in faults if role == "mixture_density" else ():
            fault.spoil(readings, time, vessel.water_density)
        scale = 1.0
        if unit == "kPa" and vessel.logs_in_bar:
            unit, scale, decimals = "bar", -100.0 if role == "vacuum" else 100.0, decimals + 2
        columns[role] = _column(title, unit, role, readings / scale, decimals, scale)
    density, velocity = columns["mixture_density"][1], columns["flow_velocity"][1]
    return [*columns.values(), *_computed(random, vessel, density, velocity, time)]


def fillers(random: Generator, true: Quantities, time: Floats, count: int) -> Iterator[Column]:
    """The rest of a vessel's tags: switches, settings, tanks, and oil that warms with the work."""
    power = true["pump1_power"] / true["pump1_power"].max()
    for number in range(count):
        slow = wander(random, time, random.uniform(1800, 20000))
        level = random.uniform(10, 90)
        match number % 5:
            case 0:
                values = (slow > 0.8).astype(float)
            case 1:
                values = np.full(len(time), round(level), dtype=float)
            case 2:
                values = level + 3 * slow + 2 * power + random.normal(0, 0.5, len(time))
            case _:
                values = level + 4 * slow + random.normal(0, 0.1, len(time))
        yield Channel(name=f"TAG_{2001 + number}"), values.round(1)


def _imperfect(random: Generator, true: Floats, noise: float) -> Floats:
    readings = true + random.normal(0, noise, len(true))
    spikes = random.integers(len(true), size=random.poisson(SPIKE_CHANCE * len(true)))
    readings[spikes] += random.choice([-1, 1], len(spikes)) * noise * random.uniform(80, 300)
    for first in random.integers(len(true), size=random.poisson(DROPOUT_CHANCE * len(true))):
        readings[first : first + random.integers(1, 6)] = np.nan
    return readings


def _computed(
    random: Generator, vessel: Vessel, density: Floats, velocity: Floats, time: Floats
) -> list[Column]:
    """These inherit every error of the gauge, as does its loop current, which has no name."""
    share = slurry.concentration(density, vessel.water_density, vessel.soil_density)
    production = slurry.production(velocity, share, vessel.pipe_diameter)
    total = np.nancumsum(production.clip(0) * np.diff(time, prepend=0) / 3600)
    current = 4 + 16 * (density - 0.95) / 0.85 + random.normal(0, 0.01, len(time))
    ones = np.ones(len(time))
    return [
        _column("Flow", "m³/h", "flow", slurry.flow(velocity, vessel.pipe_diameter), 0),
        _column("Water density", "t/m³", "water_density", vessel.water_density * ones, 3),
        _column("Soil density", "t/m³", "soil_density", vessel.soil_density * ones, 3),
        _column("Concentration", "%", "concentration", 100 * share, 2),
        _column("Production", "m³/h", "production", production, 1),
        _column("Cumulative production", "m³", "cumulative_production", total, 1),
        (Channel(name="TAG_1207"), current.round(2)),
    ]


def _column(
    title: str, unit: str, role: str, values: Floats, decimals: int, scale: float = 1.0
) -> Column:
    channel = Channel(name=f"{title} ({unit})", unit=unit, role=role, scale=scale)
    return channel, values.round(decimals)
