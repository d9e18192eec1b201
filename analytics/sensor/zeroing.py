"""Clear water re-zeroes the laws without a gauge: whatever they read then is their bias.

The sensor learns from the training gauge which input announces clear water by going quiet, so
this works on a log with no recognised channel too.
"""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from analytics.arrays import Floats, Indices, Mask
from analytics.sensor.windows import Recent

HOLDS = (30.0, 50.0, 80.0)  # s
QUIET_SHARES = (0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.45)
# The mean distance from its level that the target may keep in clear water, in standard deviations.
MOST_SCATTER = 0.2
# What counts is in how many spells of this many seconds there is some clear water.
SPELL = 1200
FEWEST_SPELLS = 2
MEMORIES = (6 * 3600.0, 2 * 3600.0, 1800.0)
PRIOR = 150.0
# No bias lifts a signal this share above its water curve: the water was not clear after all.
SOIL = 0.15


class QuietSign(BaseModel):
    """Water is clear once an input has stayed within ±`limit` for `hold` seconds."""

    model_config = ConfigDict(frozen=True)

    input: int
    limit: float
    hold: float
    # The zero of each span, in seconds, is drawn towards that of the one before by `prior`
    # seconds' worth of clear water. The defaults are those of files that do not say.
    memories: tuple[float, ...] = Field((6 * 3600.0, 3600.0), min_length=1, max_length=4)
    prior: float = Field(100.0, gt=0)

    def holds(self, values: Floats, time: Floats, doubtful: Mask, rows: Indices) -> Mask:
        """A `doubtful` row, such as the first after a gap, starts the wait again."""
        loud = np.where(doubtful | (np.abs(values) > self.limit), 1.0, 0.0)
        return Recent(time, rows, self.hold).sums(loud) < 0.5

    def zero(self, reading: Floats, clear_seconds: Floats, spans: Sequence[Recent]) -> Floats:
        """What a law has read on clear water, by the `spans` of the `memories`."""
        zero: Floats = np.zeros(1)
        for span in spans:
            total, seconds = span.sums(reading * clear_seconds), span.sums(clear_seconds)
            zero = (total + self.prior * zero) / (seconds + self.prior)
        return zero


def find_quiet_sign(
    inputs: Mapping[int, Floats], time: Floats, doubtful: Mask, target: Floats, rows: Indices
) -> tuple[QuietSign, float] | None:
    """The sign that best marks the `rows` where the target lies still at its lowest; that level."""
    values = target[rows]
    spread, low = values.std(), np.quantile(values, 0.3)
    found = []
    for index, column in inputs.items():
        sizes = np.abs(column[rows])
        for limit in np.unique(np.quantile(sizes, QUIET_SHARES)):
            if limit >= np.median(sizes) / 2 or np.median(values[sizes <= limit]) > low:
                continue
            for hold in HOLDS:
                sign = QuietSign(
                    input=index, limit=limit, hold=hold, memories=MEMORIES, prior=PRIOR
                )
                quiet = sign.holds(column, time, doubtful, rows)
                spells = len(np.unique(time[rows[quiet]] // SPELL))
                if spells >= FEWEST_SPELLS and quiet.sum() >= 10:
                    level = float(np.median(values[quiet]))
                    scatter = np.abs(values[quiet] - level).mean() / spread
                    found.append((scatter, spells * math.sqrt(quiet.mean()), sign, level))
    purest = min((scatter for scatter, *_ in found), default=np.inf)
    pure = [each for each in found if each[0] <= min(1.25 * purest + 0.015, MOST_SCATTER)]
    most = max((extent for _, extent, *_ in pure), default=0)
    # Of those that find nearly as much, the strictest is the least likely to be fooled later.
    ample = [each[2:] for each in pure if each[1] >= 0.8 * most]
    usual = {index: np.median(np.abs(column[rows])) for index, column in inputs.items()}
    return min(ample, key=lambda each: each[0].limit / usual[each[0].input], default=None)
