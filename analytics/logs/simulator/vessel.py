"""How a simulated dredger is built, and where it works."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Pump:
    role: str
    title: str
    rated_rpm: float
    shut_off_head: float  # m
    droop: float
    # Metres of pipe from the suction mouth.
    distance: float


@dataclass(frozen=True)
class Vessel:
    pipe_diameter: float  # m
    rated_velocity: float  # m/s
    pumps: tuple[Pump, ...]
    suction_loss: float
    gauge_distance: float  # m of pipe from the suction mouth
    line_length: float  # m
    depth: float  # m
    ladder_length: float  # m
    swing_radius: float  # m
    cut_width: float  # m
    step: float  # m
    steps_per_stroke: int
    max_swing_speed: float  # m/min
    max_cutter_power: float  # kW
    cutter_rpm: float
    water_density: float  # t/m³
    soil_density: float  # t/m³
    # Some vessels log pressure in bar, with the vacuum below zero.
    logs_in_bar: bool


def build_vessel(seed: int) -> Vessel:
    random = np.random.default_rng([seed, 0])
    between = random.uniform
    diameter = float(random.choice([0.65, 0.7, 0.75, 0.8, 0.85, 0.9]))
    pumps = (
        Pump("ladder_pump", "Ladder pump", between(230, 290), between(28, 36), 0.2, 12),
        Pump("pump1", "Pump 1", between(290, 360), between(62, 80), 0.17, between(40, 50)),
        Pump("pump2", "Pump 2", between(290, 360), between(62, 80), 0.17, between(55, 65)),
    )[: random.integers(2, 4)]
    depth = between(9, 20)
    return Vessel(
        pipe_diameter=diameter,
        rated_velocity=between(4.9, 5.7),
        pumps=pumps,
        suction_loss=between(2.4, 3.4),
        gauge_distance=between(70, 120),
        line_length=between(800, 1100) * len(pumps),
        depth=depth,
        ladder_length=depth * 1.3 + 12,
        swing_radius=between(75, 105),
        cut_width=between(55, 95),
        step=round(between(0.8, 1.5), 1),
        steps_per_stroke=int(random.integers(4, 7)),
        max_swing_speed=float(random.integers(16, 23)),
        max_cutter_power=round(3200 * diameter**2, -2),
        cutter_rpm=between(24, 32),
        water_density=float(random.choice([1.0, 1.015, 1.025])),
        soil_density=float(random.choice([1.8, 1.85, 1.9, 1.95])),
        logs_in_bar=bool(random.integers(2)),
    )
