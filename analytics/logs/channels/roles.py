"""The quantities that Cutterhead knows, as listed in roles.csv."""

import csv
import math
from dataclasses import dataclass
from importlib.resources import files

from analytics.logs.log import Channel, Log

# Each pump's roles start with its key, as in pump1_speed. In the order that the slurry meets them.
PUMPS = {"ladder_pump": "Ladder pump", "pump1": "Pump 1", "pump2": "Pump 2"}
# One measurement, in three forms.
GAUGE_ROLES = ("mixture_density", "concentration", "production")


@dataclass(frozen=True)
class Role:
    """Limits are in the standard `unit`."""

    name: str
    label: str
    unit: str
    # What is physically possible on a dredger.
    low: float
    high: float
    # The size of a working reading, which tells the units in `usual_units` apart.
    usual_low: float
    usual_high: float
    usual_units: tuple[str, ...]
    # Comes from the density gauge.
    gauge: bool
    # Is found only on a dredger.
    dredger: bool
    # May be smoothed in cleaning.
    smooth: bool
    # Several channels may have it.
    shared: bool


def read_table(name: str) -> list[dict[str, str]]:
    """One of this package's data tables."""
    text = files(__package__).joinpath(name).read_text(encoding="utf-8")
    return list(csv.DictReader(text.splitlines()))


def _role(row: dict[str, str]) -> Role:
    traits = row["traits"].split()
    return Role(
        name=row["role"],
        label=row["label"],
        unit=row["unit"],
        low=float(row["low"] or -math.inf),
        high=float(row["high"] or math.inf),
        usual_low=float(row["usual_low"] or 0),
        usual_high=float(row["usual_high"] or math.inf),
        usual_units=tuple(row["usual_units"].split()),
        gauge="gauge" in traits,
        dredger="dredger" in traits,
        smooth="smooth" in traits,
        shared="shared" in traits,
    )


ROLES = {row["role"]: _role(row) for row in read_table("roles.csv")}
_SLURRY_LINE = {"flow_velocity", "vacuum", "cutter_depth"}


def is_dredger(log: Log) -> bool:
    """Whether the log may be a dredger's: a gauge on a slurry line is enough."""
    roles = {channel.role for channel in log.channels}
    return surely_dredger(log) or ("mixture_density" in roles and bool(roles & _SLURRY_LINE))


def surely_dredger(log: Log) -> bool:
    """Any plant has a flow, a depth or a density, but a dredger's limits hold only on a dredger."""
    roles = {channel.role for channel in log.channels if channel.role}
    if any(ROLES[role].dredger for role in roles):
        return True
    return len(roles & _SLURRY_LINE) > 1 and any(ROLES[role].gauge for role in roles)


def counterpart(channel: Channel, log: Log) -> Channel | None:
    """A model's channel in another log: the one with its header, or else with its role."""
    named = next((each for each in log.channels if each.name == channel.name), None)
    role = ROLES.get(channel.role or "")
    return named or (log.with_role(role.name) if role and not role.shared else None)
