"""Tidying a finished log. These look both ways in time, so no model input may use them."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from analytics.arrays import Floats, Mask
from analytics.logs.log import GAP_STEPS, Log
from analytics.series import interpolated, run_starts

# A spike stands this many times further from its neighbours than a brisk change does.
SPIKE_SIZE = 4
# An instrument has a rate of its own if it keeps to one, of at most so many seconds a reading.
FEWEST_PAUSES = 10
SLOWEST_INSTRUMENT = 900
# A reading that is held for fewer seconds than this is still fresh.
SHORTEST_HOLD = 20


def row_seconds(log: Log) -> Floats:
    """The time that each row stands for: up to the next row, but never across a gap."""
    seconds = np.diff(log.time, append=log.time[-1] + log.step)
    long = np.flatnonzero(seconds > GAP_STEPS * log.step)
    # Joined files may be logged at different rates, so a gap is judged by the rows around it.
    nearby = sliding_window_view(np.pad(seconds, 5, mode="reflect"), 11)[long]
    usual = np.maximum(np.median(nearby, axis=1), log.step)
    seconds[long] = np.where(seconds[long] > GAP_STEPS * usual, usual, seconds[long])
    return seconds


def longest_dropout(log: Log, missing: Mask) -> float:
    """Readings that are missing for more seconds than this are an outage.

    An instrument may be logged less often than the others, and is not out in between.
    """
    pauses = np.diff(log.time[~missing]) if missing.mean() > 0.5 else np.empty(0)
    own_step = float(np.median(pauses)) if len(pauses) >= FEWEST_PAUSES else log.step
    return max(120, GAP_STEPS * (own_step if own_step <= SLOWEST_INSTRUMENT else log.step))


def held(log: Log, values: Floats) -> Mask:
    """Rows at which the logger only repeats the last sample of a slow instrument.

    Such a reading changes on a beat, and a coarse one at any time. A reading that outlasts its
    beat was sampled again, so a steady or frozen instrument keeps one row in each.
    """
    stale, present = np.zeros(len(log), dtype=bool), np.flatnonzero(np.isfinite(values))
    time, starts = log.time[present], run_starts(values[present])
    if len(starts) <= FEWEST_PAUSES:
        return stale
    lasted = np.diff(time[starts], append=time[-1] + log.step)
    brief, beat = np.quantile(lasted, [0.1, 0.5])
    if brief > 0.6 * beat and SHORTEST_HOLD <= beat <= SLOWEST_INSTRUMENT:
        run = np.searchsorted(starts, np.arange(len(time)), side="right") - 1
        period = lasted / np.maximum(1, np.floor(lasted / beat + 0.4))
        sample = (time - time[starts][run] + log.step / 2) // period[run]
        stale[present[1:]] = (np.diff(run) == 0) & (np.diff(sample) == 0)
    return stale


def bridged(log: Log, values: Floats) -> Floats:
    """Dropouts filled in with a straight line."""
    time, missing = log.time, np.isnan(values)
    before = np.maximum.accumulate(np.where(missing, time[0], time))
    after = np.minimum.accumulate(np.where(missing, time[-1], time)[::-1])[::-1]
    short = after - before <= longest_dropout(log, missing) + 1.5 * log.step
    return np.where(short, interpolated(values, time), values)


def despiked(values: Floats) -> Floats:
    """Spikes of one or two readings replaced by the median of five. Real swings are kept."""
    present = np.flatnonzero(np.isfinite(values))
    tidy = np.full(len(values), np.nan)
    kept = values[present]
    if len(kept) >= 5:
        middle = np.sort(sliding_window_view(np.pad(kept, 2, mode="reflect"), 5), axis=1)[:, 2]
        brisk = np.quantile(np.abs(np.diff(kept)), 0.9)
        kept = np.where(np.abs(kept - middle) > SPIKE_SIZE * brisk, middle, kept)
    tidy[present] = kept
    return tidy


def spread(values: Floats) -> float:
    """A standard deviation that outliers do not move."""
    return float(1.4826 * np.nanmedian(np.abs(values - np.nanmedian(values))))
