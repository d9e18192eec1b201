"""Working states as they look afterwards, when each pause can be seen whole."""

import numpy as np

from analytics.arrays import Floats, Indices, Mask
from analytics.logs.log import Log
from analytics.production import states
from analytics.production.signals import despiked
from analytics.production.states import LONGEST_SPUD_CHANGE, PAUSE, State, readings
from analytics.series import runs

# In a spud change the carriage comes back by more than this share of its stroke, and a metre.
LEAST_RETURN = 0.55
# Concentrations below the first are water; above the second, soil beyond doubt.
TRACE, PLAINLY_SOIL = 0.02, 0.08


def reviewed_states(log: Log, concentration: Floats | None = None) -> Indices:
    """A State for each row.

    The `concentration`, a fraction, stands in where the swing is not logged, and overrules
    a swing or cutter instrument that reads nothing while soil keeps coming.
    """
    pumping, cutter_off = states.pumping(log), states.cutter_off(log)
    idle = _with_lead(log, states.standing_still(log), max(PAUSE, 3 * log.step)) | cutter_off
    if concentration is not None:
        unseen = ~states.swing_logged(log)
        idle |= unseen & _lasting(log, concentration < TRACE, PAUSE)
        idle &= ~_lasting(log, idle & (concentration > PLAINLY_SOIL), 2 * PAUSE)
    codes = np.where(idle, State.PUMPING_WATER, State.DREDGING)
    carriage = despiked(readings(log, "carriage_travel"))
    known = carriage[np.isfinite(carriage)]
    stroke = np.ptp(np.quantile(known, [0.02, 0.98])) if len(known) else np.nan
    returns = carriage / max(LEAST_RETURN * stroke, 1)
    for pause in runs(idle):
        codes[pause][_spud_change(log.time, returns, cutter_off, pause)] = State.SPUD_CHANGE
    return np.where(pumping, codes, State.STOPPED)


def _spud_change(time: Floats, returns: Floats, cutter_off: Mask, pause: slice) -> Mask:
    """Which rows of a pause are a spud change. `returns` is the travel, in least returns."""
    early = time[pause] - time[pause.start] <= LONGEST_SPUD_CHANGE
    travel = returns[max(0, np.searchsorted(time, time[pause.start] - PAUSE) - 1) : pause.stop + 1]
    if np.isnan(travel).all():
        return np.asarray(early.all() & ~cutter_off[pause])
    returned = np.nanmax(travel) - np.nanmin(travel) > 1
    # A long pause may begin with a spud change, which has ended once the cutter is stopped.
    return np.asarray(returned & (early.all() | early & ~cutter_off[pause]))


def _lasting(log: Log, rows: Mask, seconds: float) -> Mask:
    """Those of `rows` that belong to a run at least this long."""
    return rows & _with_lead(log, log.time - states.last_time(log, ~rows) >= seconds, seconds)


def _with_lead(log: Log, rows: Mask, seconds: float) -> Mask:
    """`rows`, and the rows less than this many seconds before any of them."""
    following = np.minimum.accumulate(np.where(rows, log.time, np.inf)[::-1])[::-1]
    return np.asarray(following - log.time < seconds - log.step / 2 + 1e-6) | rows
