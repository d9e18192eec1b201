"""A gauge that still follows the density but reads high or low: offset or drifting."""

from collections.abc import Iterator

import numpy as np

from analytics.arrays import Floats
from analytics.gauge.checks import WITNESS_TOLERANCE, Checks
from analytics.gauge.fault import Fault
from analytics.series import runs

# One clear-water check is enough when it is this many tolerances out; otherwise it takes two.
GROSS = 2.5
# The checks in a row that the other instruments need to be believed.
WITNESS_CHECKS = 3
# The seconds of disagreement, on either side, from which a sudden change is timed.
CONTEXT = 900


def clear_water_faults(time: Floats, checks: Checks, disagreement: Floats) -> list[Fault]:
    """`disagreement` is the gauge less the witnesses. It times what happens between checks."""
    faults: list[Fault] = []
    clean_from = 0
    for run in _episodes(checks):
        excess = np.abs(checks.error[run]) / checks.tolerance[run]
        confirmed = np.flatnonzero((np.cumsum(excess > 1) >= 2) | (excess > GROSS))
        if not len(confirmed):
            continue
        detected = checks.end[run][confirmed[0]]
        lead = slice(max(clean_from, run.start - max(8, run.stop - run.start)), run.stop)
        ramp = _ramp(checks.time[lead], checks.error[lead])
        fault = _bias(time, checks, _core(checks, run, bool(ramp)), disagreement, detected)
        if ramp:
            fault = _as_drift(fault, *ramp, time[0])
        if faults and fault.start <= faults[-1].end:
            fault = fault.model_copy(update={"start": faults[-1].end + 1})
        faults.append(fault)
        clean_from = run.stop
    return faults


def witnessed_faults(
    time: Floats, checks: Checks, clear: Checks, disagreement: Floats
) -> list[Fault]:
    """Offsets that came and went between clear-water checks, or that none contradicts."""
    faults = []
    for run in _episodes(checks):
        beyond = np.flatnonzero(np.abs(checks.error[run]) > checks.tolerance[run])
        if len(beyond) < WITNESS_CHECKS:
            continue
        start, end = _edges(time, checks, run, disagreement)
        size = float(np.median(checks.error[run]))
        during = clear.error[(clear.start > start) & (clear.end < end)]
        if not (during / size < 0.4).any():
            faults.append(
                Fault(
                    code="offset",
                    start=start,
                    end=end,
                    detected=min(end, checks.end[run][beyond[WITNESS_CHECKS - 1]]),
                    evidence="other instruments",
                    errors=((start, size),),
                )
            )
    return faults


def _episodes(checks: Checks) -> Iterator[slice]:
    """Runs of checks that err the same way, by more than half of what is let pass."""
    found = []
    for sign in (1, -1) if len(checks.error) else ():
        out = sign * checks.error > np.minimum(checks.tolerance, np.median(checks.tolerance)) / 2
        # One check that passes narrowly does not end a fault.
        out[1:-1] |= out[:-2] & out[2:] & (sign * checks.error[1:-1] >= 0)
        found += runs(out)
    yield from sorted(found, key=lambda run: run.start)


def _core(checks: Checks, run: slice, drifting: bool) -> slice:
    """An episode without the checks at its ends that only happen to lean the same way."""
    errors = np.abs(checks.error[run])
    plain = np.flatnonzero(errors > 0.4 * np.median(errors[errors > checks.tolerance[run]]))
    return slice(run.start + (0 if drifting else plain[0]), run.start + plain[-1] + 1)


def _bias(time: Floats, checks: Checks, run: slice, disagreement: Floats, detected: float) -> Fault:
    start, end = _edges(time, checks, run, disagreement)
    errors = tuple(zip(checks.time[run], checks.error[run], strict=True))
    return Fault(
        code="offset",
        start=start,
        end=end,
        detected=detected,
        evidence="clear water",
        errors=errors,
    )


