"""The mechanism step: sets aside the channels that cannot help a model, each with its reason."""

from collections.abc import Iterable, Sequence

import numpy as np
from pydantic import BaseModel

from analytics.arrays import Floats, Indices
from analytics.errors import InputError
from analytics.logs.channels.roles import ROLES
from analytics.logs.cleaning.readings import measured
from analytics.logs.log import Channel, Log
from analytics.selection.derived import derived_channels
from analytics.selection.sample import readings

SAMPLE_ROWS = 6000
LEAST_PRESENT = 0.5
# A channel is idle if it keeps one value on this share of the rows.
IDLE_SHARE = 0.995
# Two channels are one measurement if their values, and also their moves, correlate this well.
TWIN_VALUES = 0.999
TWIN_MOVES = 0.98


class Screening(BaseModel):
    candidates: list[str]
    excluded: dict[str, str]
    # Candidates that derive from the gauge or the target, and were kept on request.
    leaks: list[str] = []


def screen(
    log: Log,
    target: str,
    *,
    inputs: Iterable[str] = (),
    ignore: Iterable[str] = (),
    published: bool = False,
) -> Screening:
    """`log` holds the training rows only. `inputs` overrules every reason but `ignore`."""
    target = log.channel(target).name
    known = _target_rows(log, target)
    ignored = {log.channel(name).name for name in ignore} - {target}
    chosen = list(dict.fromkeys(log.channel(name).name for name in inputs))
    if target in chosen:
        raise InputError(f'"{target}" is the target, so it cannot be an input as well.')

    derived = derived_channels(log, target)
    others = [channel for channel in log.channels if channel.name != target]
    reasons = {} if published else {n: why for n, why in derived.items() if n not in chosen}
    reasons |= dict.fromkeys(ignored, "Ignored on request.")
    if chosen:
        unlisted = [channel.name for channel in others if channel.name not in chosen]
        reasons = dict.fromkeys(unlisted, "Not among the inputs that were asked for.") | reasons
    else:
        rows = known[:: 1 + len(known) // SAMPLE_ROWS]
        left = [channel for channel in others if channel.name not in reasons]
        reasons |= _unhelpful(log, left, rows, published)

    candidates = [name for name in chosen or log.names if name != target and name not in reasons]
    if not candidates:
        why = " ".join(f'"{name}": {reason}' for name, reason in list(reasons.items())[:5])
        raise InputError(f'No channel is left to estimate "{target}" from. {why}'.strip())
    return Screening(
        candidates=candidates,
        excluded={name: reasons[name] for name in log.names if name in reasons},
        leaks=[name for name in candidates if name in derived],
    )


def _target_rows(log: Log, target: str) -> Indices:
    values = measured(log, target)
    known = np.flatnonzero(np.isfinite(values))
    if not len(known):
        raise InputError(f'The target "{target}" has no usable reading in the training rows.')
    if np.ptp(values[known]) == 0:
        raise InputError(
            f'The target "{target}" is constant ({values[known[0]]:g}) in the training rows, '
            "so there is nothing to learn."
        )
    return known


def _unhelpful(
    log: Log, channels: Sequence[Channel], rows: Indices, published: bool
) -> dict[str, str]:
    reasons, alive = {}, {}
    # Of two twins the first is kept, so those with a role go first.
    order = {role: place for place, role in enumerate(ROLES)}
    for channel in sorted(channels, key=lambda c: order.get(c.role or "", len(order))):
        values = readings(log, channel.name, rows)
        if channel.computed_from and not published:
            sources = " and ".join(f'"{name}"' for name in channel.computed_from)
            reasons[channel.name] = f"Redundant: computed from {sources}."
        elif reason := _lifeless(values) or _counter(values):
            reasons[channel.name] = reason
        else:
            alive[channel.name] = values
    if published:
        return {name: why for name, why in reasons.items() if not why.startswith("A counter")}
    return reasons | _twins(alive)


def _lifeless(values: Floats) -> str:
    present = values[np.isfinite(values)]
    if not len(present):
        return "Empty in the training rows."
    if len(present) < LEAST_PRESENT * len(values):
        return f"Missing in {1 - len(present) / len(values):.0%} of the training rows."
    usual = np.median(present)
    share = np.mean(present == usual)
    if share == 1:
        return f"Idle: constant at {usual:g} in the training rows."
    return f"Idle: {usual:g} in {share:.1%} of the training rows." if share >= IDLE_SHARE else ""


def _counter(values: Floats) -> str:
    """Row numbers, clocks and hour meters only tell the time, and later rows leave their range."""
    moves = np.diff(values[np.isfinite(values)])
    rises, falls = np.count_nonzero(moves > 0), np.count_nonzero(moves < 0)
    return "A counter: it only ever rises." if rises >= 20 and not falls else ""


def _twins(columns: dict[str, Floats]) -> dict[str, str]:
    if len(columns) < 2:
        return {}
    names = list(columns)
    values = np.array([_tamed(column) for column in columns.values()])
    alike = (_likeness(values) > TWIN_VALUES) & (_likeness(np.diff(values)) > TWIN_MOVES)
    reasons: dict[str, str] = {}
    for later, earlier in zip(*np.nonzero(np.tril(alike, -1)), strict=True):
        if names[earlier] not in reasons:
            reasons.setdefault(names[later], f'Redundant: it repeats "{names[earlier]}".')
    return reasons


def _tamed(values: Floats) -> Floats:
    """Without holes or spikes, which each of two twins has in its own places."""
    known = np.flatnonzero(np.isfinite(values))
    filled = np.interp(np.arange(-2, len(values) + 2), known, values[known])
    median: Floats = np.median(np.lib.stride_tricks.sliding_window_view(filled, 5), axis=1)
    return median


def _likeness(series: Floats) -> Floats:
    centred = series - series.mean(axis=1, keepdims=True)
    unit = centred / np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-300)
    likeness: Floats = np.abs(unit @ unit.T)
    return likeness
