"""From a checked gauge to a ledger: each row's production, and where it comes from."""

import numpy as np

from analytics.arrays import Floats, Indices
from analytics.gauge.faults import GaugeCheck
from analytics.logs.log import Log
from analytics.production.hindsight import reviewed_states
from analytics.production.ledger import Ledger, Source
from analytics.production.signals import bridged, despiked, row_seconds
from analytics.production.states import State, anything_logged, clear_water, readings
from analytics.production.swings import swing_ends


def meter(log: Log, check: GaugeCheck, filled: Floats | None = None) -> Ledger:
    """`filled` is a sensor's density for the gauge's outages.

    Readings a little below water's are kept: cutting them off would turn noise into soil.
    """
    gauge = check.gauge
    outage = log.within(fault for fault in check.faults if fault.is_outage)
    density = np.where(outage, np.nan, _unbroken(log, check))
    density = np.where(log.within(log.excluded), bridged(log, gauge.density), density)
    unread = np.isnan(density)
    if filled is not None:
        density[unread] = bridged(log, filled)[unread]
    concentration = gauge.concentration(density)
    state = reviewed_states(log, concentration)
    # Soil cannot be cut and pumped with no flow: the flow meter has failed.
    flow = np.where((state == State.DREDGING) & (gauge.flow == 0), np.nan, gauge.flow)
    for rows in (log.within([fault]) for fault in check.faults if fault.code == "frozen"):
        # With the flow frozen as well, the logger was only repeating its last row.
        if np.ptp(flow[rows]) == 0:
            flow[rows] = np.nan
    production = flow * concentration
    if np.isfinite(production).any():
        production[np.isnan(production) & ((state == State.STOPPED) | clear_water(log))] = 0
    changed = (density != gauge.logged) & (production != 0)
    source = np.select([unread & changed, changed], [Source.FILLED, Source.CORRECTED])
    return _ledger(log, state, source, flow, production)


def meter_without_gauge(log: Log) -> Ledger:
    """Hours and swings, with the vessel's own production figure if it logs one."""
    logged = readings(log, "production")
    production = bridged(log, despiked(logged))
    # Against a brisk rate, production tells soil from water as a concentration would.
    brisk = np.nanquantile(production, 0.95) if (production > 0).any() else np.nan
    state = reviewed_states(log, 0.3 * production / max(brisk, 1))
    source = np.where(production == logged, Source.MEASURED, Source.CORRECTED)
    return _ledger(log, state, source, readings(log, "flow"), production)


def _unbroken(log: Log, check: GaugeCheck) -> Floats:
    """Between two readings the density moves as the other instruments saw it, or else evenly."""
    followed = check.witnessed + bridged(log, check.corrected - check.witnessed)
    between = np.isnan(check.corrected) & np.isfinite(followed)
    return np.where(between, followed, bridged(log, check.corrected))


def _ledger(log: Log, state: Indices, source: Indices, flow: Floats, production: Floats) -> Ledger:
    source = np.where(np.isnan(production), Source.UNMETERED, source)
    source[log.within(log.excluded)] = Source.EXCLUDED
    ends = swing_ends(log)
    swings = np.full(len(log), np.nan) if ends is None else np.bincount(ends, minlength=len(log))
    swings = swings * (source != Source.EXCLUDED)
    codes = state.astype(np.int8), source.astype(np.int8)
    seconds = row_seconds(log) * anything_logged(log)
    return Ledger(log.time, seconds, *codes, flow, production, swings.astype(float))
