"""The ground that the cutter meets: one soil for some hours, then another."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from analytics.arrays import Floats
from analytics.logs.simulator.signals import lagged, wander

# Cutting energy (relative to sand), pick-up, and drag on pumps and pipe (relative to sand).
SOILS = {
    "silt": (0.55, 0.9, 0.55),
    "sand": (1.0, 0.85, 1.0),
    "coarse sand": (1.25, 0.82, 1.45),
    "stiff clay": (1.9, 0.78, 0.85),
}
MEAN_SOIL_HOURS = 5


@dataclass(frozen=True)
class Ground:
    hardness: Floats
    pick_up: Floats
    drag: Floats
    # The height of the face, relative to what the operator aims to cut.
    face: Floats
    # The share by which a collapsing face feeds the mouth more, or less, than is being cut.
    slumping: Floats


def survey_ground(random: Generator, time: Floats, tick: float) -> Ground:
    changes = random.random(len(time)) < tick / (3600 * MEAN_SOIL_HOURS)
    soils = random.choice(list(SOILS.values()), size=changes.sum() + 1)
    hardness, pick_up, drag = (lagged(kind, tick, 900) for kind in soils[changes.cumsum()].T)
    return Ground(
        hardness=hardness * np.exp(0.12 * wander(random, time, 70)),
        pick_up=pick_up,
        drag=drag * np.exp(0.06 * wander(random, time, 2400)),
        face=np.exp(0.15 * wander(random, time, 3000) + 0.28 * wander(random, time, 60)),
        slumping=0.13 * wander(random, time, 18),
    )
