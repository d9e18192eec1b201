"""Computes the channels that a log lacks from those that it has."""

import hashlib
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from analytics.arrays import Floats
from analytics.logs.channels.facts import resolve_facts
from analytics.logs.channels.readings import possible
from analytics.logs.channels.roles import ROLES, is_dredger
from analytics.logs.facts import Facts
from analytics.logs.log import Channel, Log
from analytics.physics import slurry


def derive(log: Log, facts: Facts) -> Log:
    """Concentration from density, flow from velocity or the reverse, and production from both."""
    log = log.without(channel.name for channel in log.channels if channel.computed_from)
    complete = all(map(log.with_role, ("concentration", "flow", "flow_velocity", "production")))
    if complete or not (is_dredger(log) or facts.soil_density or facts.pipe_diameter):
        return log
    known = resolve_facts(log, facts)
    if known.soil_density > known.water_density:
        assumed = ", ".join(
            f"{name.removesuffix('_density')} {getattr(known, name):g}" for name in known.assumed
        )
        per_density = 100 / (known.soil_density - known.water_density)
        log = _add(
            log,
            "concentration",
            ("mixture_density",),
            per_density,
            -per_density * known.water_density,
            f", assuming {assumed} t/m³" if assumed else "",
        )
    if known.pipe_diameter:
        per_velocity = slurry.flow(1.0, known.pipe_diameter)
        log = _add(log, "flow", ("flow_velocity",), per_velocity)
        log = _add(log, "flow_velocity", ("flow",), 1 / per_velocity)
    return _add(log, "production", ("flow", "concentration"), 0.01)


def _add(
    log: Log, role: str, roles: tuple[str, ...], factor: float, offset: float = 0, caveat: str = ""
) -> Log:
    """Add `role` as factor * the product of `roles` + offset, if it is absent and they are not."""
    sources = [channel for source in roles if (channel := log.with_role(source))]
    name = f"{ROLES[role].label} (computed{caveat})"
    if log.with_role(role) or len(sources) < len(roles) or name in log.names:
        return log
    logged = tuple(name for source in sources for name in source.sources)
    channel = Channel(name=name, unit=ROLES[role].unit, role=role, computed_from=logged)
    formula = repr((log.data_hash, name, factor, offset))
    return replace(
        log,
        channels=(*log.channels, channel),
        columns=_WithComputed(log, name, tuple(sources), factor, offset),
        data_hash=hashlib.sha256(formula.encode()).hexdigest(),
    )


@dataclass(frozen=True, eq=False)
class _WithComputed(Mapping[str, Floats]):
    """A log's columns and one more, which is computed when it is asked for."""

    log: Log
    name: str
    sources: tuple[Channel, ...]
    factor: float
    offset: float

    def __getitem__(self, name: str) -> Floats:
        if name != self.name:
            return self.log.columns[name]
        first, *others = (s.to_standard(possible(self.log, s)) for s in self.sources)
        return math.prod(others, start=first) * self.factor + self.offset

    def __iter__(self) -> Iterator[str]:
        return iter(dict.fromkeys([*self.log.columns, self.name]))

    def __len__(self) -> int:
        return sum(1 for _ in self)
