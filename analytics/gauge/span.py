"""A gauge that reads clear water rightly, but for a time too much or too little of the soil."""

import numpy as np

from analytics.arrays import Floats, Indices
from analytics.gauge.fault import Fault
from analytics.gauge.span_steps import LEAST_STEP, WINDOW, Step, block_rows, span_steps
from analytics.gauge.witness import Witness, hear_witnesses, pump_speed, pumped_velocity
from analytics.logs.channels.roles import PUMPS
from analytics.logs.log import Log
from analytics.production.signals import despiked
from analytics.production.states import readings

# A pump's power goes as the density to the power of 1, or somewhat more in coarse soil.
POWER_EXPONENTS = (0.92, 1.25)
# The span that a log begins with is presumed right, if it holds for this share of the log.
LEAST_PRESUMED = 0.1
# A doubtful step may be the start of a fault that plainly ends within so many seconds.
LOOK_BACK = 12 * 3600


def span_faults(log: Log, density: Floats, water: Floats, witnesses: list[Witness]) -> list[Fault]:
    """`density` is the gauge's reading less its offsets, NaN wherever it is in doubt."""
    excess = density - water
    if not (steps := _steps(log, excess, water, witnesses)):
        return []
    (firsts, lengths), spans = _stretches(log, steps), _spans(steps)
    exponent = _power_exponent(log, water + _evened(log, excess, steps))
    right, presumed = _right_span(spans, lengths, exponent)
    faults = []
    for first, length, error in zip(firsts, lengths, np.expm1(spans - right), strict=True):
        if error and length:
            start, end = log.time[[first, first + length - 1]]
            faults.append(
                Fault(
                    code="span",
                    start=start,
                    end=end,
                    detected=min(end, start + 3600) if first else min(log.time[-1], end + 3600),
                    evidence="other instruments",
                    errors=((start, np.nanmean(excess[first:][:length]) * error / (1 + error)),),
                    span_error=error,
                    water=float(np.median(water[first:][:length])),
                    # A span that comes and goes is plainly the wrong one.
                    presumed=presumed and bool(first == 0 or first + length == len(log)),
                )
            )
    return faults


def span_caveats(faults: list[Fault]) -> list[str]:
    """What whoever bills by a gauge whose span changed must know."""
    spans = [fault for fault in faults if fault.code == "span"]
    if not spans:
        return []
    side = (
        "The log cannot tell which side of the change is right, so production meters both as "
        f"logged, and one of them is out by about {max(doubts):.0%}"
        if (doubts := [abs(fault.span_error) for fault in spans if fault.presumed])
        else "The pumps' power, or its return to what it was, shows which span is right"
    )
    return [
        f"The gauge's span changed against the other instruments. {side}. "
        "Compare the volume with a survey or the calibration record."
    ]


def _steps(log: Log, excess: Floats, water: Floats, witnesses: list[Witness]) -> list[Step]:
    def large(witnesses: list[Witness]) -> list[Step]:
        steps = span_steps(log.time, excess, water, witnesses)
        return [step for step in steps if abs(step.size) > LEAST_STEP]

    # Fitted across a step, the witnesses explain some of it away, and so see others that are none.
    # They are heard again with the span left free, and at last, more keenly, with it evened out.
    if not large(witnesses) or not (steps := large(hear_witnesses(log, water + excess, excess))):
        return []
    witnesses = hear_witnesses(log, water + _evened(log, excess, steps))
    return _believed(span_steps(log.time, excess, water, witnesses))


def _stretches(log: Log, steps: list[Step]) -> tuple[Indices, Indices]:
    """The first row of each stretch between steps, and its number of rows."""
    firsts = np.searchsorted(log.time, [log.time[0], *(step.time for step in steps)])
    return firsts, np.diff(firsts, append=len(log))


def _evened(log: Log, excess: Floats, steps: list[Step]) -> Floats:
    """As the gauge would have read had it kept its first span."""
    return np.asarray(excess / np.exp(np.repeat(_spans(steps), _stretches(log, steps)[1])))


def _believed(steps: list[Step]) -> list[Step]:
    """The certain steps, each with one that undoes it: to miss that would miscorrect for days."""
    believed: list[Step] = []
    for step in [step for step in steps if step.certain]:
        if step in believed:
            continue
        undoing = [
            other
            for other in steps
            if _cancel(step.size, other.size)
            and other not in believed
            and (other.certain or other.time > step.time - LOOK_BACK)
        ]
        other = min(
            undoing,
            key=lambda k: (not k.certain, abs(k.size) < LEAST_STEP, abs(k.time - step.time)),
            default=None,
        )
        if other is None:
            believed.append(step)
        # After a slight step, which may be the soil's, this one may start a fault or end one.
        elif other.time > step.time or abs(other.size) > LEAST_STEP:
            believed += [step, other]
    return sorted(believed, key=lambda step: step.time)


def _cancel(size: float, other: float) -> bool:
    return abs(size + other) < 0.5 * max(abs(size), abs(other))


def _spans(steps: list[Step]) -> Floats:
    """The logarithm of the span between steps, against the first. A near return is a return."""
    spans = [0.0]
    for step in steps:
        earlier = min(spans, key=lambda span: abs(spans[-1] + step.size - span))
        if not _cancel(step.size, spans[-1] - earlier):
            spans.append(spans[-1] + step.size)
            continue
        if spans.count(spans[-1]) == 1 and spans[-1]:
            # Going and coming back measure the same thing twice.
            spans[-1] = (spans[-1] + earlier - step.size) / 2
        spans.append(earlier)
    return np.array(spans)


def _right_span(spans: Floats, lengths: Indices, exponent: float) -> tuple[float, bool]:
    """Which of the spans is right, and whether that is only presumed."""
    exponents = exponent / np.exp(spans)
    possible = (exponents > POWER_EXPONENTS[0]) & (exponents < POWER_EXPONENTS[1])
    told = len(set(spans[possible])) == 1
    candidates = spans[possible] if possible.any() else spans
    held = np.array([lengths[spans == span].sum() for span in candidates])
    lasting = held >= min(LEAST_PRESUMED * lengths.sum(), held.max())
    return float(candidates[lasting][0]), not told


def _power_exponent(log: Log, density: Floats) -> float:
    """How steeply the pumps' power rises with this density; NaN if no power is logged."""
    velocity, exponents = pumped_velocity(log), []
    for pump in PUMPS:
        speed, power = pump_speed(log, pump), despiked(readings(log, f"{pump}_power"))
        terms = np.column_stack([power / speed**3, density, velocity / speed])
        means = terms[block_rows(log.time, np.flatnonzero((terms > 0).all(axis=1)))].mean(axis=1)
        # Hours at a time, within which wear is slight.
        for first in range(0, len(means) - WINDOW, 2 * WINDOW):
            load, read, duty = np.log(means[first : first + 2 * WINDOW]).T
            causes = np.column_stack([read, duty, np.ones(len(duty))])
            exponents.append(np.linalg.lstsq(causes, load)[0][0])
    return float(np.median(exponents)) if exponents else np.nan
