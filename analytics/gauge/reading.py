"""The density gauge's reading, from whichever of its channels the log has."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from analytics.arrays import Floats, Mask
from analytics.errors import InputError
from analytics.logs.channels.derive import derive
from analytics.logs.channels.facts import ResolvedFacts, resolve_facts
from analytics.logs.channels.readings import possible
from analytics.logs.channels.roles import GAUGE_ROLES
from analytics.logs.facts import Facts
from analytics.logs.log import Channel, Log
from analytics.physics import slurry
from analytics.production.signals import bridged, despiked, held
from analytics.production.states import (
    LEAST_VELOCITY,
    STATE_ROLES,
    anything_logged,
    clear_water,
    readings,
)
from analytics.series import interpolated, runs

# What turns the gauge's reading into cubic metres.
VOLUME_ROLES = ("flow", "water_density", "soil_density")
# No pipe full of water reads less than this, in t/m³, nor the next on an offset gauge.
LEAST_DENSITY, LEAST_OFFSET_DENSITY = 0.9, 0.5
# Readings of water lie within this of one another.
NOISE = 0.03
FEWEST_STEPS = 4


@dataclass(frozen=True)
class Gauge:
    """Densities are in t/m³ and the flow in m³/h, for each row. Only `logged` has spikes."""

    channel: Channel
    logged: Floats
    density: Floats
    water: Floats
    soil: Floats
    flow: Floats
    facts: ResolvedFacts

    def concentration(self, density: Floats) -> Floats:
        return slurry.concentration(density, self.water, self.soil)

    @property
    def grain(self) -> float:
        """The step to which its readings are rounded; 0 if they are too few to tell."""
        steps = np.diff(np.unique(self.logged[np.isfinite(self.logged)]))
        return float(np.quantile(steps, 0.25)) if len(steps) >= FEWEST_STEPS else 0.0


def field_log(log: Log, facts: Facts, ignore: Iterable[str]) -> Log:
    """The log without the ignored channels, and with what follows from the rest by these facts.

    Rows in which every instrument is blank are dropped: that is unlogged time, not a dead gauge.
    """
    log = derive(log.without([log.channel(name).name for name in ignore]), facts)
    if not any(map(log.with_role, ("flow", *STATE_ROLES))):
        return log
    logged = anything_logged(log)
    return log.rows(np.flatnonzero(logged)) if logged.any() and not logged.all() else log


def field_sources(log: Log, roles: Iterable[str]) -> list[str]:
    """The headers of the logged channels that lie behind these roles."""
    channels = filter(None, map(log.with_role, roles))
    return [name for channel in channels for name in channel.sources]


def gauge_channel(log: Log) -> Channel | None:
    """Production tells the density only where the flow is known."""
    logged = map(log.with_role, GAUGE_ROLES if log.with_role("flow") else GAUGE_ROLES[:2])
    return next((channel for channel in logged if channel and not channel.computed_from), None)


def between_samples(log: Log, channel: Channel) -> Mask:
    """Rows at which a channel of the gauge tells nothing new: they count as blank."""
    gauge = gauge_channel(log) if channel.role in GAUGE_ROLES else None
    if gauge is None or log.clock.kind == "rows":
        return np.zeros(len(log), dtype=bool)
    return held(log, possible(log, gauge))


def require_clock(log: Log) -> None:
    if log.clock.kind == "rows":
        raise InputError("This log has no clock, so it shows neither hours nor cubic metres.")


def read_gauge(log: Log, facts: Facts) -> Gauge:
    channel = gauge_channel(log)
    if channel is None or channel.role is None:
        raise InputError(
            "No channel of this log is known to come from a density gauge. "
            "Give one the role of mixture density or concentration."
        )
    require_clock(log)
    known = resolve_facts(log, facts)
    water, soil = (_setting(log, known, name) for name in ("water_density", "soil_density"))
    flow = _flow(log, known.pipe_diameter)
    reading = channel.to_standard(log.values(channel.name))
    if channel.role != "mixture_density":
        # The vessel worked these out with its own soil density, whatever is given here.
        own = resolve_facts(log, Facts())
        own_soil = soil if "soil_density" in own.assumed else _setting(log, own, "soil_density")
        whole = 100 if channel.role == "concentration" else np.where(flow > 0, flow, np.nan)
        reading = slurry.mixture_density(reading / whole, water, own_soil)
    # What no mixture weighs may yet be the reading of a gauge with a large offset.
    low = (reading > LEAST_OFFSET_DENSITY) & (reading < LEAST_DENSITY)
    told = (low | np.isfinite(readings(log, channel.role))) & ~between_samples(log, channel)
    reading = np.where(told, reading, np.nan)
    reading[reading < _least_reading(log, reading)] = np.nan
    return Gauge(channel, reading, despiked(reading), water, soil, flow, known)


def _least_reading(log: Log, reading: Floats) -> Floats:
    """For each row. It is lower while an offset takes clear water to LEAST_DENSITY or below.

    Such a gauge still rises with the soil between two spells of water, which a dead one does not.
    """
    least = np.full(len(log), LEAST_DENSITY)
    if not (reading < LEAST_DENSITY).any():
        return least
    spells = [run for run in runs(clear_water(log)) if np.isfinite(reading[run]).any()]
    levels = [float(np.nanmedian(reading[spell])) for spell in spells]
    edges = [0, *(spell.stop for spell in spells), len(log)]
    for at, pair in enumerate(pairwise(levels)):
        between = reading[spells[at].start : spells[at + 1].stop]
        if max(pair) < LEAST_DENSITY + NOISE and np.nanquantile(between, 0.7) > max(pair) + NOISE:
            rows = slice(edges[at], edges[at + 3])
            least[rows] = np.minimum(least[rows], min(pair) - NOISE)
    return least


def _setting(log: Log, known: ResolvedFacts, name: str) -> Floats:
    """The crew may change a density that the vessel logs, as it moves to other ground."""
    if known.sources[name].startswith("from") and np.isfinite(logged := readings(log, name)).any():
        return interpolated(despiked(logged), log.time)
    return np.full(len(log), getattr(known, name))


def _flow(log: Log, diameter: float | None) -> Floats:
    """By velocity and diameter where both are known, else as logged. A trickle counts as none."""
    flow = despiked(readings(log, "flow"))
    if not log.with_role("flow") and log.with_role("production"):
        share = despiked(readings(log, "concentration")) / 100
        flow = despiked(readings(log, "production") / np.where(share > 0.02, share, np.nan))
        flow = interpolated(flow, log.time)
    if diameter:
        by_velocity = slurry.flow(despiked(readings(log, "flow_velocity")), diameter)
        flow = np.where(np.isnan(by_velocity), flow, by_velocity)
        flow[flow < slurry.flow(LEAST_VELOCITY / 2, diameter)] = 0
    return bridged(log, flow)
