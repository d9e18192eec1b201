"""A gauge that has stopped telling anything: dead or frozen."""

from typing import Literal

import numpy as np
import pandas as pd

from analytics.arrays import Floats, Mask
from analytics.gauge.fault import Fault
from analytics.logs.log import Log
from analytics.production.signals import longest_dropout
from analytics.series import runs

# Equal readings are frozen after this much dredging, and this many times a healthy gauge's run.
FROZEN_SECONDS, FROZEN_RUNS = 180, 6
# An instrument that changes its reading more often than this is alive.
FEW_CHANGES = 10
# A gauge that moves less than this share of what the witnesses see, for this long, is stuck.
STUCK_SHARE, STUCK_SECONDS = 0.2, 480
LEAST_MOVEMENT = 0.02  # t/m³
# A gauge is erratic if most of so many readings in a row leap by more than this, in t/m³.
ERRATIC_READINGS, LEAST_LEAP = 31, 0.1


def find_dead(log: Log, missing: Mask, working: Floats) -> list[Fault]:
    """`working` holds the seconds of each row that count: a gauge may be off while in port."""
    wait = longest_dropout(log, missing)
    return [
        _fault("dead", log.time, run, wait) for run in runs(missing) if working[run].sum() > wait
    ]


def find_erratic(time: Floats, density: Floats) -> list[Fault]:
    """A failing detector leaps from reading to reading as no mixture does."""
    present = np.flatnonzero(np.isfinite(density))
    leaps = np.abs(np.diff(density[present]))
    if len(leaps) < 4 * ERRATIC_READINGS:
        return []
    wild = leaps > max(LEAST_LEAP, 4 * float(np.median(leaps)))
    share = np.convolve(wild, np.ones(ERRATIC_READINGS), "same") / ERRATIC_READINGS
    faults = []
    for run in runs(share > 0.2):
        if share[run].max() > 0.7:
            rows = present[run][wild[run]]
            faults.append(_fault("dead", time, slice(rows[0], rows[-1] + 1), FROZEN_SECONDS))
    return faults


def find_repeats(
    time: Floats, density: Floats, flow: Floats, dredging: Floats, water: float
) -> list[Fault]:
    """The very same reading over and over. Only seconds of `dredging` count: water is steady."""
    present = np.flatnonzero(np.isfinite(density))
    same, busy = np.diff(density[present]) == 0, np.diff(np.cumsum(dredging)[present])
    changes = np.flatnonzero(~same[busy > 0])
    if len(changes) > FEW_CHANGES:
        # A coarse or slowly updated gauge repeats itself when healthy too.
        fewest = FROZEN_RUNS * float(np.quantile(np.diff(changes), 0.9))
    elif np.count_nonzero(np.abs(np.diff(flow)) > 0) > FEW_CHANGES:
        fewest = FROZEN_RUNS
    else:
        return []  # nothing moves in this log: its figures are nominal ones
    return [
        _stuck(time, density, slice(present[r.start], present[r.stop] + 1), water, FROZEN_SECONDS)
        for r in runs(same)
        if np.count_nonzero(busy[r]) >= fewest and busy[r].sum() >= FROZEN_SECONDS
    ]


def find_flat(
    time: Floats, density: Floats, witnessed: Floats, step: float, water: float
) -> list[Fault]:
    """A reading that holds still but for noise, while the other instruments see it change."""
    width = max(15, round(STUCK_SECONDS / step))
    both = np.flatnonzero(np.isfinite(density - witnessed))
    moved = pd.DataFrame({"gauge": density[both], "seen": witnessed[both]}).rolling(width).std()
    flat = (moved.gauge < STUCK_SHARE * moved.seen) & (moved.seen > LEAST_MOVEMENT)
    faults: list[Fault] = []
    for run in runs(flat.to_numpy()):
        rows = both[run.start - width + 1 : run.stop]
        if faults and time[rows[width // 2]] <= faults[-1].end:
            continue
        # It lasts for as long, either way, as the reading stays within its own noise.
        held = density[rows]
        away = np.flatnonzero(np.abs(density - np.median(held)) > 5 * held.std() + 1e-9)
        edges = np.concatenate([[-1], away, [len(time)]])
        after = np.searchsorted(edges, rows[width // 2], side="right")
        whole = slice(edges[after - 1] + 1, edges[after])
        if whole.stop - whole.start >= width:
            faults.append(_stuck(time, density, whole, water, STUCK_SECONDS))
    return faults


def _stuck(time: Floats, density: Floats, rows: slice, water: float, wait: float) -> Fault:
    """A gauge that drops to the foot of its scale is dead; one that holds its reading, frozen."""
    level = np.nanmedian(density[rows])
    held = rows.start > 0 and abs(level - density[rows.start - 1]) < LEAST_MOVEMENT
    return _fault("dead" if level < water + 0.005 and not held else "frozen", time, rows, wait)


def _fault(kind: Literal["dead", "frozen"], time: Floats, rows: slice, wait: float) -> Fault:
    start, end = time[rows.start], time[rows.stop - 1]
    detected = min(start + wait, end)
    return Fault(code=kind, start=start, end=end, detected=detected, evidence="own readings")
