"""Wall-clock times as true instants, through the changes of summer time."""

import numpy as np
import pandas as pd

from analytics.arrays import Floats
from analytics.errors import InputError
from analytics.logs.clock import HOUR, Clock

_HALF_HOURS = {5.5: "Asia/Kolkata", 6.5: "Asia/Yangon", 9.5: "Australia/Darwin"}


def instants(wall: Floats, zone: str, name: str) -> Floats:
    """`wall` is in the order of logging, which tells apart the passes of an autumn hour."""
    stamps = Clock(kind="dates").stamps(wall)
    early, late = (_localised(stamps, zone, summer) for summer in (True, False))
    if np.isnan(early).any():
        skipped = stamps[int(np.argmax(np.isnan(early)))]
        raise InputError(
            f"{name} has the time {skipped}, which summer time skips in {zone}. If its clock is "
            "never changed, give a time zone without summer time, such as UTC or Etc/GMT-1."
        )
    # Ireland's winter time is the one that counts as the exception.
    early, late = np.minimum(early, late), np.maximum(early, late)
    twice = np.flatnonzero(early != late)
    for rows in np.split(twice, np.flatnonzero(np.abs(np.diff(wall[twice])) > 2 * HOUR) + 1):
        if len(rows):
            second_pass = rows[_first_of_second_pass(wall, int(rows[0]), wall[rows]) :]
            early[second_pass] = late[second_pass]
    return early


def zone_of_offsets(offsets: Floats) -> str:
    """Stamps that all have one offset stay on it, which keeps the shifts at their hours."""
    lowest, highest = np.nanmin(offsets), np.nanmax(offsets)
    hours = float(lowest) / HOUR
    if lowest != highest or not hours or hours < -12:
        return "UTC"
    # The zone database writes these signs the other way round.
    return _HALF_HOURS.get(hours, "UTC") if hours % 1 else f"Etc/GMT{-hours:+.0f}"


def _localised(stamps: pd.DatetimeIndex, zone: str, summer: bool) -> Floats:
    placed = stamps.tz_localize(zone, ambiguous=np.full(len(stamps), summer), nonexistent="NaT")
    ticks = placed.tz_convert(None).to_numpy("datetime64[us]").astype("int64")
    return np.where(placed.isna(), np.nan, ticks / 1e6)


def _first_of_second_pass(wall: Floats, first_row: int, times: Floats) -> int:
    steps = np.diff(times)
    if len(steps) and (steps.min() < -60 or (len(steps) == 1 and not steps[0])):
        return int(np.argmin(steps)) + 1
    # One pass only. If the log starts in it and runs on beyond it, it is the second.
    return 0 if first_row == 0 and len(times) < len(wall) else len(times)
