"""Fits a sensor's features to a training log: habits, clear water, laws and windows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from analytics.arrays import Floats, Indices
from analytics.logs.channels.roles import GAUGE_ROLES
from analytics.logs.cleaning.recipe import Cleaning
from analytics.logs.log import Log
from analytics.models.windows import spaced_offsets
from analytics.production.signals import bridged
from analytics.sensor.discovery import discover_laws
from analytics.sensor.features import Features, Signals
from analytics.sensor.inputs import Habits, read_inputs
from analytics.sensor.law_fitting import Evidence, fit_law
from analytics.sensor.laws import LEAST_SPEED, Law, named_laws
from analytics.sensor.zeroing import QuietSign, find_quiet_sign
from analytics.series import thinned

SLURRY_ROLES = (*GAUGE_ROLES, None)
FINEST_TICK = 1.5  # s
LONGEST_DELAY = 100.0  # s
MOST_EVIDENCE_ROWS = 6000
MOST_SIGN_ROWS = 100_000
# A law is kept if its reading follows the target this well, and none unless one does far better.
LEAST_CORRELATION = 0.15
LEAST_BEST_CORRELATION = 0.5
MOST_WINDOWS = 280


@dataclass(frozen=True)
class Design:
    """Models learn `(target / carrier - level) / spread`."""

    features: Features
    signals: Signals
    level: float
    spread: float

    def standardised(self, target: Floats) -> Floats:
        carrier = self.signals.pace if self.features.carried else 1.0
        return (target / carrier - self.level) / self.spread


def design(log: Log, names: Sequence[str], target: Floats, target_role: str | None) -> Design:
    """`log` holds the training rows only, and `target` is NaN where it is not to be learnt."""
    cleaning = Cleaning.fit(log, names)
    columns = read_inputs(cleaning, log)
    plain = Features(
        cleaning=cleaning,
        habits=tuple(Habits.of(column) for column in columns),
        step=log.step,
        tick=log.step * math.ceil(FINEST_TICK / log.step),
        ages=_ages(log, 64, min(24, MOST_WINDOWS // len(names))),
    )
    if target_role in SLURRY_ROLES and log.clock.kind != "rows":
        roles = [rule.channel.role for rule in cleaning.channels]
        # Only beside laws: without them, the sign that is dropped might have been all there was.
        folded = tuple(i for i, column in enumerate(columns) if _is_direction(column, target))
        physical = plain.model_copy(update={"ages": _ages(log, 24, 7), "folded": folded})
        found = with_laws(physical, log, columns, target, list(named_laws(roles)), target_role)
        if found is None and (unnamed := _unnamed_laws(physical, log, columns, target)):
            found = with_laws(physical, log, columns, target, unnamed, target_role)
        if found is not None:
            return found
    signals = plain.signals(log.time, columns, np.arange(len(log)))
    return Design(plain, signals, float(np.nanmean(target)), float(np.nanstd(target)) or 1.0)


def with_laws(
    features: Features,
    log: Log,
    columns: Sequence[Floats],
    target: Floats,
    laws: Sequence[Law],
    target_role: str | None,
) -> Design | None:
    """The features with those of the `laws` that hold on this log; None if too few do."""
    features = _with_movers(features, columns, laws)
    if features.velocity is not None:
        features = features.model_copy(update={"carried": target_role == "production"})
    every_row = np.arange(len(log))
    running = ~features.signals(log.time, columns, every_row).stopped
    habits = tuple(Habits.of(column[running]) for column in columns)
    features = features.model_copy(update={"habits": habits})
    features = _with_movers(features, columns, laws)
    signals = features.signals(log.time, columns, every_row)
    share = target / signals.pace if features.carried else target
    rows = np.flatnonzero(np.isfinite(share) & ~signals.stopped)
    if not laws or len(rows) < 2 or not share[rows].std():
        return None

    quiet, level = _clear_water(laws, signals, share, rows)
    spread = float(share[rows].std())
    standard = bridged(log, (share - level) / spread)
    kept: list[Law] = []
    for law in laws:
        sound = ~np.any([signals.unusable[index][rows] for index in law.inputs], axis=0)
        if sound.mean() > 0.7:
            power = next(
                (k for k in kept if k.pump == law.pump and k.exponent > law.exponent), None
            )
            fitted = fit_law(law, _evidence(features, signals, standard, rows[sound]), power)
            if fitted and (power or fitted.correlation > LEAST_CORRELATION):
                kept.append(fitted)
    if not any(law.correlation > LEAST_BEST_CORRELATION and not law.spare for law in kept):
        return None
    pump_speeds = tuple(i for i in features.pump_speeds if any(law.speed == i for law in kept))
    features = features.model_copy(
        update={"laws": tuple(kept), "quiet": quiet, "pump_speeds": pump_speeds}
    )
    return Design(features, features.signals(log.time, columns, every_row), level, spread)


def _with_movers(features: Features, columns: Sequence[Floats], laws: Sequence[Law]) -> Features:
    """Notes which inputs tell a stop. Their usual values are those of a vessel at work."""
    flows = [law.speed if law.is_suction else law.velocity for law in laws]
    speeds = sorted({law.speed for law in laws if not law.is_suction})
    velocity = next((index for index in flows if index is not None), None)
    habits = list(features.habits)
    for index in [*speeds, *([] if velocity is None else [velocity])]:
        at_work = columns[index][columns[index] > LEAST_SPEED * max(habits[index].high, 0) / 2]
        usual = float(np.median(at_work)) if len(at_work) else 1.0
        habits[index] = habits[index].model_copy(update={"usual": usual})
    movers = {"velocity": velocity, "pump_speeds": tuple(speeds), "habits": tuple(habits)}
    return features.model_copy(update=movers)


def _clear_water(
    laws: Sequence[Law], signals: Signals, target: Floats, rows: Indices
) -> tuple[QuietSign | None, float]:
    """The sign of clear water, if there is one, and what the target reads then."""
    in_laws = {index for law in laws for index in law.inputs}
    first = max(0, int(rows[-1]) - MOST_SIGN_ROWS)
    found = find_quiet_sign(
        {i: values[first:] for i, values in enumerate(signals.values) if i not in in_laws},
        signals.time[first:],
        (signals.after_gap | signals.stopped)[first:],
        target[first:],
        thinned(rows[rows >= first], MOST_EVIDENCE_ROWS) - first,
    )
    return found or (None, float(np.quantile(target[rows], 0.02)))


def _evidence(features: Features, signals: Signals, target: Floats, rows: Indices) -> Evidence:
    return Evidence.gather(
        signals.values,
        features.usual,
        target,
        np.cumsum(np.where(signals.after_gap, LONGEST_DELAY, signals.seconds * signals.pace)),
        np.arange(0, LONGEST_DELAY, features.tick / 2),
        thinned(rows, MOST_EVIDENCE_ROWS),
    )


def _unnamed_laws(
    features: Features, log: Log, columns: Sequence[Floats], target: Floats
) -> list[Law]:
    signals = features.signals(log.time, columns, np.arange(len(log)))
    rows = np.flatnonzero(np.isfinite(target))
    standard = (target - np.quantile(target[rows], 0.02)) / (target[rows].std() or 1.0)
    return discover_laws(
        _evidence(features, signals, bridged(log, standard), rows), features.cleaning.names
    )


def _ages(log: Log, rows: int, count: int) -> tuple[float, ...]:
    """Windows that widen with age, back to so many rows or a minute, on a log long enough."""
    minute = 0 if log.clock.kind == "rows" else round(60 / log.step)
    reach = max(2, min(max(rows, minute), len(log) // 30))
    return tuple(log.step * (1.0 - spaced_offsets(reach, max(count, 2))[::-1]))


def _is_direction(column: Floats, target: Floats) -> bool:
    """Whether its size says much more of the target than its sign does."""
    known = np.isfinite(column) & np.isfinite(target)
    values, centred = column[known], target[known] - np.nanmean(target)
    if len(values) < 2 or not 0.2 < np.mean(values < 0) < 0.8:
        return False
    sizes = np.abs(values)
    by_size = abs(centred @ (sizes - sizes.mean())) * values.std()
    return bool(by_size > 2 * abs(centred @ (values - values.mean())) * sizes.std())
