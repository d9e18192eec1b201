"""Puts the parts of a log on one clock, each where it belongs among the others."""

import hashlib
import math
from collections.abc import Sequence

import numpy as np

from analytics.errors import InputError
from analytics.logs.clock import HOUR, Clock
from analytics.logs.reading import zones
from analytics.logs.reading.part import Part
from analytics.logs.reading.timeline import RESTART_STEPS
from analytics.series import usual_step

_CLOCKS = {"dates": "dates", "seconds": "seconds but no dates", "rows": "no clock"}


def arrange(parts: Sequence[Part], zone: str | None) -> tuple[list[Part], Clock]:
    """The parts that add something, in the order in which they have the say where they overlap."""
    first = parts[0]
    if other := next((part for part in parts if part.clock.kind != first.clock.kind), None):
        raise InputError(
            f"{first.report.name} has {_CLOCKS[first.clock.kind]} and {other.report.name} has "
            f"{_CLOCKS[other.clock.kind]}, so they cannot form one log. Read them separately."
        )
    if first.clock.kind != "dates":
        return _one_after_another(parts), first.clock
    clock = _common_clock(parts, zone)
    parts = sorted(parts, key=lambda part: part.start)
    _carry_clock_changes(parts)
    return parts, clock


def _common_clock(parts: Sequence[Part], zone: str | None) -> Clock:
    zoned = [part for part in parts if part.clock.zone]
    found = {part.clock.zone for part in zoned}
    for part in parts:
        if part.clock.zone is None and zone and not part.clock_changes:
            part.time = zones.instants(part.time, zone, part.report.name)
        elif part.clock.zone is None and (zone or zoned):
            raise InputError(
                f"{part.report.name} has times without a zone, which cannot be set beside true "
                "instants. Give the time zone of its clock, with the original files."
            )
    return Clock(kind="dates", zone=zone or ("UTC" if len(found) > 1 else next(iter(found), None)))


def _carry_clock_changes(parts: Sequence[Part]) -> None:
    """After rows that were moved an hour on, a later file is moved too, lest they collide."""
    changes: list[float] = []
    for part in parts:
        # A file with a change of its own at the same moment is another copy of that stretch.
        earlier = [c for c in changes if part.start > c and c not in part.clock_changes]
        if earlier:
            part.time = part.time + HOUR * len(earlier)
            part.report.note("It is shown an hour on, as the clock went back in an earlier file.")
        changes += [change for change in part.clock_changes if change not in changes]


def _one_after_another(parts: Sequence[Part]) -> list[Part]:
    """Without dates, only the order in which the files were given can place them."""
    placed: list[tuple[Part, float, float]] = []
    digests: set[str] = set()
    end = -math.inf
    for part in parts:
        part.undated_files = part.undated_files or (_digest(part),)
        if digests.issuperset(part.undated_files):
            part.report.note("Its rows are in the log already, so it adds nothing.")
            continue
        if placed and (part.clock.kind == "rows" or _starts_anew(part, placed)):
            pause = 1 if part.clock.kind == "rows" else RESTART_STEPS * usual_step(part.time)
            shift = end + pause - part.start
            if part.cycle:
                shift = part.cycle * math.floor((end - part.start) / part.cycle + 1)
            part.time = np.round(part.time + shift, 6)
            part.report.note(f"It has no dates, and is put after {placed[-1][0].report.name}.")
        digests.update(part.undated_files)
        end = max(end, part.end)
        placed.append((part, part.start, part.end))
    return [part for part, _, _ in placed]


def _starts_anew(part: Part, placed: Sequence[tuple[Part, float, float]]) -> bool:
    """Elapsed times are kept where they go on, repeat known rows, or belong to other channels."""
    start, end = part.start, part.end
    rivals = [rival for rival in placed if not part.names.isdisjoint(rival[0].names)]
    if part.cycle and any(end < first for _, first, _ in rivals):
        return True
    overlapped = [other for other, first, last in rivals if first <= end and start <= last]
    return bool(overlapped) and not any(_agree(part, other) for other in overlapped)


def _agree(one: Part, other: Part) -> bool:
    _, ours, theirs = np.intersect1d(one.time, other.time, return_indices=True)
    return bool(len(ours)) and bool(np.mean(one.marks[ours] == other.marks[theirs]) > 0.9)


def _digest(part: Part) -> str:
    kept = ~np.isnan(part.time)
    digest = hashlib.sha256(repr(sorted(part.names)).encode())
    digest.update(part.time[kept].data)
    digest.update(part.marks[kept].data)
    return digest.hexdigest()
