"""A sensor's density for the times when the gauge was dead or frozen."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from analytics.arrays import Floats
from analytics.errors import InputError
from analytics.gauge.faults import GaugeCheck
from analytics.gauge.reading import read_gauge
from analytics.logs.channels.derive import derive
from analytics.logs.channels.roles import GAUGE_ROLES
from analytics.logs.facts import Facts
from analytics.logs.log import Channel, Log
from analytics.results.words import error_quantity, number

if TYPE_CHECKING:
    from analytics.sensor.saved import Sensor


@dataclass(frozen=True)
class Filling:
    density: Floats | None = None
    notes: list[str] = field(default_factory=list)
    inputs: list[str] = field(default_factory=list)
    # As a share of the filled volume.
    doubt: float | None = None


def with_gauge_to_fill(log: Log, facts: Facts, model: bytes | None) -> Log:
    """With a sensor at hand, a log that has no gauge is one whose gauge is dead throughout."""
    if model is None or any(map(log.with_role, GAUGE_ROLES)):
        return log
    absent = Channel(name="Density gauge (not logged)", unit="t/m³", role="mixture_density")
    return derive(log.with_channel(absent, np.full(len(log), np.nan)), facts)


def fill_outages(log: Log, facts: Facts, check: GaugeCheck, model: bytes | None) -> Filling:
    """By the given sensor if it can, else by one fitted to the rest of this log."""
    if not any(fault.is_outage for fault in check.faults):
        return Filling()
    # Most logs have no outage, and need not wait for these modules to load.
    from analytics.sensor.correction import with_errors_taken_off
    from analytics.sensor.filling import fill
    from analytics.sensor.quick import quick_sensor
    from analytics.sensor.saved import load_sensor

    log, outages = with_errors_taken_off(log, facts, check.faults)
    notes: list[str] = []

    def filling(sensor: Sensor, name: str) -> Filling:
        if sensor.target.role not in GAUGE_ROLES:
            raise InputError(
                f'It estimates "{sensor.target.name}", which does not tell the density.'
            )
        if sensor.verdict == "no skill":
            raise InputError("The other channels tell too little of the density.")
        filled = fill(sensor, log, facts, outages)
        density = np.where(filled.estimated, read_gauge(filled.log, facts).logged, np.nan)
        inputs = [found.name for channel in sensor.inputs if (found := log.find(channel.name))]
        return Filling(density, [*notes, _note(sensor, name, filled.doubt)], inputs, filled.doubt)

    if model is not None:
        given = load_sensor(model)
        try:
            return filling(given, "the vessel's sensor")
        except InputError as reason:
            notes.append(f"The vessel's sensor could not fill the outages. {reason}")
    try:
        target = log.with_role("concentration") or check.gauge.channel
        fitted = quick_sensor(log, facts, outages, target.name)
        return filling(fitted, "a sensor fitted to this log")
    except InputError as reason:
        return Filling(notes=[*notes, f"No sensor could be fitted to fill the outages. {reason}"])


def _note(sensor: Sensor, name: str, doubt: float | None) -> str:
    error = error_quantity(sensor.mae, sensor.target.unit)
    margin = ""
    if doubt is not None:
        margin = f", good to about ±{number(100 * doubt, 1)}% by its record while the gauge worked"
    return (
        f"Outages were filled by {name}, which is rated {sensor.verdict} (mean error {error}). "
        f"Those cubic metres are estimates{margin}."
    )
