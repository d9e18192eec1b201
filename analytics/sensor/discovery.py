"""Finds the pump laws in a log whose channels have no known names."""

from collections.abc import Sequence
from itertools import permutations

import numpy as np

from analytics.arrays import Floats
from analytics.sensor.law_fitting import Evidence, fit_law
from analytics.sensor.laws import LEAST_SPEED, Law
from analytics.series import thinned

MOST_ROWS = 2500
MOST_FOUND = 4
# A speed or a flow stays this close to its usual value on most rows.
STEADY = 0.25
LEAST_CORRELATION = 0.7
# How far the powers of speed and flow may sum from a law's exponent.
EXPONENT_TOLERANCE = 0.5


def discover_laws(evidence: Evidence, names: Sequence[str]) -> list[Law]:
    """Tries each positive input as a power or a pressure, with each steady pair as n and v.

    In logarithms every law is a straight line, so all pairs can be ranked before any is fitted.
    """
    positive = [i for i, values in enumerate(evidence.inputs) if _mostly_positive(values)]
    steady = [i for i in positive if _scatter(evidence, i) < STEADY]
    if len(steady) < 2 or len(positive) < 3:
        return []
    at_work = np.all([evidence.inputs[i] > LEAST_SPEED * evidence.usual[i] for i in steady], axis=0)
    rows = thinned(np.flatnonzero(at_work), MOST_ROWS)
    if len(rows) < 100:
        return []
    evidence = evidence.at(rows)
    found = [_best_law(evidence, signal, steady, names[signal]) for signal in positive]
    laws = sorted((law for law in found if law), key=lambda law: -law.correlation)
    if not laws or laws[0].correlation < LEAST_CORRELATION:
        return []
    # One flow passes through every pump.
    flow = laws[0].velocity
    movers = {flow, *(law.speed for law in laws[:1])}
    laws = [law for law in laws if law.speed != flow and not movers & law.signal.keys()]
    laws = [law.model_copy(update={"velocity": flow}) for law in laws[:MOST_FOUND]]
    return laws + [law.model_copy(update={"velocity": None, "spare": True}) for law in laws]


def _best_law(evidence: Evidence, signal: int, steady: Sequence[int], name: str) -> Law | None:
    others = [index for index in steady if index != signal]
    floor = LEAST_SPEED * evidence.usual[signal] / 4
    logs = np.log(
        [np.maximum(evidence.inputs[signal], floor), *(evidence.inputs[i] for i in others)]
    )
    logs -= logs.mean(axis=1, keepdims=True)
    later = evidence.later_target - evidence.later_target.mean(axis=1, keepdims=True)
    among, with_later, own = logs @ logs.T, logs @ later.T, np.mean(np.sum(later**2, axis=1))
    ranked = []
    for speed, flow in permutations(range(1, len(logs)), 2):
        pair = [speed, flow]
        inverse = np.linalg.pinv(among[np.ix_(pair, pair)], hermitian=True)
        slopes = inverse @ among[pair, 0]
        left = among[0, 0] - slopes @ among[pair, 0]
        shared = with_later[0] - slopes @ with_later[pair]
        best = int(np.argmax(shared))
        target_slopes = inverse @ with_later[pair, best]
        gain = shared[best] / max(own - target_slopes @ with_later[pair, best], 1e-12)
        powers = slopes - gain * target_slopes
        exponent = int(np.clip(np.rint(powers.sum()), 2, 3))
        if gain > 0 and powers[0] > 1.3 and abs(powers.sum() - exponent) < EXPONENT_TOLERANCE:
            noise = (left - gain * shared[best]) / gain**2
            ranked.append((noise, others[speed - 1], others[flow - 1], exponent))
    if not ranked:
        return None
    _, speed, flow, exponent = min(ranked)
    kind = "power" if exponent == 3 else "pressure"
    law = Law(
        name=f"{name}, as a pump's {kind}",
        signal={signal: 1.0},
        speed=speed,
        exponent=exponent,
        velocity=flow,
    )
    return fit_law(law, evidence)


def _mostly_positive(values: Floats) -> bool:
    return bool(len(values) and np.mean(values > 0) > 0.6 and np.ptp(values) > 0)


def _scatter(evidence: Evidence, index: int) -> float:
    return float(np.median(np.abs(evidence.inputs[index] / evidence.usual[index] - 1)))
