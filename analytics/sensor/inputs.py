"""A sensor's inputs, and the watch that is kept on them: missing, frozen, or out of their range."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from analytics.arrays import Floats, Indices, Mask
from analytics.logs.cleaning.recipe import Cleaning
from analytics.logs.cleaning.steps import LONGEST_REPAIR
from analytics.logs.log import Log
from analytics.sensor.windows import previous, rows_since
from analytics.series import run_starts

FEWEST_FROZEN_ROWS = 10
MOST_FROZEN_ROWS = 2000
MOST_RESTS = 4


class Habits(BaseModel):
    """How an input behaved in training, in its standard unit."""

    model_config = ConfigDict(frozen=True)

    usual: float
    low: float
    high: float
    # It is frozen once a reading has stood this long, unless that is one at which it often rests.
    frozen_after: int | None = Field(ge=1, le=MOST_FROZEN_ROWS)
    rests: tuple[float, ...] = Field(max_length=MOST_RESTS)
    # An input that is logged on fewer rows than the others is not missing in between.
    patience: int

    @classmethod
    def of(cls, column: Floats) -> Habits:
        present = column[np.isfinite(column)]
        if not len(present):
            return cls(usual=0, low=0, high=0, frozen_after=None, rests=(), patience=0)
        low, usual, high = np.quantile(present, [0.0005, 0.5, 0.9995])
        starts = run_starts(present)
        lengths = np.diff(starts, append=len(present))
        share = len(present) / len(column)
        long_run = np.quantile(lengths, 0.995, method="lower")
        limit = round(max(FEWEST_FROZEN_ROWS, 4 * long_run) / share)
        stood, times = np.unique(present[starts[lengths >= limit / 2]], return_counts=True)
        lively = limit <= MOST_FROZEN_ROWS and len(starts) >= 50
        return cls(
            usual=usual,
            low=low,
            high=high,
            frozen_after=limit if lively else None,
            rests=tuple(stood[np.argsort(-times)][: min(MOST_RESTS, np.count_nonzero(times > 1))]),
            patience=0 if share > 0.95 else LONGEST_REPAIR,
        )

    def excess(self, values: Floats, narrowest: float) -> Floats:
        """How far outside its range, which counts as at least `narrowest` × its usual value."""
        beyond: Floats = np.maximum(np.maximum(self.low - values, values - self.high), 0.0)
        return beyond / max(self.high - self.low, narrowest * abs(self.usual), 1e-12)


@dataclass(frozen=True)
class Watched:
    """One input at every row. `values` has no holes: a short one is held, a long one is usual."""

    values: Floats
    missing: Mask
    lost: Mask
    frozen: Mask


def read_inputs(cleaning: Cleaning, log: Log) -> list[Floats]:
    """Each input in its standard unit, NaN where it is absent, impossible or a spike."""
    return [
        rule.channel.to_standard(cleaning.stages(log, rule.channel.name).despiked)
        for rule in cleaning.channels
    ]


def watch(column: Floats, habits: Habits, every_row: Indices) -> Watched:
    age = rows_since(~np.isnan(column), every_row)
    last = column[np.maximum(every_row - age, 0)]
    lost = (age > LONGEST_REPAIR) | np.isnan(last)
    values = np.where(lost, habits.usual, last)
    frozen = every_row < 0
    if habits.frozen_after is not None:
        frozen = (rows_since(values != previous(values), every_row) >= habits.frozen_after) & ~lost
        for rest in habits.rests:
            frozen = frozen & (values != rest)
    return Watched(values, lost | (age > habits.patience), lost, frozen)


def any_of(masks: Sequence[Mask], none: Mask) -> Mask:
    for mask in masks:
        none = none | mask
    return none
