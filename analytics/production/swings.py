"""Where each swing ends, and how far the dredger steps between them."""

import numpy as np

from analytics.arrays import Floats, Indices
from analytics.logs.log import Log
from analytics.production.signals import despiked, row_seconds
from analytics.production.states import PAUSE, readings
from analytics.series import interpolated, run_starts

SWING_SOURCES = ("swing_angle", "swing_distance", "heading", "swing_speed", "carriage_travel")
# A turn counts once the dredger has come back this share of its usual swing,
# and at least this many degrees or metres.
TURN_SHARE, LEAST_SWING = 0.25, 4.0
LEAST_STEP = 0.2  # m


def swing_ends(log: Log) -> Indices | None:
    """The row at which each swing ended; None if no channel shows the swings."""
    for role in SWING_SOURCES:
        values = readings(log, role)
        if np.isfinite(values).mean() > 0.5 and (ends := _ends(log, role, values)) is not None:
            return ends
    return None


def carriage_step(log: Log) -> float | None:
    """The metres that the carriage advances between swings."""
    _, moves = _carriage_moves(log, readings(log, "carriage_travel"))
    forward = moves[np.sign(moves) == np.sign(np.sign(moves).sum())]
    return abs(float(np.median(forward))) if len(forward) else None


def _ends(log: Log, role: str, values: Floats) -> Indices | None:
    """None if this channel shows no swing at all, as when its instrument is dead."""
    if role == "carriage_travel":
        rows, _ = _carriage_moves(log, values)
        return rows if len(rows) else None
    values = interpolated(despiked(values), log.time)
    if role == "swing_speed":
        if np.abs(values).sum() < 2 * abs(values.sum()):  # logged without its direction
            return None
        values = np.cumsum(values * row_seconds(log) / 60)
    elif role != "swing_distance":
        values = _unwrapped(log, readings(log, role))
    turns = _turns(log, values)
    return turns if len(turns) else None


def _unwrapped(log: Log, angle: Floats) -> Floats:
    """A heading that runs on past north. Spikes go first, or they could pass for a full turn."""
    radians = np.radians(angle)
    east, north = (interpolated(despiked(f(radians)), log.time) for f in (np.sin, np.cos))
    return np.degrees(np.unwrap(np.arctan2(east, north)))


def _turns(log: Log, position: Floats) -> Indices:
    hours = run_starts(log.time // 3600)
    ranges = np.maximum.reduceat(position, hours) - np.minimum.reduceat(position, hours)
    swung = ranges[ranges > LEAST_SWING]
    if not len(swung):
        return np.array([], dtype=int)
    least = max(LEAST_SWING, TURN_SHARE * float(np.median(swung)))
    every = max(1, int(4 / log.step))
    turns: list[int] = []
    way, furthest, furthest_row = 0, float(position[0]), 0
    for row, here in enumerate(position[::every].tolist()):
        if way * (here - furthest) > 0:
            furthest, furthest_row = here, row * every
        elif abs(here - furthest) > least:
            turns += [furthest_row] if way else []
            way, furthest, furthest_row = 1 if here > furthest else -1, here, row * every
    # No turn follows the last swing, so it counts if it is as wide as the one before.
    if len(turns) > 1:
        before, last = np.abs(np.diff(position[[*turns[-2:], furthest_row]]))
        turns += [furthest_row] if last > 0.95 * before else []
    # Through a pause the furthest point is a matter of noise: the swing ended on arriving.
    arrivals = [
        a + np.argmax(np.abs(position[a : b + 1] - position[b]) < least / 15)
        for a, b in zip([0, *turns], turns, strict=False)
    ]
    # A turn at the very edge of a gap was made while the logger was down.
    gaps = np.flatnonzero(np.diff(log.time) - row_seconds(log)[:-1] > PAUSE)
    unseen = np.isin(turns, gaps[:, None] + np.arange(-every, every + 2))
    return np.array(arrivals, dtype=int)[~unseen]


def _carriage_moves(log: Log, travel: Floats) -> tuple[Indices, Floats]:
    """The rows at which the carriage left a place where it had rested, and how far it went."""
    travel = interpolated(despiked(travel), log.time)
    earlier = np.interp(log.time - max(40, log.step), log.time, travel)
    resting = np.flatnonzero(np.abs(travel - earlier) < LEAST_STEP / 4)
    moves = np.diff(travel[resting])
    moved = np.abs(moves) > LEAST_STEP
    return resting[:-1][moved], moves[moved]
