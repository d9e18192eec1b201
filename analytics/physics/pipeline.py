"""How the mixture travels down the pipe, and how slowly it may go.

The deposit velocities are from Wilson, Addie, Sellgren and Clift, Slurry Transport Using
Centrifugal Pumps, chapter 5.
"""

import math

import numpy as np

from analytics.arrays import Floats
from analytics.physics.slurry import GRAVITY, QUARTZ_DENSITY

# Darcy's friction factor for water in a large pipe that sand has polished.
USUAL_FRICTION = 0.012


def travelled(time: Floats, velocity: Floats) -> Floats:
    """∫ v dt in m, from the first row. Missing and backward flow count as none."""
    forward = np.maximum(np.nan_to_num(velocity), 0.0)
    return np.cumsum(forward * np.diff(time, prepend=time[:1]))


def downstream(values: Floats, travelled: Floats, distance: float) -> Floats:
    """The `values` of the mixture that is now `distance` m further on: those of when ∫ v dt = L.

    A positive distance looks only at the past. The first row stands for what came before it.
    """
    return np.asarray(np.interp(travelled - distance, travelled, values))


def sliding_bed_velocity(diameter: float, grain_size: float, relative_density: float) -> float:
    """8.8 (0.4 R / 0.66)^0.55 D^0.7 d^1.75 / (d² + 0.11 D^0.7) in m/s; D in m, d in mm."""
    pipe = math.pow(diameter, 0.7)
    grain = math.pow(grain_size, 1.75) / (grain_size**2 + 0.11 * pipe)
    return 8.8 * math.pow(0.4 * relative_density / 0.66, 0.55) * pipe * grain


def shear_layer_velocity(diameter: float, relative_density: float, friction: float) -> float:
    """(0.018 / f)^0.13 √(2 g D R) in m/s."""
    return math.pow(0.018 / friction, 0.13) * math.sqrt(2 * GRAVITY * diameter * relative_density)


def deposit_velocity(diameter: float, grain_size: float, water_density: float) -> float:
    """The m/s below which quartz sand settles: the smaller of Wilson's two limits."""
    relative_density = QUARTZ_DENSITY / water_density - 1
    return min(
        sliding_bed_velocity(diameter, grain_size, relative_density),
        shear_layer_velocity(diameter, relative_density, USUAL_FRICTION),
    )
