"""Mends a gauge's record: known errors are taken off, and outages are filled by a sensor."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from analytics.arrays import Floats, Mask
from analytics.errors import InputError
from analytics.evaluation.metrics import score
from analytics.logs.channels.derive import derive
from analytics.logs.channels.roles import counterpart
from analytics.logs.facts import Facts
from analytics.logs.log import Channel, Log, Period
from analytics.production.signals import row_seconds
from analytics.sensor.agreement import mixture_for, target_in
from analytics.sensor.blend import Estimates
from analytics.sensor.correction import with_density, with_errors_taken_off
from analytics.sensor.lesson import gauge_faults, healthy
from analytics.sensor.quick import quick_sensor
from analytics.sensor.saved import Sensor
from analytics.sensor.scoring import estimates_for
from analytics.sensor.slow_error import slow_error, volume_doubt

# The seconds of good readings that it takes to learn a log's own ground.
LEAST_TO_LEARN = 4 * 3600


@dataclass(frozen=True)
class Filled:
    """In the unit of the log's own channel. Where the gauge was good, all three are its reading."""

    values: Floats
    lower: Floats
    upper: Floats
    estimated: Mask
    corrected: Mask
    # With density, concentration and production all mended, so that they agree.
    log: Log
    # How far off the volume of the outages may be, as a share of it, if the good readings can tell.
    doubt: float | None


def fill(
    sensor: Sensor, log: Log, facts: Facts | None = None, faults: Sequence[Period] | None = None
) -> Filled:
    """Estimates the rows that are missing, or in a fault that cannot be corrected.

    The `faults` are found here unless given.
    """
    facts = facts or Facts()
    channel = target_in(sensor.target, log)
    faults = gauge_faults(log, channel.name, facts) if faults is None else faults
    log, outages = with_errors_taken_off(log, facts, faults)
    readings, estimates = healthy(log, channel.name, outages), estimates_for(sensor, log, facts)
    estimated = np.isnan(readings) & np.isfinite(estimates.estimate) & ~log.within(log.excluded)
    handicapped = estimates.flag > 1
    lever, doubt = np.ones(len(log)), None
    if mixture := mixture_for(sensor.target, log, facts):
        seen = sensor.about.trained_from <= log.time[0] and log.time[-1] <= sensor.trained_until
        by_gauge, by_sensor = (
            mixture.production(channel, v) for v in (readings, estimates.estimate)
        )
        doubt = volume_doubt(log, by_gauge, by_sensor, log.within(outages), handicapped, seen)
        if outages and not seen:
            estimates = _with_second_opinion(
                estimates, sensor, log, facts, outages, channel, readings
            )
        # A slurry sensor errs in proportion to the soil, and not at all on clear water.
        lever = np.maximum(estimates.estimate - mixture.values(channel, mixture.gauge.water), 0)
    error = np.where(handicapped, np.nan, readings - estimates.estimate)
    shift = lever * slow_error(log, error, lever, estimated)
    values, lower, upper = (
        np.where(estimated, each + shift, readings)
        for each in (estimates.estimate, estimates.lower, estimates.upper)
    )

    if mixture:
        log = with_density(log, mixture, mixture.density(channel, values), estimated)
    else:
        log = log.with_channel(channel, values)
    corrected = log.within(faults) & ~log.within(outages) & np.isfinite(readings)
    return Filled(values, lower, upper, estimated, corrected, derive(log, facts), doubt)


def _with_second_opinion(
    first: Estimates,
    sensor: Sensor,
    log: Log,
    facts: Facts,
    outages: Sequence[Period],
    channel: Channel,
    readings: Floats,
) -> Estimates:
    """A sensor that knows little, but knows this ground. Each counts by its record on this log."""
    inputs = [found.name for each in sensor.inputs if (found := counterpart(each, log))]
    if row_seconds(log) @ np.isfinite(readings) < LEAST_TO_LEARN:
        return first
    try:
        second = quick_sensor(log, facts, outages, channel.name, inputs)
    except InputError:
        return first
    if second.verdict == "no skill":
        return first
    error = score(readings, first.estimate).mae
    share = error**2 / (error**2 + second.mae**2)
    shift = share * (second.estimate(log).estimate - first.estimate)
    return replace(
        first, estimate=first.estimate + shift, lower=first.lower + shift, upper=first.upper + shift
    )
