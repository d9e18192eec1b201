"""Time as a plain number: seconds, unless it is clearly an epoch or a spreadsheet date."""

import numpy as np

from analytics.arrays import Floats
from analytics.logs.clock import DAY, HOUR
from analytics.logs.reading import headings
from analytics.logs.reading.dates import SPREADSHEET_DAYS_TO_1970
from analytics.logs.reading.options import TimeUnit

# 1995 to 2065.
_EPOCH = (0.8e9, 3e9)
_SECONDS = {"seconds": 1, "milliseconds": 1e-3, "minutes": 60, "hours": HOUR, "days": DAY}


def unit_of(values: Floats, heading: str) -> TimeUnit:
    values = values[np.isfinite(values)]
    if not len(values):
        return "seconds"
    stated = headings.time_heading(heading)[1]
    middle = float(np.median(values))
    ticks = _epoch_ticks(middle)
    # A counter of milliseconds is as large as an epoch in seconds after nine days.
    if ticks and not (ticks == 1 and stated == "milliseconds"):
        return "epoch"
    if stated in (None, "days") and _EPOCH[0] < _from_serial(middle) < _EPOCH[1]:
        # Seconds are logged to a few decimals; the fractions of a day need many.
        fine = np.abs(values * 1e3 - np.rint(values * 1e3)).max() > 1e-4
        slow = len(values) < 2 or np.median(np.abs(np.diff(values))) < 0.05
        if (fine and slow) or headings.MENTIONS_DATE.search(headings.plain(heading)):
            return "spreadsheet-date"
    return stated or "seconds"


def in_seconds(values: Floats, unit: TimeUnit) -> Floats:
    if unit == "epoch":
        return values / (_epoch_ticks(float(np.nanmedian(values))) or 1)
    if unit != "spreadsheet-date":
        return values if unit == "seconds" else np.round(values * _SECONDS[unit], 6)
    seconds = (values - SPREADSHEET_DAYS_TO_1970) * DAY
    # A date saved with few decimals misses the second by up to half of its last one.
    decimals = next((n for n in range(5, 10) if _all_near(values, np.round(values, n), 1e-11)), 10)
    whole = _all_near(seconds, np.rint(seconds), 0.51 * DAY / 10**decimals)
    return np.round(seconds, 0 if whole else 3)


def instants_shown(value: float) -> list[float]:
    """The times that a second clock's number could stand for, scaled as some loggers scale it."""
    times = [time for n in range(10) for time in (value / 10**n, _from_serial(value / 10**n))]
    return [time for time in times if _EPOCH[0] < time < _EPOCH[1]]


def _epoch_ticks(value: float) -> float | None:
    return next((t for t in (1, 1e3, 1e6, 1e9) if _EPOCH[0] < value / t < _EPOCH[1]), None)


def _from_serial(days: float) -> float:
    return (days - SPREADSHEET_DAYS_TO_1970) * DAY


def _all_near(values: Floats, others: Floats, tolerance: float) -> bool:
    return not np.any(np.abs(values - others) > tolerance)
