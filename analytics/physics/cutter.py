"""What the cutter can loosen."""

from analytics.arrays import Floats

# The share of the swept soil that reaches the suction mouth is 0.8 to 0.9.
USUAL_PICK_UP = 0.85


def cutter_capacity[Value: (float, Floats)](
    swing_speed: Value, step: float, thickness: Value, pick_up: float = USUAL_PICK_UP
) -> Value:
    """60 K · step · thickness · speed in m³/h, with lengths in m and the speed in m/min."""
    return 60 * pick_up * step * thickness * swing_speed
