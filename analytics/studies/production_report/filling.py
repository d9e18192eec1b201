"""A sensor's density for the times when the gauge was dead or frozen."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from analytics.arrays import Floats
from analytics.errors import InputError
from analytics.gauge.faults import Fault, GaugeCheck
from analytics.gauge.reading import read_gauge
from analytics.logs.channels.derive import derive
from analytics.logs.channels.roles import GAUGE_ROLES
from analytics.logs.facts import Facts
from analytics.logs.log import Channel, Log
from analytics.results.words import error_quantity

if TYPE_CHECKING:
    from analytics.sensor.saved import Sensor


@dataclass(frozen=True)
class Filling:
    density: Floats | None = None
    notes: list[str] = field(default_factory=list)
    inputs: list[str] = field(default_factory=list)


def with_gauge_to_fill(log: Log, facts: Facts, model: bytes | None) -> Log:
    """With a sensor at hand, a log that has no gauge is one whose gauge is dead throughout."""
    if model is None or any(map(log.with_role, GAUGE_ROLES)):
        return log
    absent = Channel(name="Density gauge (not logged)", unit="t/m³", role="mixture_density")
    return derive(log.with_channel(absent, np.full(len(log), np.nan)), facts)


def fill_outages(log: Log, facts: Facts, check: GaugeCheck, model: bytes | None) -> Filling:
    """By the given sensor if it can, else by one fitted to the rest of this log."""
    outages = [fault for fault in check.faults if fault.is_outage]
    if not outages:
        return Filling()
    # Most logs have no outage, and need not wait for these modules to load.
    from analytics.sensor.quick import quick_sensor
    from analytics.sensor.saved import load_sensor

    corrected = _corrected_log(log, facts, check)
    notes: list[str] = []
    if model is not None:
        given = load_sensor(model)
        try:
            return _fill(given, "the vessel's sensor", corrected, facts, outages, notes)
        except InputError as reason:
            notes.append(f"The vessel's sensor could not fill the outages. {reason}")
    try:
        fitted = quick_sensor(corrected, facts, outages)
        return _fill(fitted, "a sensor fitted to this log", corrected, facts, outages, notes)
    except InputError as reason:
        return Filling(notes=[*notes, f"No sensor could be fitted to fill the outages. {reason}"])


def _fill(
    sensor: "Sensor", name: str, log: Log, facts: Facts, outages: list[Fault], notes: list[str]
) -> Filling:
    from analytics.sensor.filling import fill

    if sensor.target.role not in GAUGE_ROLES:
        raise InputError(f'It estimates "{sensor.target.name}", which does not tell the density.')
    if sensor.verdict == "no skill":
        raise InputError("The other channels tell too little of the density.")
    filled = fill(sensor, log, facts, outages)
    density = np.where(filled.estimated, read_gauge(filled.log, facts).logged, np.nan)
    error = error_quantity(sensor.mae, sensor.target.unit)
    note = (
        f"Outages were filled by {name}, which is rated {sensor.verdict} (mean error {error}). "
        "Those cubic metres are estimates."
    )
    inputs = [found.name for channel in sensor.inputs if (found := log.find(channel.name))]
    return Filling(density, [*notes, note], inputs)


def _corrected_log(log: Log, facts: Facts, check: GaugeCheck) -> Log:
    """With offsets and drifts taken out, so that the sensor has all the more to learn from."""
    from analytics.sensor.agreement import Mixture

    wrong = np.abs(check.gauge.density - check.corrected) > 0
    mixture = Mixture.of(log, facts) if wrong.any() else None
    for channel in map(log.with_role, GAUGE_ROLES):
        if mixture and channel and not channel.computed_from:
            right = mixture.values(channel, check.corrected)
            log = log.with_channel(channel, np.where(wrong, right, log.values(channel.name)))
    return derive(log, facts)
