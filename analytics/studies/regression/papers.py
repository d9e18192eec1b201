"""The inputs that each paper used, by role."""

from typing import Literal

from analytics.logs.channels.roles import ROLES, is_dredger
from analytics.logs.log import Log

Paper = Literal["pca-lstm", "physics-assisted"]

PAPER_INPUTS: dict[Paper, tuple[str, ...]] = {
    # Equation 42. Of these, the paper keeps those that correlate positively with the target.
    "pca-lstm": (
        *("ladder_angle", "carriage_travel", "cutter_power", "cutter_speed", "cutter_depth"),
        *("vacuum", "ladder_pump_speed", "ladder_pump_pressure", "pump1_speed", "pump1_pressure"),
        *("flow_velocity", "swing_distance", "swing_angle"),
    ),
    # Section 4.1, which has the previous cumulative output as well.
    "physics-assisted": (
        *("flow", "cutter_pressure", "engine_speed", "shaft_voltage", "concentration"),
        *("swing_angle", "winch_pressure", "pump1_power", "cumulative_production"),
        "carriage_travel",
    ),
}


def paper_inputs(log: Log, paper: Paper, target: str) -> tuple[list[str], list[str]]:
    """The headers of those that the log has, and the names of those that it lacks."""
    found = {ROLES[role].label.lower(): log.with_role(role) for role in PAPER_INPUTS[paper]}
    if paper == "physics-assisted":
        totals = (c for c in log.channels if c.role == "gauge_derived" and c.unit in ("m3", "m³"))
        found["previous cumulative production"] = next(totals, None)
    if not is_dredger(log):
        return [], list(found)
    present = [channel.name for channel in found.values() if channel and channel.name != target]
    return present, [name for name, channel in found.items() if not channel]
