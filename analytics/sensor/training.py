"""Trains a panel: the ridge and its reserves, the laws alone, trees and networks."""

import numpy as np

from analytics.arrays import Floats
from analytics.errors import InputError
from analytics.models.model import Examples, Weights
from analytics.models.windows import centre_and_spread
from analytics.progress import Progress
from analytics.sensor.design import Design
from analytics.sensor.features import Features, Signals
from analytics.sensor.linear import Sums, fit_reserves
from analytics.sensor.members import Effort, members_for
from analytics.sensor.panel import Panel, PanelSpec, line_of, model_inputs, unrolled
from analytics.sensor.tempo import Tempo
from analytics.series import run_starts, thinned

FEWEST_ROWS = 20
# In median errors.
SPIKE = 8.0
# An error that lasts this many seconds is slow, once it has been seen on well over so many rows.
SLOW = 1800.0
SLOW_RESTRAINT = 5.0
# For a thousand rows.
BORROWED_PENALTIES = {"law": 1.0, "zero": 100.0, "level": 100.0, "change": 1.0}


def train_panel(
    design: Design,
    target: Floats,
    effort: Effort,
    seed: int,
    every_loss: bool,
    borrowed: Floats | None,
    progress: Progress,
) -> Panel:
    """`every_loss` adds the reserves for absent inputs, which a mere validation can do without."""
    features, signals = design.features, design.signals
    standard = design.standardised(target)
    known = np.isfinite(standard)
    every_row = np.arange(len(target))
    rows = thinned(np.flatnonzero(known & ~signals.stopped), effort.rows)
    absent = features.absent(signals, rows)
    # An input that is often absent would cost too many rows; its features are blanked instead.
    complete = ~absent[:, absent.mean(axis=0) < 0.1].any(axis=1) if len(rows) else rows > 0
    rows, absent = rows[complete], absent[complete]
    if len(rows) < FEWEST_ROWS:
        raise InputError(
            f"Only {len(rows)} rows to train on have both the target and its inputs. "
            "Use a longer log, or a larger training share."
        )
    table, wanted = features.table(signals, every_row, rows), standard[rows]
    centre, scale = centre_and_spread(table, np.arange(len(rows)))
    # A few rows of a stop are its first, in which soil still passes the gauge.
    at_rest = np.append(standard[known & signals.stopped], np.zeros(FEWEST_ROWS))
    spec = PanelSpec(
        features=features,
        level=design.level,
        spread=design.spread,
        idle=float(np.median(at_rest)),
        floor=float(np.quantile(wanted, 0.001)) if features.quiet else None,
        drains=features.quiet is not None and not features.carried,
        tempo=Tempo.of(signals.time, standard, features.tick),
        mean=float(np.nanmean(target)),
        members=tuple(members_for(features, effort, borrowed is not None)),
    )
    arrays = {"centre": centre, "scale": scale}
    table = Panel(spec, arrays).standardised(table, absent)

    if features.laws:
        wanted = _without_spikes(table, wanted)
    sums = Sums.of(table, wanted)
    arrays |= fit_reserves(sums, features.columns, len(features.habits), every_loss)
    if not features.laws:
        spec = spec.model_copy(update={"bridged": _bridged(signals, arrays)})
    else:
        kinds = [column.kind for column in features.columns]
        laws = np.array([c.kind in ("law", "zero") and not c.spare for c in features.columns])
        arrays["line:laws"] = sums.fit(laws, sums.best_penalties(laws, kinds))[0]
    if borrowed is not None:
        arrays["line:borrowed"] = _adjusted(borrowed * scale, features, table, wanted)
    ridge = table @ arrays["slopes"][0, :-1] + arrays["slopes"][0, -1]

    for index, member in enumerate(spec.members):
        progress(index / len(spec.members), member.name)
        if member.model:
            line, window = line_of(member, arrays, table, ridge), member.model.window
            steps, lasts = unrolled(model_inputs(member, table, line), window)
            left: Floats = wanted - line
            if features.laws and member.line:
                left = _without_slow_part(left, line, signals.time[rows])
            examples = Examples(steps, np.repeat(left, window), [slice(0, len(steps))], lasts)
            weights = member.model.fit(examples, seed * len(spec.members) + index).weights
            arrays |= {member.prefix + key: array for key, array in weights.items()}
    return Panel(spec, arrays)


def _bridged(signals: Signals, arrays: Weights) -> tuple[int, ...]:
    """The inputs whose move in one row sways the ridge less than their loss does."""
    slopes = (arrays["slopes"][0, :-1] / arrays["scale"]).reshape(len(signals.inputs), -1)
    # An input's newest reading is its level, and is taken off each of its changes.
    sway = np.abs(slopes[:, 0] - slopes[:, 1:].sum(axis=1)) * np.diff(signals.values).std(axis=1)
    loss = arrays["errors"][0] * np.sqrt(np.maximum(arrays["without"] ** 2 - 1, 0))
    return tuple(np.flatnonzero(sway < loss).tolist())


def _without_spikes(table: Floats, wanted: Floats) -> Floats:
    """Where the laws hold, a reading far from all of them is the gauge's own slip."""
    columns = table.shape[1]
    slopes = Sums.of(table, wanted).fit(np.ones(columns, dtype=bool), np.full(columns, 0.01))[0]
    residual = wanted - table @ slopes[:-1] - slopes[-1]
    limit = SPIKE * np.median(np.abs(residual))
    return np.asarray(wanted - residual + residual.clip(-limit, limit))


def _without_slow_part(left: Floats, line: Floats, time: Floats) -> Floats:
    """Slow errors come from drifting instruments. What seems to explain them will not hold."""
    fast = []
    for rows in np.split(np.arange(len(time)), run_starts(time // SLOW)[1:]):
        terms = np.column_stack([np.ones(len(rows)), line[rows]])
        slow = np.linalg.solve(terms.T @ terms + SLOW_RESTRAINT * np.eye(2), terms.T @ left[rows])
        fast.append(left[rows] - terms @ slow)
    return np.concatenate(fast)


def _adjusted(slopes: Floats, features: Features, table: Floats, wanted: Floats) -> Floats:
    """A ridge that is drawn towards these slopes instead of towards zero, and firmly."""
    used = np.array([not column.spare for column in features.columns])
    penalties = np.array([BORROWED_PENALTIES[column.kind] for column in features.columns])
    change = Sums.of(table, wanted - table @ slopes).fit(used, penalties * 1000 / len(table))[0]
    return np.asarray(np.append(slopes, 0) + change)
