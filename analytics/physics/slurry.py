"""Soil and water in a pipe. Densities are in t/m³, and concentration is a fraction by volume.

Every function of this package takes numbers or arrays alike.
"""

import math

from analytics.arrays import Floats

GRAVITY = 9.81  # m/s², so that t/m³ × g × m is in kPa
SEA_WATER_DENSITY = 1.025
# The middle of the usual range for soil in situ, 1.8 to 1.95.
USUAL_SOIL_DENSITY = 1.9
QUARTZ_DENSITY = 2.65


def concentration[Value: (float, Floats)](
    mixture_density: Value, water_density: Value | float, soil_density: Value | float
) -> Value:
    """C = (ρm − ρw) / (ρx − ρw). A reading below water's stays negative: it shows an offset."""
    return (mixture_density - water_density) / (soil_density - water_density)


def mixture_density[Value: (float, Floats)](
    concentration: Value, water_density: Value | float, soil_density: Value | float
) -> Value:
    """ρm = ρw + C (ρx − ρw)."""
    return water_density + concentration * (soil_density - water_density)


def pipe_area(diameter: float) -> float:
    """m², from the inside diameter in m."""
    return math.pi * diameter**2 / 4


def flow[Value: (float, Floats)](velocity: Value, diameter: float) -> Value:
    """Q = 3600 A v in m³/h, from the velocity in m/s and the diameter in m."""
    return 3600 * pipe_area(diameter) * velocity


def production[Value: (float, Floats)](
    velocity: Value, concentration: Value, diameter: float
) -> Value:
    """3600 A v C, in m³/h of soil at the density that the concentration was worked out with."""
    return flow(velocity, diameter) * concentration


def days_to_dredge(volume: float, production: float, utilisation: float) -> float:
    """Days for `volume` m³ at `production` m³/h, dredging this share of the time."""
    return volume / (24 * production * utilisation)
