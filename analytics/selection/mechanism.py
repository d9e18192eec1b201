"""The mechanism step: sets aside the channels that cannot help a model, each with its reason."""

from collections.abc import Iterable, Sequence

import numpy as np
from pydantic import BaseModel

from analytics.arrays import Floats, Indices
from analytics.errors import InputError
from analytics.logs.channels.readings import measured
from analytics.logs.channels.roles import ROLES
from analytics.logs.cleaning.steps import median_of_three
from analytics.logs.log import Channel, Log
from analytics.results.words import IGNORED
from analytics.selection.derived import derived_channels
from analytics.selection.sample import readings
from analytics.series import thinned

SAMPLE_ROWS = 6000
LEAST_PRESENT = 0.5
# A channel is idle if it keeps one value on this share of the rows.
IDLE_SHARE = 0.995
# Two channels are one measurement if their values, and also their moves, correlate this well.
TWIN_VALUES = 0.999
TWIN_MOVES = 0.98
# A counter rises on at least this many rows, and starts again only this seldom.
COUNTER_RISES = 20
COUNTER_RESTARTS = 0.002


class Screening(BaseModel):
    candidates: list[str]
    excluded: dict[str, str]
    # Candidates that derive from the gauge or the target, and were kept on request.
    leaks: list[str] = []
    # Those left out only because another channel reads alike.
    twins: list[str] = []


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
    reasons |= dict.fromkeys(ignored, IGNORED)
    twins: dict[str, str] = {}
    if chosen:
        unlisted = [channel.name for channel in others if channel.name not in chosen]
        reasons = dict.fromkeys(unlisted, "Not among the inputs that were asked for.") | reasons
    else:
        rows = thinned(known, SAMPLE_ROWS)
        left = [channel for channel in others if channel.name not in reasons]
        unhelpful, alive = _sift(log, left, rows, published)
        twins = {} if published else _twins(log, alive)
        reasons |= unhelpful | {n: f'Redundant: it repeats "{kept}".' for n, kept in twins.items()}

    candidates = [name for name in chosen or log.names if name != target and name not in reasons]
    if not candidates:
        why = " ".join(f'"{name}": {reason}' for name, reason in list(reasons.items())[:5])
        raise InputError(f'No channel is left to estimate "{target}" from. {why}'.strip())
    return Screening(
        candidates=candidates,
        excluded={name: reasons[name] for name in log.names if name in reasons},
        leaks=[name for name in candidates if name in derived],
        twins=[name for name in log.names if name in twins],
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


def _sift(
    log: Log, channels: Sequence[Channel], rows: Indices, published: bool
) -> tuple[dict[str, str], dict[str, Floats]]:
    """Why some channels cannot help, and the readings of the others."""
    reasons, alive = {}, {}
    # Of two twins the first is kept, so those with a role go first.
    order = {role: place for place, role in enumerate(ROLES)}
    for channel in sorted(channels, key=lambda c: order.get(c.role or "", len(order))):
        values = readings(log, channel.name, rows)
        if channel.computed_from and not published:
            sources = " and ".join(f'"{name}"' for name in channel.computed_from)
            reasons[channel.name] = f"Redundant: computed from {sources}."
        elif reason := _lifeless(values) or _of_idle_pump(log, channel, rows):
            reasons[channel.name] = reason
        elif not published and _is_counter(channel, values):
            reasons[channel.name] = "A counter: it only ever rises."
        else:
            alive[channel.name] = values
    return reasons, alive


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


def _of_idle_pump(log: Log, channel: Channel, rows: Indices) -> str:
    """Both must be low: a speed of zero beside a working pressure is a dead speed sensor."""
    pump = (channel.role or "").rpartition("_")[0]
    speed = log.with_role(f"{pump}_speed") if "pump" in pump else None
    if speed and _never_works(log, speed, rows) and _never_works(log, channel, rows):
        return "Idle: its pump stands still in the training rows."
    return ""


def _never_works(log: Log, channel: Channel, rows: Indices) -> bool:
    values = channel.to_standard(readings(log, channel.name, rows))
    least = ROLES[channel.role or ""].usual_low
    return bool(np.count_nonzero(values < least) > 100 * np.count_nonzero(values >= least))


def _is_counter(channel: Channel, values: Floats) -> bool:
    """Row numbers, clocks and hour meters only tell the time, and later rows leave their range."""
    moves = np.diff(_tamed(values))
    rises, falls = np.count_nonzero(moves > 0), np.count_nonzero(moves < 0)
    return bool(
        rises >= COUNTER_RISES and falls <= (0 if channel.role else COUNTER_RESTARTS * rises)
    )


def _twins(log: Log, columns: dict[str, Floats]) -> dict[str, str]:
    """Each channel that repeats an earlier one, with that one.

    Two pumps on one throttle turn alike, yet channels with their own roles are both kept.
    """
    if len(columns) < 2:
        return {}
    names = list(columns)
    values = np.array([_tamed(column) for column in columns.values()])
    alike = (_likeness(values) > TWIN_VALUES) & (_likeness(np.diff(values)) > TWIN_MOVES)
    twins: dict[str, str] = {}
    for later, earlier in zip(*np.nonzero(np.tril(alike, -1)), strict=True):
        roles = {log.channel(names[place]).role for place in (later, earlier)}
        if names[earlier] not in twins and (None in roles or roles == {"flow", "flow_velocity"}):
            twins.setdefault(names[later], names[earlier])
    return twins


def _tamed(values: Floats) -> Floats:
    """Without holes or spikes, which each of two twins has in its own places."""
    known = np.flatnonzero(np.isfinite(values))
    filled = np.interp(np.arange(-1, len(values) + 1), known, values[known])
    return median_of_three(filled[:-2], filled[1:-1], filled[2:])


def _likeness(series: Floats) -> Floats:
    centred = series - series.mean(axis=1, keepdims=True)
    unit = centred / np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-300)
    likeness: Floats = np.abs(unit @ unit.T)
    return likeness
