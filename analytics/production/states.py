"""What the dredger is doing, told from its flow, swing and cutter, with no use of the gauge.

The thresholds are physical and nothing is fitted, so every row is judged from the past alone.
"""

from enum import IntEnum

import numpy as np

from analytics.arrays import Floats, Indices, Mask
from analytics.logs.channels.readings import possible
from analytics.logs.channels.roles import GAUGE_ROLES, PUMPS
from analytics.logs.log import Log
from analytics.physics.pipeline import travelled

PUMP_SPEEDS = tuple(f"{pump}_speed" for pump in PUMPS)
SWING_ROLES = ("swing_speed", "swing_angle", "heading")
STATE_ROLES = ("flow_velocity", *PUMP_SPEEDS, "cutter_speed", *SWING_ROLES)

LEAST_VELOCITY = 1.0  # m/s
LEAST_PUMP_SPEED = 100.0  # rpm
LEAST_CUTTER_SPEED = 3  # rpm
LEAST_SWING_SPEED = 2.0  # m/min
# DQM logs the heading in whole degrees, so one degree may be mere flicker.
LEAST_TURN = 1.5
# A step takes less than this many seconds, and a spud change more, but less than the next.
PAUSE = 60
LONGEST_SPUD_CHANGE = 600
# The metres of water that carry the last soil past a gauge at the stern.
FLUSH_LENGTH = 300
USUAL_VELOCITY = 4.0  # m/s


class State(IntEnum):
    DREDGING = 0  # stepping included
    SPUD_CHANGE = 1
    PUMPING_WATER = 2
    STOPPED = 3

    @property
    def label(self) -> str:
        return self.name.replace("_", " ").capitalize()


def working_states(log: Log) -> Indices:
    """A State for each row. A spud change is known only once it has outlasted a step."""
    paused = standing_still(log)
    pause_so_far = log.time - last_time(log, ~paused) + PAUSE
    return np.select(
        [~pumping(log), cutter_off(log) | (pause_so_far > LONGEST_SPUD_CHANGE), paused],
        [State.STOPPED, State.PUMPING_WATER, State.SPUD_CHANGE],
        State.DREDGING,
    )


def clear_water(log: Log) -> Mask:
    """Rows at which only water passes the gauge: nothing has been cut for a pipe's length."""
    velocity = readings(log, "flow_velocity")
    metres = travelled(log.time, np.nan_to_num(velocity, nan=USUAL_VELOCITY))
    after_gap = np.diff(log.time, prepend=-np.inf) > 2 * PAUSE
    off = cutter_off(log)
    # A row that is not yet known to stand still may have been standing for a whole PAUSE.
    cut_until = np.maximum(
        last_time(log, ~off & ~standing_still(log)) - np.where(off, 0, PAUSE),
        last_time(log, after_gap),
    )
    flushed: Mask = metres - np.interp(cut_until, log.time, metres) > FLUSH_LENGTH
    return np.isin(working_states(log), [State.SPUD_CHANGE, State.PUMPING_WATER]) & flushed


def pumping(log: Log) -> Mask:
    """True unless the flow meter and the pumps say otherwise."""
    least = dict.fromkeys(PUMP_SPEEDS, LEAST_PUMP_SPEED) | {"flow_velocity": LEAST_VELOCITY}
    signs = [readings(log, role) / floor for role, floor in least.items()]
    return ~np.asarray(np.fmax.reduce(signs) < 1)


def cutter_off(log: Log) -> Mask:
    return np.abs(readings(log, "cutter_speed")) < LEAST_CUTTER_SPEED


def standing_still(log: Log) -> Mask:
    """Rows before which the dredger has not swung for a PAUSE, nor for two rows."""
    speed = np.abs(readings(log, "swing_speed"))
    swung = last_time(log, speed >= LEAST_SWING_SPEED)
    by_speed = (log.time - swung < PAUSE) | (swung >= log.time[np.arange(-2, len(log) - 2).clip(0)])
    motion = np.fmax(np.where(np.isnan(speed), np.nan, by_speed), _turned(log, "swing_angle"))
    # The hull also yaws in waves, so the heading is asked last.
    return np.asarray(np.where(np.isnan(motion), _turned(log, "heading"), motion) < 1)


def anything_logged(log: Log) -> Mask:
    """Rows at which some instrument tells of the work."""
    roles = (*GAUGE_ROLES, "flow", *STATE_ROLES)
    return np.asarray(np.any([np.isfinite(readings(log, role)) for role in roles], axis=0))


def swing_logged(log: Log) -> Mask:
    return np.asarray(np.any([np.isfinite(readings(log, role)) for role in SWING_ROLES], axis=0))


def readings(log: Log, role: str) -> Floats:
    """The possible readings of a quantity, in its standard unit; all NaN if the log lacks it."""
    channel = log.with_role(role)
    if channel is None:
        return np.full(len(log), np.nan)
    return channel.to_standard(possible(log, channel))


def last_time(log: Log, rows: Mask) -> Floats:
    """At each row, the time of the latest of `rows`, or else of the log's start."""
    return np.maximum.accumulate(np.where(rows, log.time, log.time[:1]))


def _turned(log: Log, role: str) -> Floats:
    """The furthest that an angle has been from here in the last PAUSE, in LEAST_TURNs."""
    angle, furthest = readings(log, role), np.full(len(log), np.nan)
    if not log.with_role(role):
        return furthest
    earlier = [np.searchsorted(log.time, log.time - lag, "right") - 1 for lag in (20, 40, PAUSE)]
    # Two rows alone may lie either side of a turn.
    for then in [*earlier, np.arange(len(log)) - 2]:
        turn = np.abs((angle - angle[then.clip(0)] + 180) % 360 - 180)
        furthest = np.fmax(furthest, np.where(then < 0, np.inf, turn))
    return np.asarray(furthest / LEAST_TURN)
