"""A part's times made fit to sort by: every row that is kept gets a time of its own."""

import numpy as np

from analytics.arrays import Floats, Indices
from analytics.logs.clock import DAY, HOUR, Clock
from analytics.logs.reading import zones
from analytics.logs.reading.part import Part
from analytics.series import usual_step

# From 1900 to 2200; dates beyond are damage, and libraries cannot show them.
EARLIEST, LATEST = -2.2e9, 7.3e9
LONGEST = 1e12
# A stamp so far from most others is a logger's default, such as 1970 before the first GPS fix.
STRAY_SECONDS = 10 * 365 * DAY
# With more of its rows repeating a stamp, a clock is coarser than the logging.
COARSE_SHARE = 0.05
# Rows that follow a restart are set so many steps on, which makes a gap.
RESTART_STEPS = 10


def straighten(part: Part, lines: Indices, zone: str | None) -> None:
    """`zone` is that of a wall clock. Changes the part's times in place."""
    _drop_strays(part, lines)
    if zone is None and np.all(part.time[1:] > part.time[:-1]):
        return  # the usual case, without copying the times of a long log
    rows = np.flatnonzero(~np.isnan(part.time))
    time = part.time[rows]
    if _is_newest_first(time, part.cycle):
        part.report.note("The rows are newest first, and were turned round.")
        rows, time = rows[::-1], time[::-1]
    if part.cycle:
        time = _unwrapped(time, part.cycle)
    if zone and part.clock == Clock(kind="dates"):
        time = zones.instants(time, zone, part.report.name)
        part.clock = Clock(kind="dates", zone=zone)
    if np.any(time[1:] <= time[:-1]):
        time = _past_clock_changes(part, time, rows, lines)
        time = _without_repeats(part, time, rows, lines)
    part.time[rows] = time


def _is_newest_first(time: Floats, cycle: float | None) -> bool:
    steps = np.diff(time)
    if cycle:
        steps = (steps + cycle / 2) % cycle - cycle / 2
    return bool(np.count_nonzero(steps < 0) > 2 * np.count_nonzero(steps > 0))


def _unwrapped(time: Floats, cycle: float) -> Floats:
    """A step well back is into the next day; only a leap of nearly a day is into the last."""
    steps = np.diff(time, prepend=time[:1]) / cycle
    days = np.cumsum((steps < -0.1).astype(int) - (steps > 0.98))
    return np.asarray(np.round(time + days * cycle, 6))


def _drop_strays(part: Part, lines: Indices) -> None:
    time = part.time
    stray = (time < -LONGEST) | (time > LONGEST)
    if part.clock.kind == "dates" and part.end >= part.start:
        stray = (time < EARLIEST) | (time > LATEST)
        if part.end - part.start > STRAY_SECONDS:
            far = np.abs(time - np.nanmedian(time)) > STRAY_SECONDS
            stray |= far & (np.count_nonzero(far) <= max(1, COARSE_SHARE * len(time)))
    part.report.problem("left out, with a time that is years from the rest", lines[stray])
    time[stray] = np.nan


def _past_clock_changes(part: Part, time: Floats, rows: Indices, lines: Indices) -> Floats:
    """Where the clock goes back and new readings follow, they go on from those before."""
    step, steps = usual_step(time), np.diff(time)
    backs = np.flatnonzero(steps < 0) + 1
    if part.clock.zone or len(backs) > max(1, len(time) / 20):
        return time
    shifts = np.zeros(len(time))
    lowest = np.minimum.accumulate(time)
    for begin, back, end in zip([0, *backs], backs, [*backs[1:], len(time)], strict=False):
        jump, before = time[back - 1] - time[back], slice(begin, back)
        overlaps = time[end - 1] >= time[begin]
        copied = part.marks[rows[back]] in part.marks[rows[before]][time[before] == time[back]]
        lasts = end - back == 1 or time[back + 1] <= time[back - 1]
        if copied or not lasts:
            continue
        place = f"The clock goes back at line {lines[rows[back]]}"
        if part.clock.kind == "dates":
            tolerance = max(step, 300)
            if HOUR - tolerance <= jump <= HOUR and overlaps:
                shifts[back] = HOUR
                part.clock_changes += (float(time[back - 1] + shifts[:back].sum()),)
                part.report.note(
                    f"{place} by an hour, as when summer time ends. Later rows are shown an hour "
                    "on, so that none is lost; give the time zone to have their true times."
                )
        elif abs(jump + step - DAY) <= RESTART_STEPS * step and time[back - 1] <= DAY:
            shifts[back] = DAY
        elif overlaps and time[back] <= lowest[back - 1] + RESTART_STEPS * step < time[back - 1]:
            shifts[back] = jump + RESTART_STEPS * step
            part.report.note(f"{place}, as at a restart. Later rows follow on after a gap.")
    return np.round(time + np.cumsum(shifts), 6) if shifts.any() else time


def _without_repeats(part: Part, time: Floats, rows: Indices, lines: Indices) -> Floats:
    """A copy of a row is left out. Other rows with one stamp share the time up to the next."""
    if np.any(time[1:] < time[:-1]):
        part.report.note("Some rows are out of order, and were sorted by time.")
    order = np.argsort(time, kind="stable")
    if not np.any(np.diff(time[order]) == 0):
        return time
    marks = part.marks[rows]
    order = np.lexsort((marks, time))
    copies = np.zeros(len(time), dtype=bool)
    copies[order[1:]] = (np.diff(time[order]) == 0) & (np.diff(marks[order]) == 0)
    repeats = np.diff(time, prepend=np.nan) == 0
    if np.count_nonzero(repeats & ~copies) > max(1, COARSE_SHARE * len(time)):
        # Under a coarse clock, a vessel at rest logs the same row several times over.
        runs = np.cumsum(~repeats) - 1
        copies = copies[~repeats][runs]
    part.report.problem("left out, a copy of an earlier row", lines[rows[copies]])
    order = np.flatnonzero(~copies)
    order = order[np.argsort(time[order], kind="stable")]
    spread = np.full(len(time), np.nan)
    spread[order] = _spread(time[order])
    if np.any(spread > time):
        part.report.note(
            "Rows that share a stamp but differ are all kept, spread evenly up to the next stamp."
        )
    return spread


def _spread(time: Floats) -> Floats:
    stamps, starts, counts = np.unique(time, return_index=True, return_counts=True)
    tick = usual_step(stamps)
    room = np.minimum(np.diff(stamps, append=np.inf), tick)
    place = np.arange(len(time)) - np.repeat(starts, counts)
    return np.where(place > 0, np.round(time + place * np.repeat(room / counts, counts), 6), time)
