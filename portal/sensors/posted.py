"""Making times and numbers of the rows that a vessel posts."""

import math
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

import numpy as np

from analytics.arrays import Floats
from analytics.errors import InputError
from analytics.logs.clock import Clock
from analytics.logs.reading.report import shortened
from portal.datasets.moments import parse_moment

Rows = Sequence[Mapping[str, Any]]

# 1971 to 2199, which any chart can draw.
EARLIEST, LATEST = 3.2e7, 7.2e9


def clock_of(rows: Rows, own: Clock, project_zone: str) -> Clock:
    """Times without an offset are read as those of the sensor's own log were."""
    first = rows[0]["time"]
    try:
        float(first)
    except ValueError:
        parse_moment(Clock(kind="dates"), first)
        has_offset = datetime.fromisoformat(first.strip()).tzinfo is not None
        return Clock(kind="dates", zone=own.zone or (project_zone or "UTC" if has_offset else None))
    return Clock(kind="seconds")


def times_of(rows: Rows, clock: Clock, last: float | None) -> Floats:
    """`last` is the time last posted, which tells the second pass of a repeated hour."""
    times: list[float] = []
    for number, row in enumerate(rows, 1):
        text, before = str(row["time"]), times[-1] if times else last
        time = parse_moment(clock, text)
        if before is not None and time < before - 1800:
            time = parse_moment(clock, text, later=True)
        if clock.kind == "dates" and not EARLIEST < time < LATEST:
            raise InputError(f"Row {number} is not dated between 1971 and 2198.")
        if times and time <= times[-1]:
            raise InputError(f"Row {number} is no later than the one before. Send them in order.")
        times.append(time)
    return np.array(times)


def readings_of(rows: Rows, headers: Sequence[str]) -> Floats:
    """A column for each header, NaN where a row has no reading."""
    table = np.full((len(rows), len(headers)), np.nan)
    for column, header in enumerate(headers):
        for number, row in enumerate(rows):
            if (cell := row.get(header)) is not None and cell != "":
                table[number, column] = _number(cell, header, number + 1)
    return table


def _number(cell: Any, header: str, row: int) -> float:
    try:
        value = float(cell)
    except TypeError, ValueError, OverflowError:
        raise InputError(
            f'Row {row}: "{header}" is {shortened(repr(cell))}, which is not a number. '
            "Send null for a missing reading."
        ) from None
    return value if math.isfinite(value) else math.nan
