"""What the soil does to the pumps, beyond its weight.

Solids cost a pump some of its head and add to its power, coarse ones more than fine. So a pressure
rise reads too little of the density and a power too much, by amounts that change with the ground.
"""

from dataclasses import replace

import numpy as np

from analytics.arrays import Floats, Indices
from analytics.logs.log import Log
from analytics.production.signals import bridged
from analytics.sensor.design import Design
from analytics.sensor.features import LAW_EDGES, Features
from analytics.sensor.inputs import read_inputs
from analytics.sensor.laws import Law

# Imagined ground changes this often, in seconds. It takes up to this share of the mixture's extra
# weight off the head, or gives it back: enough to be learnt, too little to outweigh real changes.
STRETCH = 1800.0
MOST_CHANGE = 0.12
# As shares of the weight. Power that is further from it says that the soil's density is wrong.
PLAUSIBLE_POWER = (0.8, 1.4)
LEAST_HEAD_LOSS = 0.3
MOST_POWER_PER_HEAD = 0.5


def on_other_ground(design: Design, log: Log, target: Floats, density: Floats) -> Design:
    """The training log as the pumps would have shown it, had the soil kept changing.

    A log of one soil cannot teach how to weigh power against pressure so that the soil cancels.
    But the gauge's `density`, over that of water, shows how far each is from reading weight alone,
    and on other ground the two keep that proportion.
    """
    features, signals = design.features, design.signals
    heads, powers = _pump_laws(features, 2), _pump_laws(features, 3)
    standard = bridged(log, design.standardised(target))
    known = np.isfinite(standard + density)
    if not heads or not powers or known.sum() < 2:
        return design
    weight = np.polyfit(standard[known], density[known], 1)[0]
    head, power = (np.mean([law.gain for law in laws]) / weight for laws in (heads, powers))
    if not PLAUSIBLE_POWER[0] < power < PLAUSIBLE_POWER[1]:
        return design
    power_per_head = np.clip((power - 1) / max(1 - head, LEAST_HEAD_LOSS), 0, MOST_POWER_PER_HEAD)

    position = np.cumsum(signals.seconds * signals.pace)
    ends = np.arange(0, position[-1] + STRETCH, STRETCH)
    grounds = np.random.default_rng(0).permutation(np.linspace(-1, 1, len(ends)))
    loss = MOST_CHANGE * np.interp(position, ends, grounds) * weight * np.nan_to_num(standard)
    added: dict[int, Floats] = {}
    for law in [*heads, *powers]:
        share = np.interp(position + law.delay, position, loss)
        own = law.curve(signals.values, features.usual) * share
        # A pump's outlet also carries what was changed at its inlet.
        inlet = sum(-factor * added[i] for i, factor in law.signal.items() if i in added)
        added[law.instrument] = inlet + (own * power_per_head if law in powers else -own)
    inputs = [replace(w, values=w.values + added.get(i, 0)) for i, w in enumerate(signals.inputs)]
    return replace(design, signals=replace(signals, inputs=inputs))


def head_excess(features: Features, log: Log, rows: Indices) -> Floats | None:
    """The share by which the mixture now at the gauge lifted the pumps' pressure rise."""
    if not (heads := _pump_laws(features, 2)):
        return None
    every_row = np.arange(len(log))
    signals = features.signals(log.time, read_inputs(features.cleaning, log), every_row)
    table = np.concatenate(features.law_columns(signals, every_row, rows), axis=1)
    absent = features.absent(signals, rows)
    at_delay = int(np.searchsorted(LAW_EDGES, 0))
    excess = [
        np.where(
            absent[:, sorted(law.inputs)].any(axis=1) | signals.stopped[rows],
            np.nan,
            law.gain * features.window_of(law, at_delay, table),
        )
        for law in heads
    ]
    return np.asarray(np.mean(excess, axis=0))


def _pump_laws(features: Features, exponent: int) -> list[Law]:
    laws = (law for law in features.laws if not law.spare and not law.is_suction)
    return [law for law in laws if law.exponent == exponent]
