"""A place on a log's time axis, as people and charts write it."""

import math
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from analytics.errors import InputError
from analytics.logs.clock import Clock
from analytics.results.charts import times

FURTHEST = 1e15


def moment_text(clock: Clock, time: float) -> str:
    (position,) = times(clock, [time])
    return position.replace("T", " ") if clock.kind == "dates" else f"{position:.15g}"


def parse_moment(clock: Clock, text: str, *, later: bool = False) -> float:
    """An hour that a clock change repeats is taken the first time round, unless `later`."""
    try:
        if clock.kind == "dates":
            stamp = datetime.fromisoformat(text.strip())
            zone = stamp.tzinfo or ZoneInfo(clock.zone or "UTC")
            instants = [stamp.replace(tzinfo=zone, fold=fold).astimezone(UTC) for fold in (0, 1)]
            time = (max if later else min)(instants).timestamp()
        else:
            time = float(text)
    except ValueError, OverflowError:
        time = math.nan
    if not abs(time) < FURTHEST:
        example = "a time such as 2026-03-04 14:30" if clock.kind == "dates" else "a number"
        raise InputError(f'"{text[:40]}" is not {example}.')
    return time
