"""The density as the other instruments see it: the vacuum, and each pump's power and head.

Each law is solved for density and its constants are fitted to the gauge, so a witness knows
how density changes but shares any error that the gauge has all through the log.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from analytics.arrays import Floats
from analytics.gauge.reading import field_sources
from analytics.logs.channels.roles import PUMPS
from analytics.logs.log import Log
from analytics.physics.pipeline import downstream, travelled
from analytics.production.signals import despiked, spread
from analytics.production.states import LEAST_PUMP_SPEED, LEAST_VELOCITY, readings
from analytics.series import interpolated, run_lengths, thinned

# Metres of pipe from an instrument to the gauge.
DISTANCES = range(-30, 200, 15)
FEWEST_ROWS, MOST_ROWS = 100, 6000
# An instrument that leaves more than this share of the gauge's variance unexplained is no witness.
MOST_UNEXPLAINED = 0.4
# Of the log, each of which may have a span of its own.
STRETCHES = 24
FROZEN_FLOW = 1800  # s


@dataclass(frozen=True)
class Witness:
    channel: str
    density: Floats
    error: float


def hear_witnesses(log: Log, density: Floats, soil: Floats | None = None) -> list[Witness]:
    """`density` is the gauge's reading, NaN wherever it is in doubt.

    Given the part of it that is `soil`, they take no notice of changes in the gauge's span.
    """
    velocity = pumped_velocity(log)
    metres = travelled(log.time, interpolated(velocity, log.time))
    ones = np.ones(len(log))
    heard = (
        _fit(log.channel(role).name, np.column_stack([ones, *terms]), density, metres, soil)
        for role, terms in _laws(log, velocity)
    )
    return [witness for witness in heard if witness]


def consensus(witnesses: list[Witness], opinions: list[Floats]) -> Floats:
    """The mean of whichever `opinions` are present, the better witnesses' counting for more."""
    weights = np.isfinite(np.array(opinions)) / np.array([[w.error**2] for w in witnesses])
    total = weights.sum(axis=0)
    return np.asarray(np.nansum(weights * opinions, axis=0) / np.where(total > 0, total, np.nan))


def witness_sources(log: Log, witnesses: list[Witness]) -> list[str]:
    """The headers of the witnesses, and of the depth and inlet pressures that their laws take."""
    roles = ("cutter_depth", "vacuum", *(f"{pump}_pressure" for pump in list(PUMPS)[:-1]))
    return [*(w.channel for w in witnesses), *field_sources(log, roles if witnesses else ())]


def pumped_velocity(log: Log) -> Floats:
    """NaN while nothing flows, and while a flow meter that usually moves is frozen."""
    velocity = despiked(readings(log, "flow_velocity"))
    lengths = run_lengths(velocity)
    frozen = np.repeat(lengths > max(FROZEN_FLOW / log.step, 10 * np.median(lengths)), lengths)
    return np.where(frozen | (velocity < LEAST_VELOCITY), np.nan, velocity)


def pump_speed(log: Log, pump: str) -> Floats:
    """NaN while it stands."""
    speed = despiked(readings(log, f"{pump}_speed"))
    return np.where(speed <= LEAST_PUMP_SPEED, np.nan, speed)


def _laws(log: Log, velocity: Floats) -> Iterator[tuple[str, list[Floats]]]:
    """For each instrument, the terms of which density is nearly a linear sum."""
    depth = [interpolated(despiked(readings(log, "cutter_depth")), log.time)]
    depth = [values for values in depth if np.isfinite(values).all()]
    inlet = []
    if log.with_role("vacuum"):
        inlet = [despiked(readings(log, "vacuum"))]
        conditions = [velocity**2, *depth]
        yield "vacuum", [*inlet, *conditions, velocity**4, *(inlet[0] * c for c in conditions)]
    for pump in PUMPS:
        speed = pump_speed(log, pump)
        if np.isnan(speed).all():
            continue
        duty = velocity / speed
        if log.with_role(role := f"{pump}_power"):
            load = despiked(readings(log, role)) / speed**3
            yield role, [load, load * duty, duty, duty**2]
        if log.with_role(role := f"{pump}_pressure"):
            outlet = despiked(readings(log, role))
            heads = [values / speed**2 for values in (outlet, *inlet, *depth)]
            yield role, [*heads, heads[0] * duty, duty, duty**2]
            inlet = [outlet]


def _fit(
    channel: str, terms: Floats, density: Floats, metres: Floats, soil: Floats | None
) -> Witness | None:
    """Least squares at each distance from the gauge; then again at the best, without outliers."""
    complete = np.isfinite(terms).all(axis=1)
    # The terms are moved to the gauge's rows, which may be few and far between.
    rows = thinned(np.flatnonzero(complete & np.isfinite(density)), MOST_ROWS)
    at = np.interp(metres[rows] - np.array(DISTANCES)[:, None], metres, np.arange(len(metres)))
    part = at[..., None] % 1
    samples = (1 - part) * terms[at.astype(int)] + part * terms[np.ceil(at).astype(int)]
    known = np.isfinite(samples).all(axis=(0, 2))
    if known.sum() < FEWEST_ROWS:
        return None
    sizes = np.abs(terms[rows]).mean(axis=0) + 1e-300
    samples, target = samples[:, known] / sizes, density[rows[known]]
    misses = [target - each @ np.linalg.lstsq(each, target)[0] for each in samples]
    best = int(np.abs(misses).mean(axis=1).argmin())
    sample, miss = samples[best], misses[best]
    if soil is not None:
        sample = np.column_stack([sample, _span_changes(soil[rows[known]])])
        miss = target - sample @ np.linalg.lstsq(sample, target)[0]
    close = np.abs(miss) <= np.quantile(np.abs(miss), 0.95)
    constants = np.linalg.lstsq(sample[close], target[close])[0]
    error = spread(target - sample @ constants)
    if not 0 < error**2 < MOST_UNEXPLAINED * target.var():
        return None
    seen = downstream(terms @ (constants[: len(sizes)] / sizes), metres, DISTANCES[best])
    return Witness(channel, np.where(complete, seen, np.nan), error)


def _span_changes(soil: Floats) -> Floats:
    """Terms that let each stretch have a span of its own, but leave the mean span as it is."""
    stretch = np.arange(len(soil)) * STRETCHES // len(soil)
    terms = soil[:, None] * (stretch[:, None] == np.arange(1, STRETCHES))
    return np.asarray(terms - np.outer(soil, soil @ terms / (soil @ soil)))
