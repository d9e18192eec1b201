"""From inputs to the table that a sensor's models read. Every row is made from the past alone.

All of it is written in the part of NumPy that `tracing` follows, so it is also the ONNX graph.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from analytics.arrays import Floats, Indices, Mask
from analytics.logs.cleaning.recipe import Cleaning
from analytics.logs.cleaning.steps import HISTORY
from analytics.sensor.inputs import Habits, Watched, any_of, watch
from analytics.sensor.laws import LEAST_SPEED, Law
from analytics.sensor.windows import Recent, Trail, previous
from analytics.sensor.zeroing import SOIL, QuietSign

# The windows over a law's readings, in ticks either side of its delay.
LAW_EDGES = np.array([-5.0, -3, -2, -1, 0, 1, 2, 3, 5, 9, 21, 81])
# As shares above a law's water curve: what slurry and wear can do, and what only a fault can.
LIKELY = (-0.3, 1.0)
POSSIBLE = (-0.6, 1.6)
MOST_INPUTS = 48
MOST_LAWS = 32
LEAST_PACE = 0.2
SHORTEST_GAP = 30.0  # s
# Soil in a line that stands still settles away from the gauge, as if it flowed at this pace.
SETTLING = 0.02

Kind = Literal["law", "zero", "level", "change"]


@dataclass(frozen=True)
class Column:
    kind: Kind
    inputs: frozenset[int]
    spare: bool = False


@dataclass(frozen=True)
class Signals:
    """The inputs at every row, and what the vessel is doing."""

    time: Floats
    inputs: list[Watched]
    # Per input: missing, frozen, absurd by its law, or the speed of a pump that stands still.
    unusable: list[Mask]
    after_gap: Mask
    stopped: Mask
    # The flow as a share of the usual one, and the seconds that each row stands for.
    pace: Floats
    seconds: Floats

    @property
    def values(self) -> list[Floats]:
        return [each.values for each in self.inputs]


class Features(BaseModel):
    """Times are in the log's own unit: seconds, or rows where it has no clock."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    cleaning: Cleaning
    habits: tuple[Habits, ...] = Field(min_length=1, max_length=MOST_INPUTS)
    step: float = Field(gt=0)
    # The finest window over a law's readings, and the ages at which an input's windows end.
    tick: float = Field(gt=0)
    ages: tuple[float, ...] = Field(min_length=2, max_length=64)
    # Inputs whose sign is only a direction, as a swing speed's is.
    folded: tuple[int, ...] = Field((), max_length=MOST_INPUTS)
    velocity: int | None = None
    pump_speeds: tuple[int, ...] = Field((), max_length=MOST_LAWS)
    # The target is flow × concentration: models estimate the second, so the three agree.
    carried: bool = False
    laws: tuple[Law, ...] = Field((), max_length=MOST_LAWS)
    quiet: QuietSign | None = None

    @property
    def usual(self) -> list[float]:
        return [habits.usual for habits in self.habits]

    @property
    def best_law(self) -> Law:
        return max((law for law in self.laws if not law.spare), key=lambda law: law.correlation)

    @property
    def longest_pause(self) -> float:
        """The laws hold at any row rate, so a slower log than in training is not all gaps."""
        return max(self.cleaning.longest_pause, SHORTEST_GAP if self.laws else 0)

    @property
    def reach(self) -> float:
        """How far back a window can go, at the usual flow."""
        delays = [law.delay + (LAW_EDGES[-1] - LAW_EDGES[0]) * self.tick for law in self.laws]
        return float(max([self.ages[-1], *delays]))

    @property
    def history(self) -> float:
        """The time before a row that settles its values."""
        frozen = max(habits.frozen_after or 0 for habits in self.habits)
        rows = (HISTORY + frozen) * 2 * self.step
        zeroing = max(self.quiet.memories) + self.quiet.hold if self.quiet else 0
        settling = max(((law.delay + self.tick) / SETTLING for law in self.laws), default=0)
        return max(self.reach / (LEAST_PACE if self.laws else 1), zeroing, settling) + rows

    @cached_property
    def columns(self) -> list[Column]:
        columns = []
        for law in self.laws:
            columns += [Column("law", frozenset(law.inputs), law.spare)] * (len(LAW_EDGES) - 1)
            columns.append(Column("zero", frozenset(law.inputs), law.spare))
        for index in range(len(self.habits)):
            columns.append(Column("level", frozenset([index])))
            columns += [Column("change", frozenset([index]))] * (len(self.ages) - 1)
        return columns

    def signals(self, time: Floats, columns: Sequence[Floats], every_row: Indices) -> Signals:
        inputs = [watch(*each, every_row) for each in zip(columns, self.habits, strict=True)]
        unusable = [each.missing | each.frozen for each in inputs]
        never = every_row < 0
        movers = [*self.pump_speeds, *([] if self.velocity is None else [self.velocity])]
        slow = {i: inputs[i].values < LEAST_SPEED * self.usual[i] for i in movers}
        moving = any_of([~slow[i] & ~unusable[i] for i in movers], never)
        stopped = any_of(list(slow.values()), never) & ~moving
        for index in self.pump_speeds:
            unusable[index] = unusable[index] | slow[index]
        for law in (law for law in self.laws if not law.spare):
            excess = law.excess([each.values for each in inputs], self.usual)
            explained = any_of([unusable[index] for index in sorted(law.inputs)], stopped)
            absurd = ((excess < POSSIBLE[0]) | (excess > POSSIBLE[1])) & ~explained
            unusable[law.instrument] = unusable[law.instrument] | absurd

        pace = 0 * time + 1
        if (flow := self.velocity) is not None:
            relative = np.maximum(inputs[flow].values / self.usual[flow], LEAST_PACE)
            pace = np.where(inputs[flow].frozen & ~stopped, 1.0, relative)
        pause = time - previous(time)
        after_gap = (pause > self.longest_pause) | (every_row == 0)
        seconds = np.where(after_gap, self.step, np.maximum(pause, self.step / 1000))
        return Signals(time, inputs, unusable, after_gap, stopped, pace, seconds)

    def table(self, signals: Signals, every_row: Indices, rows: Indices) -> Floats:
        """Shaped (rows, columns). The row after a gap is so wide that no window gets past it."""
        parts = self.law_columns(signals, every_row, rows) if self.laws else []
        ages = np.array(self.ages)
        widths = np.where(signals.after_gap, self.reach, signals.seconds)
        trail = Trail(widths, rows, ages[:-1], ages[1:])
        for index, values in enumerate(signals.values):
            values = (np.abs(values) if index in self.folded else values) - self.usual[index]
            level = values[rows][:, None]
            parts += [level, trail.means(values) - level]
        return np.concatenate(parts, axis=1)

    def absent(self, signals: Signals, rows: Indices, bridged: Sequence[int] = ()) -> Mask:
        """Shaped (rows, inputs). After a long absence the nearest windows take time to refill."""
        settling = Recent(signals.time, rows, min(self.ages[-1], 6 * self.tick))
        absent = []
        for index, each in enumerate(signals.inputs):
            unusable = signals.unusable[index]
            if index in bridged:
                unusable = unusable & previous(unusable)
            gone = np.where(each.lost | (each.frozen & ~signals.stopped), 1.0, 0.0)
            lately = settling.sums(gone) > 0.5
            absent.append(((unusable[rows] | lately) & ~signals.stopped[rows])[:, None])
        return np.concatenate(absent, axis=1)

    def left_in_pipe(self, signals: Signals, rows: Indices) -> Floats:
        """What the best law read before the pumps stopped, as it creeps past the gauge."""
        law = self.best_law
        excess = np.clip(law.excess(signals.values, self.usual), *LIKELY)
        unsound = any_of([signals.unusable[i] for i in sorted(law.inputs)], signals.stopped)
        pace = signals.pace
        if self.velocity is not None:
            pace = np.maximum(signals.values[self.velocity] / self.usual[self.velocity], SETTLING)
        widths = np.where(signals.after_gap, self.reach, signals.seconds * pace)
        near = np.array([law.delay])
        trail = Trail(widths, rows, near, near + self.tick)
        return trail.means(np.where(unsound, 0.0, excess / law.gain))[:, 0]

    def window_of(self, law: Law, window: int, table: Floats) -> Floats:
        """The law's reading in the window that starts at this place in LAW_EDGES."""
        return table[:, self.laws.index(law) * len(LAW_EDGES) + window]

    def discord(self, table: Floats) -> Floats:
        """The furthest that a law has lately read from the best, as a share of its water curve."""
        oldest = len(LAW_EDGES) - 2
        best = self.window_of(self.best_law, oldest, table)
        apart = [
            (law.gain * np.abs(self.window_of(law, oldest, table) - best))[:, None]
            for law in self.laws
            if not law.spare
        ]
        furthest: Floats = np.max(np.concatenate(apart, axis=1), axis=1)
        return furthest

    def _clear_water(self, signals: Signals, every_row: Indices) -> Mask:
        if self.quiet is None:
            return every_row < 0
        sign = signals.inputs[self.quiet.input]
        doubtful = signals.after_gap | signals.stopped | sign.lost | sign.frozen
        return self.quiet.holds(sign.values, signals.time, doubtful, every_row)

    def law_columns(self, signals: Signals, every_row: Indices, rows: Indices) -> list[Floats]:
        """For each law, its readings around its delay, less their zero; and that zero."""
        widths = np.where(signals.after_gap, self.reach, signals.seconds * signals.pace)
        trails = {}
        for delay in sorted({law.delay for law in self.laws}):
            near = np.maximum(delay + self.tick * LAW_EDGES[:-1], 0)
            trails[delay] = Trail(widths, rows, near, near + self.tick * np.diff(LAW_EDGES))
        clear = self._clear_water(signals, every_row)
        spans = [Recent(signals.time, rows, m) for m in self.quiet.memories] if self.quiet else []
        columns = []
        for law in self.laws:
            excess = np.clip(law.excess(signals.values, self.usual), *LIKELY)
            reading = np.where(signals.stopped, 0.0, excess / law.gain)
            unsound = any_of([signals.unusable[i] for i in sorted(law.inputs)], excess > SOIL)
            seconds = np.where(clear & ~unsound, signals.seconds, 0.0)
            zero = self.quiet.zero(reading, seconds, spans) if self.quiet else 0 * reading[rows]
            columns += [trails[law.delay].means(reading) - zero[:, None], zero[:, None]]
        return columns
