"""The part of a sensor's error that does not average out, as seen around an outage."""

import numpy as np
import pandas as pd

from analytics.arrays import Floats, Mask
from analytics.logs.clock import HOUR
from analytics.logs.log import Log
from analytics.production.signals import row_seconds

# The sensor's slow error is judged in blocks of this many seconds, and forgets itself in so many.
BLOCK = 600.0
MEMORY = 3 * 3600.0
# The blocks on each side of an outage that are listened to.
NEIGHBOURS = 36
# How much of a block's error is its own, beside the slow error that goes on into the outage.
BLOCK_NOISE = 0.6
FEWEST_HOURS = 4
# The share of an outage's rows, beyond the usual, that may lack an input.
MOST_HANDICAPPED = 0.1
# Errors on rows that a sensor learnt from are this much too small.
FLATTERY = 1.5
# A few lucky hours vouch for no less than this share of the volume.
LEAST_DOUBT = 0.01


def slow_error(log: Log, error: Floats, lever: Floats, wanted: Mask) -> Floats:
    """The error per unit of lever at the `wanted` rows, kriged from the blocks on both sides."""
    # Without a clock a block is 75 rows.
    when = log.time / (75 if log.clock.kind == "rows" else max(BLOCK, 10 * log.step))
    slow = np.zeros(len(log))
    known = np.isfinite(error * lever)
    if not known.any() or not wanted.any():
        return slow
    blocks, which = np.unique(when[known].astype(int), return_inverse=True)
    evidence = np.bincount(which, lever[known] ** 2) + 1e-12
    seen = np.bincount(which, lever[known] * _without_spikes(error[known])) / evidence
    noise = BLOCK_NOISE * np.quantile(evidence, 0.75) / evidence

    def likeness(these: Floats, those: Floats) -> Floats:
        return np.exp(-np.abs(these[:, None] - those) * BLOCK / MEMORY)

    empty, place = np.unique(when[wanted].astype(int), return_inverse=True)
    kriged = np.empty(len(empty))
    for index, block in enumerate(empty):
        after = int(np.searchsorted(blocks, block))
        near = slice(max(0, after - NEIGHBOURS), after + NEIGHBOURS)
        among = likeness(blocks[near], blocks[near]) + np.diag(noise[near])
        kriged[index] = likeness(block[None], blocks[near])[0] @ np.linalg.solve(among, seen[near])
    slow[wanted] = kriged[place]
    return slow


def volume_doubt(
    log: Log, by_gauge: Floats, by_sensor: Floats, outage: Mask, handicapped: Mask, seen: bool
) -> float | None:
    """As a share of the outage's volume, from rates of production.

    It is as if each of its hours erred as the worst good hour in ten did, and all the same way.
    Good hours say nothing of an outage that took an input with it.
    """
    seconds = np.where(np.abs(by_sensor) > 0, row_seconds(log), 0)
    known = np.isfinite(by_gauge) & (seconds > 0)
    volume = np.nansum((seconds * by_sensor)[outage])
    if seconds @ known < FEWEST_HOURS * HOUR or volume <= 0:
        return None
    if handicapped[outage].mean() > handicapped[known].mean() + MOST_HANDICAPPED:
        return None
    error = pd.Series(_without_spikes((by_sensor - by_gauge)[known]))
    hours = error.groupby(np.cumsum(seconds[known]) // HOUR)
    hourly = hours.mean()[hours.size() >= hours.size().median() / 2].abs().quantile(0.9)
    by_record = hourly * (FLATTERY if seen else 1) * (seconds @ outage)
    return float(max(by_record / volume, LEAST_DOUBT))


def _without_spikes(error: Floats) -> Floats:
    """The gauge's own spikes are not the sensor's error."""
    limit = 6 * np.median(np.abs(error))
    return error.clip(-limit, limit)
