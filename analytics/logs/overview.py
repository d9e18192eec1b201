"""A log laid out for looking at: any window of any channel costs about the same to draw.

Above its rows, each channel has ever coarser levels. A level cuts time into buckets and keeps the
first, lowest, highest and last reading of each (M4: Jugel et al., VLDB 2014), so every peak, and
both edges of every gap wider than a bucket, are real readings at their real times. Widths are
powers of two, so buckets nest and a coarse level can be made from a finer one without loss.

The file is a run of arrays, mapped into memory when read, then a JSON index and its length.
"""

import json
import math
from collections.abc import Iterable
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np

from analytics.arrays import Array, Floats, Indices, Mask
from analytics.errors import refuse_newer
from analytics.logs.log import GAP_STEPS
from analytics.series import run_starts, usual_step

OVERVIEW_FORMAT = 1
# A window is drawn with between this many buckets and twice as many.
BUCKETS = 500
FINEST_BUCKET_STEPS = 64
LEVEL_RATIO = 4
WORD = 8

Place = tuple[int, int, str]  # of an array in the file: offset, length, dtype
Level = tuple[float, Place, Place]  # bucket width (0 for every row), times, values


class Points(NamedTuple):
    time: Floats
    values: Floats


class Series(NamedTuple):
    """A channel as logged, and which of its readings are impossible, such as -9999."""

    name: str
    values: Floats
    impossible: Mask


def write_overview(time: Floats, channels: Iterable[Series], path: Path) -> None:
    """Holds one channel in memory at a time."""
    with path.open("wb") as file:
        rows = _put(file, time)
        entries = {}
        for name, values, impossible in channels:
            possible = _compact(np.where(impossible | np.isinf(values), np.nan, values))
            readings = _present(Points(time, possible))
            rejected = Points(time[impossible], values[impossible])
            step = usual_step(readings.time if len(readings.time) > 1 else time)
            entries[name] = {
                "step": step,
                "readings": [(0, rows, _put(file, possible)), *_levels(file, readings, step)],
                "impossible": [_level(file, 0, rejected), *_levels(file, rejected, step)],
            }
        index = json.dumps({"format": OVERVIEW_FORMAT, "time": rows, "channels": entries}).encode()
        file.write(index + len(index).to_bytes(WORD, "little"))


class Overview:
    def __init__(self, path: Path) -> None:
        self._bytes = np.asarray(np.memmap(path, mode="r"))
        length = int.from_bytes(self._bytes[-WORD:].tobytes(), "little")
        index = json.loads(self._bytes[-WORD - length : -WORD].tobytes())
        refuse_newer("This log", index["format"], OVERVIEW_FORMAT)
        self._channels = index["channels"]
        self.time: Floats = self._array(index["time"])

    def line(self, name: str, start: float, end: float) -> Points:
        """The possible readings of a window, thinned, with a NaN wherever the line must break."""
        width = _bucket_width(start, end)
        time, values = self._window(self._channels[name]["readings"], start, end)
        # Points of one bucket are closer than its width; those of two were neighbours in the log.
        longest_pause = max(width, GAP_STEPS * self._channels[name]["step"])
        breaks = np.flatnonzero(np.diff(time) > longest_pause) + 1
        return Points(np.insert(time, breaks, time[breaks]), np.insert(values, breaks, np.nan))

    def impossible(self, name: str, start: float, end: float) -> Points:
        """The impossible readings of a window, thinned."""
        return self._window(self._channels[name]["impossible"], start, end)

    def sample(self, start: float, end: float, limit: int) -> tuple[Indices, int]:
        """At most `limit` rows spread over a window, and how many rows the window has."""
        first, stop = np.searchsorted(self.time, start), np.searchsorted(self.time, end, "right")
        count = max(0, int(stop - first))
        if count <= limit:
            return np.arange(first, first + count), count
        # One at random from each equal share: a fixed stride would beat against the swing.
        edges = np.linspace(first, stop, limit + 1).astype(np.int64)
        return np.random.default_rng(0).integers(edges[:-1], edges[1:]), count

    def values(self, name: str, rows: Indices | slice) -> Floats:
        """The possible readings of these rows, NaN for the rest."""
        return self._array(self._channels[name]["readings"][0][2])[rows]

    def logged(self, name: str, rows: slice) -> Floats:
        """A run of rows as logged, impossible readings included."""
        time, values = self.time[rows], self.values(name, rows).astype(float)
        _, times, numbers = self._channels[name]["impossible"][0]
        when = self._array(times)
        inside = slice(np.searchsorted(when, time[0]), np.searchsorted(when, time[-1], "right"))
        values[np.searchsorted(time, when[inside])] = self._array(numbers)[inside]
        return values

    def _window(self, levels: list[Level], start: float, end: float) -> Points:
        width = _bucket_width(start, end)
        _, times, numbers = [level for level in levels if level[0] <= width][-1]
        time = self._array(times)
        # Whole buckets, and one point beyond each end so that the line reaches the frame.
        bounds = [math.floor(start / width) * width, (math.floor(end / width) + 1) * width]
        first, stop = np.searchsorted(time, bounds)
        rows = slice(max(0, first - 1), stop + 1)
        return _thin(_present(Points(time[rows], self._array(numbers)[rows])), width)

    def _array(self, place: Place) -> Array:
        offset, length, dtype = place
        return np.frombuffer(self._bytes, dtype, length, offset)


def _bucket_width(start: float, end: float) -> float:
    return 2.0 ** math.floor(math.log2(max(end - start, 1e-3) / BUCKETS))


def _present(points: Points) -> Points:
    present = ~np.isnan(points.values)
    return points if present.all() else Points(points.time[present], points.values[present])


def _thin(points: Points, width: float) -> Points:
    time, values = points
    if not len(time):
        return points
    starts = run_starts(np.floor(time / width))
    counts = np.diff(starts, append=len(time))
    keep = np.zeros(len(time), dtype=bool)
    keep[starts] = keep[starts + counts - 1] = True
    for extreme in (np.minimum, np.maximum):
        hits = np.flatnonzero(values == np.repeat(extreme.reduceat(values, starts), counts))
        keep[hits[np.searchsorted(hits, starts)]] = True
    rows = np.flatnonzero(keep)
    return Points(time[rows], values[rows])


def _levels(file: BinaryIO, points: Points, step: float) -> list[Level]:
    levels = []
    width = 2.0 ** math.ceil(math.log2(FINEST_BUCKET_STEPS * step))
    while len(points.time) > 4 * BUCKETS * LEVEL_RATIO:
        points = _thin(points, width)
        levels.append(_level(file, width, points))
        width *= LEVEL_RATIO
    return levels


def _level(file: BinaryIO, width: float, points: Points) -> Level:
    return width, _put(file, points.time), _put(file, points.values)


def _compact(values: Floats) -> Floats:
    """Single precision, unless it would show: a northing moves by metres at millions."""
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    size = max(abs(low), abs(high))
    blurred = size > 1e5 or 0 < high - low < size / 100 or 0 < size < 1e-30
    return values if blurred else values.astype("<f4")


def _put(file: BinaryIO, array: Array) -> Place:
    file.write(bytes(-file.tell() % WORD))
    offset = file.tell()
    file.write(np.ascontiguousarray(array).data)
    return offset, len(array), array.dtype.str
