"""Centrifugal pumps on slurry, by the affinity laws.

`speed` and `flow` are shares of the pump's rated speed and rated flow.
"""

from analytics.arrays import Floats
from analytics.physics.slurry import GRAVITY


def head[Value: (float, Floats)](
    speed: Value, flow: Value, shut_off_head: float, droop: float
) -> Value:
    """H = H₀ (n² − droop · q²) in m. `droop` is the share of H₀ that is lost at rated flow."""
    return shut_off_head * (speed**2 - droop * flow**2)


def pressure_rise[Value: (float, Floats)](mixture_density: Value, head: Value) -> Value:
    """ρm g H, in kPa."""
    return mixture_density * GRAVITY * head


def shaft_power[Value: (float, Floats)](
    mixture_density: Value, speed: Value, flow: Value, rated_power: float
) -> Value:
    """P = P₀ ρm n² (n + q) / 2 in kW: it goes as ρm n³ when flow follows speed.

    `rated_power` is taken on fresh water. A closed pipe takes half of it.
    """
    return rated_power * mixture_density * speed**2 * (speed + flow) / 2
