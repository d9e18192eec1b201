"""Fills in the facts that were left empty from the log itself."""

import math
from dataclasses import dataclass

import numpy as np
from pydantic import ValidationError

from analytics.arrays import Floats
from analytics.logs.channels.readings import measured_quantity
from analytics.logs.facts import Facts
from analytics.logs.log import Log
from analytics.physics.slurry import SEA_WATER_DENSITY, USUAL_SOIL_DENSITY

ASSUMED = {"water_density": SEA_WATER_DENSITY, "soil_density": USUAL_SOIL_DENSITY}
WORKED_OUT = "Worked out with"
_UNITS = {"pipe_diameter": "m", "water_density": "t/m³", "soil_density": "t/m³"}
# A fact is read from the first rows that show it, so that later rows cannot change it.
_EVIDENCE_ROWS = 500

_Found = dict[str, tuple[float, str]]


@dataclass(frozen=True)
class ResolvedFacts:
    pipe_diameter: float | None
    water_density: float
    soil_density: float
    # For each fact that has a value: "given", "assumed", or the channels that it is from.
    sources: dict[str, str]

    @property
    def assumed(self) -> list[str]:
        return [name for name, source in self.sources.items() if source == "assumed"]

    def sentence(self, *names: str) -> str:
        """The named facts, or all of them, with where each came from."""
        parts = [
            f"{name.replace('_', ' ')} {getattr(self, name):.4g} {unit} ({self.sources[name]})"
            for name, unit in _UNITS.items()
            if name in self.sources and (name in names or not names)
        ]
        return f"{WORKED_OUT} {', '.join(parts)}." if parts else ""


def resolve_facts(log: Log, facts: Facts) -> ResolvedFacts:
    """Each fact as given, else as the log shows it, else as assumed. A diameter is not assumed."""
    logged = log.without(channel.name for channel in log.channels if channel.computed_from)
    found: _Found = {
        name: (value, "given") for name in _UNITS if (value := getattr(facts, name)) is not None
    }
    for supplies, reader in (
        ({"water_density", "soil_density"}, _density_channels),
        ({"water_density", "soil_density"}, _gauge_line),
        ({"pipe_diameter"}, _flow_over_velocity),
        ({"pipe_diameter"}, _production_over_velocity),
    ):
        if supplies - found.keys():
            found = {n: fact for n, fact in reader(logged).items() if _valid(n, fact[0])} | found
    found = {name: (value, "assumed") for name, value in ASSUMED.items()} | found
    return ResolvedFacts(
        pipe_diameter=found["pipe_diameter"][0] if "pipe_diameter" in found else None,
        water_density=found["water_density"][0],
        soil_density=found["soil_density"][0],
        sources={name: source for name, (_, source) in found.items()},
    )


def _valid(name: str, value: float) -> bool:
    try:
        Facts.model_validate({name: value})
    except ValidationError:
        return False
    return True


def _evidence(log: Log, **least: float) -> tuple[list[Floats], str]:
    """The first rows where each of these roles reads above its `least`, and their source."""
    channels = [channel for role in least if (channel := log.with_role(role))]
    if len(channels) < len(least):
        return [], ""
    columns = [measured_quantity(log, role) for role in least]
    above = [column > floor for column, floor in zip(columns, least.values(), strict=True)]
    rows = np.flatnonzero(np.all(above, axis=0))[:_EVIDENCE_ROWS]
    source = "from " + " and ".join(f'"{channel.name}"' for channel in channels)
    return [column[rows] for column in columns if len(rows)], source


def _density_channels(log: Log) -> _Found:
    found = {}
    for name in ASSUMED:
        columns, source = _evidence(log, **{name: 0})
        if columns:
            found[name] = (round(float(np.median(columns[0])), 4), source)
    return found


def _gauge_line(log: Log) -> _Found:
    """Density is a straight line in concentration: water at 0%, soil at 100%."""
    columns, source = _evidence(log, mixture_density=0, concentration=1)
    if not columns:
        return {}
    order = np.argsort(columns[1])
    density, percent = columns[0][order], columns[1][order]
    half = len(order) // 2
    run = percent[len(order) - half :] - percent[:half]
    if not half or np.median(run) < 1:
        return {}
    rise = density[len(order) - half :] - density[:half]
    slope = float(np.median(rise[run > 0] / run[run > 0]))
    water = float(np.median(density - slope * percent))
    return {
        "water_density": (round(water, 3), source),
        "soil_density": (round(water + 100 * slope, 3), source),
    }


def _flow_over_velocity(log: Log) -> _Found:
    columns, source = _evidence(log, flow=0, flow_velocity=1)
    return _diameter(columns[0] / columns[1], source) if columns else {}


def _production_over_velocity(log: Log) -> _Found:
    columns, source = _evidence(log, production=0, concentration=5, flow_velocity=1)
    return _diameter(100 * columns[0] / columns[1] / columns[2], source) if columns else {}


def _diameter(flow_per_velocity: Floats, source: str) -> _Found:
    area = float(np.median(flow_per_velocity)) / 3600
    return {"pipe_diameter": (round(math.sqrt(4 * area / math.pi), 3), source)}
