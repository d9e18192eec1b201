"""What the newest rows say of the gauge and the flow. No single row raises an alarm."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from analytics.arrays import Floats, Mask
from analytics.production.limits import DEPOSIT_MARGIN
from analytics.production.states import LEAST_VELOCITY
from analytics.results.words import duration, error_quantity, quantity
from analytics.sensor.blend import Estimates
from analytics.series import usual_step

GAUGE_SECONDS, FLOW_SECONDS = 900.0, 120.0
FEWEST_ROWS = 5
# Parted: on this share of the rows the gauge is further off than so many half-intervals.
PARTED_SHARE, PARTED_WIDTHS = 0.7, 1.5


@dataclass(frozen=True)
class Check:
    state: Literal["alarm", "warning", "ok", "unknown"]
    title: str
    text: str


def gauge_agreement(time: Floats, gauge: Floats, estimates: Estimates, unit: str) -> Check:
    recent, window = _last(time, GAUGE_SECONDS), duration(GAUGE_SECONDS)
    if not _spans(time, recent, GAUGE_SECONDS):
        return Check("unknown", "Too early to compare", f"It takes {window} of rows.")
    read = recent & np.isfinite(gauge)
    if read.sum() < max(FEWEST_ROWS, recent.sum() / 10):
        text = f"It gave almost no usable reading in the last {window}. Go by the sensor."
        return Check("alarm", "The gauge is silent", text)
    difference = (gauge - estimates.estimate)[read]
    half_width = (estimates.upper - estimates.estimate)[read]
    apart = error_quantity(float(np.median(np.abs(difference))), unit)
    if np.mean(np.abs(difference) > PARTED_WIDTHS * half_width) < PARTED_SHARE:
        text = f"In the last {window} they were typically {apart} apart."
        return Check("ok", "Gauge and sensor agree", text)
    side = "above" if np.median(difference) > 0 else "below"
    text = (
        f"In the last {window} the gauge was typically {apart} from the sensor, mostly {side} it, "
        "and well outside its interval. Check the gauge on clear water."
    )
    return Check("alarm", "Gauge and sensor have parted", text)


def flow_margin(time: Floats, velocity: Floats, deposit: float) -> Check:
    """`velocity` and `deposit` are in m/s."""
    read, window = _last(time, FLOW_SECONDS) & np.isfinite(velocity), duration(FLOW_SECONDS)
    if not _spans(time, read, FLOW_SECONDS):
        return Check("unknown", "Flow not known", f"It takes {window} of flow readings.")
    typical = float(np.median(velocity[read]))
    text = (
        f"In the last {window} it was {quantity(typical, 'm/s')}. "
        f"Sand settles below {quantity(deposit, 'm/s')}."
    )
    if typical < LEAST_VELOCITY:
        return Check("unknown", "The flow has stopped", text)
    if typical >= DEPOSIT_MARGIN * deposit:
        return Check("ok", "Flow is clear of the deposit velocity", text)
    title = f"Flow is {'below' if typical < deposit else 'near'} the deposit velocity"
    return Check("alarm", title, f"{text} Speed up the pumps or swing more slowly.")


def input_health(time: Floats, estimates: Estimates) -> Check:
    flags = estimates.flags[_last(time, FLOW_SECONDS)]
    words, counts = np.unique(flags[flags != ""], return_counts=True)
    if counts.sum() <= len(flags) / 2:
        return Check("ok", "The sensor's inputs are sound", "It works in conditions that it knows.")
    text = f'The newest rows are flagged "{words[counts.argmax()]}", so its interval is wider.'
    return Check("warning", "The sensor is less sure than usual", text)


def _last(time: Floats, seconds: float) -> Mask:
    """A slow logger's window is stretched, so as to hold enough rows."""
    step = usual_step(time)
    recent: Mask = time >= time[-1] - max(seconds, FEWEST_ROWS * step)
    return recent


def _spans(time: Floats, rows: Mask, seconds: float) -> bool:
    return bool(rows.sum() >= FEWEST_ROWS and np.ptp(time[rows]) >= 0.75 * seconds)
