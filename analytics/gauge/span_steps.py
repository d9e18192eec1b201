"""Sudden changes in how much of the soil the gauge reads, as the other instruments see them.

A gauge's span scales its reading against all of them alike. A change of soil does not: it raises
a pump's power and lowers its head. Sizes here are logarithms of a ratio, so that they add up.
"""

from dataclasses import dataclass

import numpy as np

from analytics.arrays import Floats, Indices
from analytics.gauge.bias import step_time
from analytics.gauge.witness import Witness
from analytics.production.signals import spread
from analytics.series import usual_step

# Means over so many seconds, and readings, are free of the transport delay's errors.
BLOCK_SECONDS, FEWEST_READINGS = 120, 3
# The blocks compared on either side of a step, and the pieces in which they must hold steady.
WINDOW, PIECE = 30, 6
# Soil alone moves the pumps' power by nearly the first. Beyond the second a gauge is broken.
LEAST_STEP, MOST_STEP = 0.1, 0.9
# A witness is sure of a step this many times its own unsteadiness.
SURE = 4
# None is taken to be steadier than the first. One beyond the second also leaps, far more.
LEAST_DOUBT, MOST_DOUBT = 0.01, 0.05
# Two sizes are alike if they differ by less than this share.
ALIKE = 0.4
# A mean reading, in t/m³ above water's, that is too thin to show a span.
THIN = 0.04


@dataclass(frozen=True)
class Step:
    time: float
    size: float
    # One that is not certain is believed only where it undoes one that is.
    certain: bool


