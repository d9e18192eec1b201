"""Flow × concentration: the production that the physics-assisted loss pulls a model towards."""

from analytics.arrays import Floats
from analytics.errors import InputError
from analytics.logs.channels.readings import measured_quantity
from analytics.logs.log import Log


def missing_for_physics(log: Log) -> str:
    """A sentence naming the channels that the log lacks; empty if it has them."""
    lacking = (
        []
        if log.with_role("flow") or log.with_role("flow_velocity")
        else ["flow (or flow velocity)"]
    )
    if not log.with_role("concentration"):
        lacking.append("concentration (or mixture density)")
    if not lacking:
        return ""
    return (
        "The physics-assisted loss needs flow × concentration, but the log has no "
        f"{' channel and no '.join(lacking)} channel. If it has one under another name, give that "
        "channel its role."
    )


def require_physics(log: Log) -> None:
    if missing := missing_for_physics(log):
        raise InputError(missing)


def flow_times_concentration(log: Log) -> Floats:
    """Row by row, on no particular scale: training scales it to the target."""
    flow = measured_quantity(log, "flow" if log.with_role("flow") else "flow_velocity")
    return flow * measured_quantity(log, "concentration")
