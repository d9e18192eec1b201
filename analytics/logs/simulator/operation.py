"""What the crew does: swing, step, change spuds, shift anchors, and stop for repairs."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.random import Generator

from analytics.arrays import Floats, Indices
from analytics.logs.simulator.vessel import Vessel

# Anchors are shifted after this many metres of advance.
ANCHOR_REACH = 45
MEAN_HOURS_BETWEEN_STOPS = 14


class Activity(IntEnum):
    DREDGING = 0
    STEPPING = 1
    SPUD_CHANGE = 2
    PUMPING_WATER = 3
    STOPPED = 4


@dataclass(frozen=True)
class Operation:
    activity: Indices
    swing_speed: Floats  # m/min, positive to starboard
    carriage: Floats  # m
    swings: Indices  # completed so far


class _Crew:
    """Fills in the ticks from first to last. `pace` is how fast they would swing at each."""

    def __init__(self, random: Generator, vessel: Vessel, pace: Floats, tick: float) -> None:
        self.random, self.vessel, self.pace, self.tick = random, vessel, pace, tick
        self.reach = np.concatenate([[0], np.cumsum(pace) * tick / 60])
        self.activity = np.zeros(len(pace), dtype=int)
        self.speed = np.zeros(len(pace))
        self.carriage_marks = [(0, 0.0)]
        self.swing_ends: list[int] = []
        self.now = 0
        self.position = 0.0

    def swing_to(self, position: float) -> None:
        if self.now >= len(self.pace):
            return
        way = np.sign(position - self.position)
        goal = self.reach[self.now] + abs(position - self.position)
        end = min(int(np.searchsorted(self.reach, goal)), len(self.pace))
        self.speed[self.now : end] = way * self.pace[self.now : end]
        self.position += way * (self.reach[end] - self.reach[self.now])
        self.now = end

    def spend(self, activity: Activity, shortest: float, longest: float) -> None:
        end = self.now + round(self.random.uniform(shortest, longest) / self.tick)
        self.activity[self.now : end] = activity
        self.now = end

    def move_carriage(self, to: float, activity: Activity, shortest: float, longest: float) -> None:
        self.carriage_marks.append((self.now, self.carriage_marks[-1][1]))
        self.spend(activity, shortest, longest)
        self.carriage_marks.append((self.now, to))

    def stop(self) -> None:
        """The line is flushed before the pumps stop, and brought up to speed afterwards."""
        self.spend(Activity.PUMPING_WATER, 240, 600)
        self.spend(Activity.STOPPED, 900, 5400)
        self.spend(Activity.PUMPING_WATER, 180, 400)

    def work_one_swing(self) -> None:
        vessel, started = self.vessel, self.now
        side = (-1) ** len(self.swing_ends) * vessel.cut_width / 2
        self.swing_to(self.position + self.random.uniform(0.1, 0.9) * (side - self.position))
        hours = 2 * (self.now - started) * self.tick / 3600
        if self.random.random() < hours / MEAN_HOURS_BETWEEN_STOPS:
            self.stop()
        self.swing_to(side)
        self.swing_ends.append(self.now)
        strokes, steps = divmod(len(self.swing_ends), vessel.steps_per_stroke + 1)
        if steps:
            self.move_carriage(steps * vessel.step, Activity.STEPPING, 8, 18)
            return
        self.move_carriage(0, Activity.SPUD_CHANGE, 150, 280)
        if strokes % round(ANCHOR_REACH / (vessel.step * vessel.steps_per_stroke)) == 0:
            self.spend(Activity.PUMPING_WATER, 600, 1300)


def operate(random: Generator, vessel: Vessel, pace: Floats, tick: float) -> Operation:
    crew = _Crew(random, vessel, pace, tick)
    while crew.now < len(pace):
        crew.work_one_swing()
    ticks = np.arange(len(pace))
    return Operation(
        activity=crew.activity,
        swing_speed=crew.speed,
        carriage=np.interp(ticks, *np.transpose(crew.carriage_marks)),
        swings=np.searchsorted(crew.swing_ends, ticks, side="right"),
    )