def span_steps(time: Floats, excess: Floats, water: Floats, witnesses: list[Witness]) -> list[Step]:
    """In order of time. `excess` is the gauge's reading above the `water`'s density."""
    if len(witnesses) < 2:
        return []
    seen = np.transpose([witness.density - water for witness in witnesses])
    rows = block_rows(time, np.flatnonzero(np.isfinite(excess) & np.isfinite(seen).any(axis=1)))
    if len(rows) < 3 * WINDOW:
        return []
    read_means, seen_means = excess[rows].mean(axis=1), seen[rows].mean(axis=1)
    sizes = _sizes(read_means, seen_means)
    usual = _unsteadiness(sizes)
    # A wrong span in the log makes the witnesses, which are fitted to it, seem less steady.
    if (usual < 2 * MOST_DOUBT).sum() < 2:
        return []
    steps = []
    for at in _peaks(_mean(sizes, usual**-2), LEAST_STEP / 2):
        sides = slice(max(0, at - WINDOW), at), slice(at, at + WINDOW)
        scatter = np.hypot(*(_scatter(read_means[side], seen_means[side]) for side in sides))
        doubt = np.maximum(usual, scatter / 2)
        size = float(_mean(sizes[at], doubt**-2))
        wide = rows[max(0, at - 2 * WINDOW) : at].ravel(), rows[at : at + 2 * WINDOW].ravel()
        before, after = ((excess[side], _mean(seen[side], doubt**-2)) for side in wide)
        certain = _agreed(size, sizes[at], doubt) and _hinges_on_water(size, before, after)
        near = rows[at - WINDOW // 2 : at + WINDOW // 2].ravel()
        when = _timed(time[near], excess[near], _mean(seen[near], doubt**-2), size)
        steps.append(Step(when, size, certain))
    return steps


def block_rows(time: Floats, usable: Indices) -> Indices:
    """A row of row numbers for each block. Stops are skipped: that is when gauges are reset."""
    length = max(FEWEST_READINGS, round(BLOCK_SECONDS / usual_step(time[usable])))
    return usable[: len(usable) // length * length].reshape(-1, length)


def _sizes(read: Floats, seen: Floats) -> Floats:
    """The step before each block, by each witness: two lines that meet at clear water."""
    present = np.isfinite(seen)
    read, seen = read[:, None] * present, np.nan_to_num(seen)
    sums = np.cumsum([present, read, read**2, seen, read * seen], axis=1)
    sums = np.pad(sums, ((0, 0), (1, 0), (0, 0)))
    at = np.arange(len(read))
    before = sums[:, at] - sums[:, (at - WINDOW).clip(0)]
    after = sums[:, (at + WINDOW).clip(max=len(read))] - sums[:, at]
    count, x, xx, y, xy = np.stack([before, after], axis=1)
    told = ((count >= WINDOW / 2) & (x > THIN * count)).all(axis=0)
    xx = np.where(told, xx, np.nan)
    with np.errstate(invalid="ignore", divide="ignore"):
        zero = (y - x * xy / xx).sum(axis=0) / (count - x * x / xx).sum(axis=0)
        slopes = ((xy - zero * x) / xx).clip(0.01)
    return np.asarray(np.log(slopes[0] / slopes[1]))


def _unsteadiness(sizes: Floats) -> Floats:
    """How far each witness usually steps, leaving out what may be one fault's start and end."""
    usual = []
    for each in sizes.T:
        rest = each.copy()
        for at in sorted(_peaks(each, LEAST_STEP), key=lambda at: -abs(each[at]))[:2]:
            rest[max(0, at - WINDOW) : at + WINDOW] = np.nan
        usual.append(spread(rest) if np.isfinite(rest).sum() >= WINDOW else np.inf)
    return np.maximum(usual, LEAST_DOUBT)


def _peaks(values: Floats, least: float) -> list[int]:
    """Where they are furthest from zero for half a window either way."""
    heights = np.pad(np.abs(np.nan_to_num(values)), WINDOW // 2)
    around = np.lib.stride_tricks.sliding_window_view(heights, WINDOW + 1)
    return np.flatnonzero(
        (np.abs(values) > least) & (around.argmax(axis=1) == WINDOW // 2)
    ).tolist()


def _mean(opinions: Floats, weights: Floats) -> Floats:
    """Of those witnesses, on the last axis, that have one."""
    total = np.isfinite(opinions) @ weights
    return np.asarray(np.nan_to_num(opinions) @ weights / np.where(total > 0, total, np.nan))


def _centred(values: Floats) -> Floats:
    """Less each column's mean, and zero where missing."""
    return np.nan_to_num(values - _mean(values.T, np.ones(len(values))))


def _slope(read: Floats, seen: Floats) -> Floats:
    read = read - read.mean()
    return np.asarray((read @ _centred(seen) / max(read @ read, 1e-9)).clip(0.01))


def _scatter(read: Floats, seen: Floats) -> Floats:
    """How far each witness strays from one line, a few blocks at a time, as a share of the soil."""
    misses = _centred(seen - read[:, None] * _slope(read, seen))
    pieces = [piece.mean(axis=0) for piece in np.array_split(misses, len(read) // PIECE)]
    return np.asarray(np.std(pieces, axis=0, ddof=1) / read.mean())


def _agreed(size: float, sizes: Floats, doubt: Floats) -> bool:
    """Two witnesses are sure of it, and none saw far less or the opposite."""
    apart = np.abs(sizes - size)
    sure = (apart < ALIKE * abs(size)) & (np.abs(sizes) > SURE * doubt) & (doubt < MOST_DOUBT)
    dissent = np.sign(size) * (size - sizes) > np.maximum(ALIKE * abs(size), 3 * doubt)
    return bool(LEAST_STEP < abs(size) < MOST_STEP and sure.sum() >= 2 and not dissent.any())


def _hinges_on_water(size: float, *sides: tuple[Floats, Floats]) -> bool:
    """An offset, or an error of the flow meter or a tachometer, moves clear water too.

    Each side is what the gauge read and what the witnesses saw. Without water, slopes must tell.
    """
    apart = [(seen - read)[(read < THIN) & np.isfinite(seen)] for read, seen in sides]
    if min(map(len, apart)) < FEWEST_READINGS:
        before, after = (_slope(read, seen[:, None])[0] for read, seen in sides)
        return bool(np.log(before / after) / size > 1 - ALIKE)
    soil = np.mean([read.mean() for read, _ in sides])
    return bool((np.median(apart[0]) - np.median(apart[1])) / (size * soil) < ALIKE)


def _timed(time: Floats, read: Floats, seen: Floats, size: float) -> float:
    ratio = np.sign(size) * read / np.where(seen > THIN, seen, np.nan)
    return step_time(time, ratio, time[len(time) // 4], time[-len(time) // 4])