def _as_drift(fault: Fault, onset: float, full: float, size: float, log_start: float) -> Fault:
    """A drift began before any check could see it, and may have grown after the last."""
    start = min(fault.errors[0][0], max(onset, log_start))
    first, last = np.interp([start, fault.end], [onset, full], [0, size])
    errors = ((start, first), *fault.errors, (fault.end, last))
    return fault.model_copy(update={"code": "drift", "start": start, "errors": errors})


def _edges(time: Floats, checks: Checks, run: slice, disagreement: Floats) -> tuple[float, float]:
    """A fault began between the last good check and the first bad one, and ended likewise."""
    sign, at = np.sign(checks.error[run.start]), np.r_[time[0], checks.time, time[-1]]
    start = step_time(time, sign * disagreement, *at[run.start : run.start + 2])
    end = step_time(time, -sign * disagreement, *at[run.stop : run.stop + 2])
    # With no good check on one side, it reaches the log's edge unless the witnesses saw it change.
    if run.start == 0 and not _saw(time, disagreement, start, checks.error[0]):
        start = time[0]
    if run.stop == len(checks.time) and not _saw(time, disagreement, end, -checks.error[-1]):
        end = time[-1]
    return float(start), float(end)


def _saw(time: Floats, disagreement: Floats, when: float, jump: float) -> bool:
    """Whether the disagreement jumped by half of this, and by enough to be believed."""
    before, after = (
        disagreement[(time >= first) & (time < first + 2 * CONTEXT) & np.isfinite(disagreement)]
        for first in (when - 2 * CONTEXT, when)
    )
    if min(len(before), len(after)) < WITNESS_CHECKS:
        return False
    seen = np.sign(jump) * (np.median(after) - np.median(before))
    return bool(seen > max(abs(jump) / 2, WITNESS_TOLERANCE))


def step_time(time: Floats, values: Floats, earliest: float, latest: float) -> float:
    """When `values` most likely stepped up; midway if there are none to tell."""
    near = slice(*np.searchsorted(time, [earliest - CONTEXT, latest + CONTEXT]))
    present = np.isfinite(values[near])
    at, level = time[near][present][1:], values[near][present]
    allowed = (at >= earliest) & (at <= latest)
    if not allowed.any():
        return (earliest + latest) / 2
    level = level.clip(*np.quantile(level, [0.05, 0.95]))
    before = np.arange(1, len(level))
    rise = -np.cumsum(level - level.mean())[:-1] / np.sqrt(before * before[::-1])
    return float(at[allowed][rise[allowed].argmax()])


def _ramp(time: Floats, error: Floats) -> tuple[float, float, float] | None:
    """The onset, end and size of a steady rise, if that fits clearly better than a jump."""
    span = time[-1] - time[0]
    if len(time) < 4:
        return None
    every = 1 + len(time) // 200
    at, seen = time[::every], error[::every]
    onsets = np.concatenate([time[0] - span * np.array([4, 2, 1, 0.5, 0.25]), _between(at, 100)])
    onset, full = (grid.ravel() for grid in np.meshgrid(onsets, _between(at, 30) + span / 10))
    onset, full = onset[full > onset], full[full > onset]
    ramps = ((at - onset[:, None]) / (full - onset)[:, None]).clip(0, 1)
    jumps = (at >= at[:, None]).astype(float)
    (misfit, size), (jump_misfit, _) = _misfits(ramps, seen), _misfits(jumps, seen)
    best = misfit.argmin()
    noise = max(misfit[best] / len(at), 0.0008**2)
    rising = np.count_nonzero((ramps[best] > 0.1) & (ramps[best] < 0.9))
    if rising < 2 or jump_misfit.min() - misfit[best] < 12 * noise:
        return None
    return onset[best], full[best], size[best]


def _between(time: Floats, count: int) -> Floats:
    return np.linspace(time[0], time[-1], count)


def _misfits(shapes: Floats, error: Floats) -> tuple[Floats, Floats]:
    """The squared misfit of each shape at its best size, and that size."""
    overlap = shapes @ error
    size = overlap / np.maximum((shapes**2).sum(axis=1), 1e-12)
    return error @ error - size * overlap, size
