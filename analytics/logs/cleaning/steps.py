"""The cleaning steps, each on one column.

`first` gives each row the first row of its segment, so that no step reaches across a gap.
A step looks only back, unless it is `centred` or interpolates, as the published form does.
"""

import numpy as np

from analytics.arrays import Floats, Indices, Mask

SPIKE_WINDOW = 12
SPIKE_SIGMAS = 3
LONGEST_REPAIR = 6
SMOOTHING_WINDOWS = (1, 3, 5)
# Earlier rows that can affect a row's cleaned value.
HISTORY = SPIKE_WINDOW + LONGEST_REPAIR + max(SMOOTHING_WINDOWS) - 1


def segment_starts(time: Floats, longest_pause: float) -> Indices:
    starts = np.flatnonzero(np.diff(time) > longest_pause) + 1
    first = np.zeros(len(time), dtype=np.intp)
    first[starts] = starts
    return np.maximum.accumulate(first)


def shifted(values: Floats, first: Indices, back: int) -> Floats:
    """The value `back` rows earlier (later, if negative) in the same segment, else NaN."""
    moved = np.full(len(values), np.nan)
    count = max(len(values) - abs(back), 0)
    early, late = slice(0, count), slice(len(values) - count, None)
    source, to = (early, late) if back >= 0 else (late, early)
    np.copyto(moved[to], values[source], where=first[source] == first[to])
    return moved


def held(values: Floats, first: Indices, longest: int = LONGEST_REPAIR) -> Floats:
    """Each hole takes the last reading, if that is at most `longest` rows back."""
    holes = np.flatnonzero(np.isnan(values))
    opens = np.diff(holes, prepend=-2) > 1
    last = np.maximum.accumulate(np.where(opens, holes, 0)) - 1
    near = (holes - last <= longest) & (last >= first[holes])
    filled = values.copy()
    filled[holes[near]] = values[last[near]]
    return filled


def interpolated(values: Floats, first: Indices) -> Floats:
    """Short holes are bridged by a straight line between the readings on both sides."""
    known, holes = np.flatnonzero(np.isfinite(values)), np.flatnonzero(np.isnan(values))
    if len(known) < 2:
        return values
    holes = holes[(holes > known[0]) & (holes < known[-1])]
    place = np.searchsorted(known, holes)
    before, after = known[place - 1], known[place]
    holes = holes[(after - before <= LONGEST_REPAIR + 1) & (first[before] == first[after])]
    filled = values.copy()
    filled[holes] = np.interp(holes, known, values[known])
    return filled


def spikes(values: Floats, first: Indices, jump: float, *, centred: bool = False) -> Mask:
    """Readings that leap more than `jump` from the last, to three sigma from their neighbours.

    The second row of a real step is near the first, so a step is held back one row at most.
    """
    last = shifted(held(values, first, SPIKE_WINDOW - 1), first, 1)
    rows = np.flatnonzero(np.abs(values - last) > jump)
    offsets = np.arange(-SPIKE_WINDOW, SPIKE_WINDOW + 1 if centred else 0)
    around = rows[:, None] + offsets[offsets != 0]
    inside = np.clip(around, 0, max(len(values) - 1, 0))
    window = np.where(
        (around == inside) & (first[inside] == first[rows, None]), values[inside], np.nan
    )
    found = np.zeros(len(values), dtype=bool)
    if len(rows):
        deviation = np.abs(values[rows] - np.nanmean(window, axis=1))
        found[rows] = deviation > SPIKE_SIGMAS * np.nanstd(window, axis=1)
    return found


def smoothed(values: Floats, first: Indices, window: int, *, centred: bool = False) -> Floats:
    """The mean of the readings in a window of rows. A hole stays a hole."""
    if window == 1:
        return values
    total, count = values.copy(), np.ones(len(values))
    lead = window // 2 if centred else 0
    for back in range(-lead, window - lead):
        if back:
            other = shifted(values, first, back)
            total += np.nan_to_num(other)
            count += np.isfinite(other)
    return total / count


def median_of_three(before: Floats, values: Floats, after: Floats) -> Floats:
    return np.maximum(np.minimum(before, after), np.minimum(np.maximum(before, after), values))


def largest_real_jump(values: Floats, first: Indices) -> float | None:
    """How far this channel can move in one row without being suspect; None if it never moves.

    A median of three keeps steps and drops spikes, so its moves are the real ones.
    """
    before, after = shifted(values, first, 1), shifted(values, first, -1)
    real = np.abs(np.diff(median_of_three(before, values, after)))
    moves = np.abs(values - before)
    real, moves = real[real > 0], moves[moves > 0]
    if not len(real):
        return None
    return float(max(1.5 * np.quantile(real, 0.999), 6 * np.median(moves)))


def best_smoothing(values: Floats, first: Indices) -> int:
    """The window whose mean best foretells the next reading: above 1 only where noise rules."""
    following = shifted(values, first, -1)
    errors = [np.nansum(np.abs(smoothed(values, first, w) - following)) for w in SMOOTHING_WINDOWS]
    return SMOOTHING_WINDOWS[int(np.argmin(errors))]
