"""NMEA 0183 from a motion sensor: a row for each attitude sentence, timed by ZDA."""

import re
from array import array
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import reduce
from operator import xor

import numpy as np
import pyarrow as pa

from analytics.arrays import Floats
from analytics.logs.reading import text
from analytics.logs.reading.dates import iso_instant
from analytics.logs.reading.report import FileReading, NotALogError
from analytics.logs.reading.sources import Source
from analytics.logs.reading.table import Batch, Table, peek
from analytics.series import run_starts

_SENTENCE = re.compile(r"\$([A-Z]{4,6},[^*$]*)(?:\*([0-9A-Fa-f]{2}))?\s*$")
MOTION = {"roll": "deg", "pitch": "deg", "heading": "deg", "heave": "m"}
NAVIGATION = {"latitude": "deg", "longitude": "deg", "course": "deg", "speed": "kn"}


def recognises(source: Source) -> bool:
    lines = [line for line in text.head_text(source).splitlines()[:100] if line.strip()]
    return 2 * sum(bool(_SENTENCE.search(line[:300])) for line in lines) > len(lines)


def read(source: Source) -> Iterator[Table]:
    report = FileReading(name=source.name, format="NMEA", decimal="point")
    track = _Track()
    with text.open_text(source) as stream:
        lines = iter(lambda: text.read_line(stream, source.name), "")
        for number, line in enumerate(lines, start=1):
            if cause := line.strip() and track.take(line[-300:].rstrip(), number):
                report.problem(f"left out, {cause}", [number], example=line)
    if not track.lines:
        raise NotALogError(f"{source.name} is NMEA, but has no motion ($PSXN,23 or $PASHR).")
    rows = np.array(track.rows).reshape(len(track.lines), -1)
    units = MOTION | NAVIGATION
    columns = {name: v for name, v in zip(units, rows.T[2:], strict=True) if not np.isnan(v).all()}
    cells = [pa.array(values) for values in columns.values()]
    names = list(columns)
    if (time := _times(rows[:, 0], rows[:, 1], report)) is not None:
        ticks = pa.array(np.rint(time * 1e3), from_pandas=True).cast(pa.int64())
        cells, names = [ticks.cast(pa.timestamp("ms", "UTC")), *cells], ["time", *names]
    batches = iter([Batch(cells, np.array(track.lines))])
    yield Table(report, *peek(report, names, [units.get(n, "") for n in names], batches), "UTC")


@dataclass
class _Track:
    """Each row is the ZDA time, the logger's stamp, the motion and the latest navigation."""

    rows: array[float] = field(default_factory=lambda: array("d"))
    lines: array[int] = field(default_factory=lambda: array("q"))
    time: float = np.nan
    position: tuple[float, ...] = (np.nan, np.nan)
    way: tuple[float, ...] = (np.nan, np.nan)

    def take(self, line: str, number: int) -> str | None:
        """Returns why the line cannot be used, if it cannot."""
        found = _SENTENCE.search(line)
        if not found:
            return "not a whole NMEA sentence"
        if found[2] and reduce(xor, found[1].encode()) != int(found[2], 16):
            return "with a wrong checksum"
        try:
            motion = self._interpret(found[1].split(","))
        except ValueError, IndexError, OverflowError:
            return "a sentence that is cut short or unreadable"
        if motion:
            prefix = line[: found.start()].strip(" \t,;[]")
            stamp = iso_instant(prefix) if np.isnan(self.time) else np.nan
            self.rows.extend((self.time, stamp, *motion, *self.position, *self.way))
            self.lines.append(number)
        return None

    def _interpret(self, fields: list[str]) -> list[float] | None:
        def number(at: int) -> float:
            return float(fields[at] or "nan")

        kind = fields[0]
        if fields[:2] == ["PSXN", "23"]:
            return [number(at) for at in (2, 3, 4, 5)]
        if kind == "PASHR":
            return [number(at) for at in (4, 5, 2, 6)]
        if kind.endswith("ZDA"):
            self.time = _instant(int(fields[4]), int(fields[3]), int(fields[2]), fields[1])
        elif kind.endswith("GGA"):
            self.position = (_degrees(number(2), fields[3]), _degrees(number(4), fields[5]))
        elif kind.endswith("VTG"):
            self.way = (number(1), number(5))
        return None


def _times(zda: Floats, stamps: Floats, report: FileReading) -> Floats | None:
    """Rows between two ZDA sentences share the time between them evenly."""
    if np.isnan(zda).all():
        report.note("It has no ZDA sentence to give the true time.")
        return None if np.isnan(stamps).all() else stamps
    report.note("The time is that of the ZDA sentences, not of any stamp before a sentence.")
    timed = np.flatnonzero(~np.isnan(zda))
    starts = timed[run_starts(zda[timed])]
    counts = np.diff(starts, append=len(zda))
    steps = np.diff(zda[starts]) / counts[:-1]
    if not len(steps):
        return zda
    usual = np.median(steps)
    # Across a gap in the log, and at its end, rows keep their usual pace.
    steps = np.append(np.where((steps > 0) & (steps < 1.5 * usual), steps, usual), usual)
    tick = np.maximum(np.searchsorted(starts, np.arange(len(zda)), side="right") - 1, 0)
    return np.asarray(zda[starts][tick] + (np.arange(len(zda)) - starts[tick]) * steps[tick])


def _instant(year: int, month: int, day: int, clock: str) -> float:
    seconds = float(clock[4:])
    if not (0 <= seconds < 61 and 1980 <= year < 2200):
        raise ValueError(clock)
    start = datetime(year, month, day, int(clock[:2]), int(clock[2:4]), tzinfo=UTC)
    return start.timestamp() + seconds


def _degrees(degrees_and_minutes: float, side: str) -> float:
    degrees, minutes = divmod(degrees_and_minutes, 100)
    return round(degrees + minutes / 60, 9) * (-1 if side in ("S", "W") else 1)
