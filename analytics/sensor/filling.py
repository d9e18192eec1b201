"""Fills a gauge's outages with a sensor, tied to the good readings on both sides."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from analytics.arrays import Floats, Mask
from analytics.logs.channels.derive import derive
from analytics.logs.channels.roles import GAUGE_ROLES
from analytics.logs.facts import Facts
from analytics.logs.log import Log, Period
from analytics.sensor.agreement import mixture_for, target_in
from analytics.sensor.lesson import gauge_faults, healthy
from analytics.sensor.saved import Sensor
from analytics.sensor.scoring import estimates_for
from analytics.series import runs

# The sensor's slow error is judged in blocks of this many seconds, and forgets itself in so many.
BLOCK = 600.0
MEMORY = 3 * 3600.0
# The blocks on each side of an outage that are listened to.
NEIGHBOURS = 36
# How much of a block's error is its own, beside the slow error that goes on into the outage.
BLOCK_NOISE = 0.6


@dataclass(frozen=True)
class Filled:
    """In the unit of the log's own channel. Where the gauge was good, all three are its reading."""

    values: Floats
    lower: Floats
    upper: Floats
    estimated: Mask
    periods: list[Period]
    # With density, concentration and production all replaced on those rows, so that they agree.
    log: Log


def fill(
    sensor: Sensor, log: Log, facts: Facts | None = None, faults: Sequence[Period] | None = None
) -> Filled:
    """Estimates the rows that are missing or in one of the `faults`, found here unless given."""
    facts = facts or Facts()
    channel = target_in(sensor.target, log)
    faults = gauge_faults(log, channel.name, facts) if faults is None else faults
    readings, estimates = healthy(log, channel.name, faults), estimates_for(sensor, log, facts)
    estimated = np.isnan(readings) & np.isfinite(estimates.estimate) & ~log.within(log.excluded)
    mixture = mixture_for(sensor.target, log, facts)
    # A slurry sensor errs in proportion to the soil, and not at all on clear water.
    lever = np.ones(len(log))
    if mixture:
        lever = np.maximum(estimates.estimate - mixture.values(channel, mixture.gauge.water), 0)
    error = np.where(estimates.flag > 1, np.nan, readings - estimates.estimate)
    shift = lever * _slow_error(_blocks(log), error, lever, estimated)
    values, lower, upper = (
        np.where(estimated, each + shift, readings)
        for each in (estimates.estimate, estimates.lower, estimates.upper)
    )

    replaced = {channel: values}
    if mixture and channel.role:
        density = mixture.density(channel, values)
        others = filter(None, map(log.with_role, GAUGE_ROLES))
        replaced = {other: mixture.values(other, density) for other in others} | replaced
    filled = log
    for each, column in replaced.items():
        if not each.computed_from:
            filled = filled.with_channel(each, np.where(estimated, column, log.columns[each.name]))
    periods = [
        Period(start=log.time[run][0], end=log.time[run][-1], code="Estimated")
        for run in runs(estimated)
    ]
    return Filled(values, lower, upper, estimated, periods, derive(filled, facts))


def _blocks(log: Log) -> Floats:
    """Each row's time, in blocks. Without a clock a block is 75 rows."""
    return log.time / (75 if log.clock.kind == "rows" else max(BLOCK, 10 * log.step))


def _slow_error(when: Floats, error: Floats, lever: Floats, wanted: Mask) -> Floats:
    """The error per unit of lever at the `wanted` rows, kriged from the blocks on both sides."""
    slow = np.zeros(len(when))
    known = np.isfinite(error * lever)
    if not known.any() or not wanted.any():
        return slow
    # The gauge's own spikes are not the sensor's error.
    limit = 6 * np.median(np.abs(error[known]))
    blocks, which = np.unique(when[known].astype(int), return_inverse=True)
    evidence = np.bincount(which, lever[known] ** 2) + 1e-12
    seen = np.bincount(which, lever[known] * error[known].clip(-limit, limit)) / evidence
    noise = BLOCK_NOISE * np.quantile(evidence, 0.75) / evidence

    def likeness(these: Floats, those: Floats) -> Floats:
        return np.exp(-np.abs(these[:, None] - those) * BLOCK / MEMORY)

    empty, place = np.unique(when[wanted].astype(int), return_inverse=True)
    kriged = np.empty(len(empty))
    for index, block in enumerate(empty):
        after = int(np.searchsorted(blocks, block))
        near = slice(max(0, after - NEIGHBOURS), after + NEIGHBOURS)
        among = likeness(blocks[near], blocks[near]) + np.diag(noise[near])
        kriged[index] = likeness(block[None], blocks[near])[0] @ np.linalg.solve(among, seen[near])
    slow[wanted] = kriged[place]
    return slow
