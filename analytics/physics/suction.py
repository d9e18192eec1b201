"""The pressure balance of the suction pipe. Vacuum is in kPa, and positive when sucking."""

from analytics.arrays import Floats
from analytics.physics.slurry import GRAVITY


def vacuum[Value: (float, Floats)](
    mixture_density: Value,
    velocity: Value,
    mouth_depth: Value,
    pump_depth: Value,
    water_density: float,
    loss: float,
) -> Value:
    """ρm g (H − hp) − ρw g H + k ρm v² / 2.

    Depths are in m below the surface. `loss` is k, which is fitted on clear water.
    """
    lift = GRAVITY * (mouth_depth - pump_depth)
    return mixture_density * (lift + loss * velocity**2 / 2) - water_density * GRAVITY * mouth_depth
