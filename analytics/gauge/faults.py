"""Finds the periods in which the density gauge was wrong."""

from dataclasses import dataclass, replace

import numpy as np

from analytics.arrays import Floats, Indices, Mask
from analytics.gauge.bias import clear_water_faults, witnessed_faults
from analytics.gauge.checks import (
    MOST_ERROR,
    Checks,
    clear_water_checks,
    likeliest_water,
    witness_checks,
)
from analytics.gauge.fault import Fault
from analytics.gauge.outages import find_dead, find_erratic, find_flat, find_repeats
from analytics.gauge.reading import Gauge, gauge_channel, read_gauge
from analytics.gauge.span import span_faults
from analytics.gauge.witness import Witness, consensus, hear_witnesses
from analytics.logs.facts import Facts
from analytics.logs.log import Log
from analytics.production.hindsight import reviewed_states
from analytics.production.signals import despiked, row_seconds
from analytics.production.states import State, clear_water, readings, swing_logged

__all__ = ["Fault", "GaugeCheck", "check_gauge", "find_faults", "without_biases"]


@dataclass(frozen=True)
class GaugeCheck:
    gauge: Gauge
    faults: list[Fault]
    clear_water: Checks
    witnesses: list[Witness]
    # In t/m³ for each row: what the other instruments see, and the reading less its known error
    # (NaN during an outage).
    witnessed: Floats
    corrected: Floats


def find_faults(log: Log, facts: Facts) -> list[Fault]:
    """In order of onset. A log without a gauge or without a clock has none."""
    if gauge_channel(log) is None or log.clock.kind == "rows":
        return []
    return check_gauge(log, facts).faults


def check_gauge(log: Log, facts: Facts) -> GaugeCheck:
    gauge, time = read_gauge(log, facts), log.time
    outages, density, witnesses = _outages(log, gauge)
    clear = clear_water_checks(log, density - gauge.water, gauge.grain)
    if "water_density" in gauge.facts.assumed:
        gauge, clear = _with_measured_water(gauge, clear)
    biases = clear_water_faults(time, clear, density - _seen(log, witnesses))
    if biases:
        witnesses = hear_witnesses(log, without_biases(log, density, biases))
        # A large error had misled the witnesses, which can now time it better.
        biases = clear_water_faults(time, clear, density - _seen(log, witnesses))
    if spans := _spans(log, gauge, without_biases(log, density, biases), witnesses):
        biases += spans
        witnesses = hear_witnesses(log, without_biases(log, density, biases))
    witnessed = _seen(log, witnesses)

    # Beside a known fault, disagreement is only the doubt about when it began or ended.
    rest = witness_checks(time, np.where(log.within(biases), np.nan, density), witnesses)
    biases += [
        fault
        for fault in witnessed_faults(time, rest, clear, density - witnessed)
        if not any(fault.start <= known.end and known.start <= fault.end for known in biases)
    ]
    faults = sorted(outages + biases, key=lambda fault: fault.start)
    return GaugeCheck(
        gauge, faults, clear, witnesses, witnessed, without_biases(log, density, biases)
    )


def without_presumptions(log: Log, check: GaugeCheck) -> GaugeCheck:
    """For billing: no reading is altered on a guess at which side of a change is right."""
    faults = [fault for fault in check.faults if not fault.presumed]
    if faults == check.faults:
        return check
    sound = np.where(np.isnan(check.corrected), np.nan, check.gauge.density)
    biases = [fault for fault in faults if not fault.is_outage]
    return replace(check, faults=faults, corrected=without_biases(log, sound, biases))


def _outages(log: Log, gauge: Gauge) -> tuple[list[Fault], Floats, list[Witness]]:
    """The outages, the readings that are left, and the witnesses as fitted to those."""
    excluded = log.within(log.excluded)
    states = reviewed_states(log, gauge.concentration(gauge.density))
    outages = _plain_outages(log, gauge, states, excluded)
    density = np.where(excluded | log.within(outages), np.nan, gauge.density)
    witnesses = hear_witnesses(log, density)

    water = float(np.median(gauge.water))
    # With no swing logged, a low and steady reading may be water seen by an offset gauge.
    dredging = (states == State.DREDGING) & (swing_logged(log) | (density > water + MOST_ERROR))
    while_dredging = np.where(dredging & ~clear_water(log), _seen(log, witnesses), np.nan)
    if flat := find_flat(log.time, density, while_dredging, log.step, water):
        density[log.within(flat)] = np.nan
        witnesses = hear_witnesses(log, density)
    return outages + flat, density, witnesses


def _plain_outages(log: Log, gauge: Gauge, states: Indices, excluded: Mask) -> list[Fault]:
    """Those that show without a witness."""
    seconds = np.where(excluded | (states == State.STOPPED), 0, row_seconds(log))
    erratic = log.within(find_erratic(log.time, gauge.logged))
    missing = (np.isnan(gauge.density) | erratic) & ~excluded
    dead = find_dead(log, missing, seconds)
    density = np.where(excluded | erratic, np.nan, gauge.density)
    # With no swing logged, it is only the gauge that says water is pumped: doubt grows slowly.
    dredging = seconds * np.where(states == State.DREDGING, 1, 0.1 * ~swing_logged(log))
    flow = despiked(readings(log, "flow_velocity" if log.with_role("flow_velocity") else "flow"))
    return dead + find_repeats(log.time, density, flow, dredging, float(np.median(gauge.water)))


def _spans(log: Log, gauge: Gauge, density: Floats, witnesses: list[Witness]) -> list[Fault]:
    """A concentration also steps, and rightly, when the crew sets another soil density."""
    if gauge.channel.role != "mixture_density" and "soil_density" in gauge.facts.assumed:
        return []
    return span_faults(log, density, gauge.water, witnesses)


def _with_measured_water(gauge: Gauge, clear: Checks) -> tuple[Gauge, Checks]:
    """Where nobody has said how dense the water is, fresh water must not pass for an offset."""
    assumed = gauge.facts.water_density
    water = likeliest_water(assumed + clear.error)
    if water is None or gauge.channel.role != "mixture_density":
        return gauge, clear
    sources = gauge.facts.sources | {"water_density": "as the gauge read clear water"}
    facts = replace(gauge.facts, water_density=water, sources=sources)
    return (
        replace(gauge, water=np.full(len(gauge.water), water), facts=facts),
        replace(clear, error=clear.error + assumed - water),
    )


def _seen(log: Log, witnesses: list[Witness]) -> Floats:
    if not witnesses:
        return np.full(len(log), np.nan)
    return consensus(witnesses, [witness.density for witness in witnesses])


def without_biases(log: Log, density: Floats, biases: list[Fault]) -> Floats:
    corrected = density.copy()
    # A span scales what is left once the zero is right.
    for fault in sorted(biases, key=lambda fault: fault.code == "span"):
        rows = log.within([fault])
        corrected[rows] -= fault.error_of(corrected[rows], log.time[rows])
    return corrected
