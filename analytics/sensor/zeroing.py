"""Clear water re-zeroes the laws without a gauge: whatever they read then is their bias.

The sensor learns from the training gauge which input announces clear water by going quiet, so
this works on a log with no recognised channel too.
"""

from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel, ConfigDict

from analytics.arrays import Floats, Indices, Mask
from analytics.sensor.windows import recent_sums

HOLDS = (30.0, 50.0, 80.0)  # s
QUIET_SHARES = (0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.45)
# The mean distance from its level that the target may keep in clear water, in standard deviations.
MOST_SCATTER = 0.2
FEWEST_SPELLS = 2
# The zero of the last hours, drawn towards that of a longer span by so many seconds' worth.
MEMORIES = (6 * 3600.0, 1.5 * 3600.0)
PRIOR = 40.0


class QuietSign(BaseModel):
    """Water is clear once an input has stayed within ±`limit` for `hold` seconds."""

    model_config = ConfigDict(frozen=True)

    input: int
    limit: float
    hold: float

    def holds(self, inputs: Sequence[Floats], time: Floats, doubtful: Mask, rows: Indices) -> Mask:
        """A `doubtful` row, such as the first after a gap, starts the wait again."""
        loud = np.where(doubtful | (np.abs(inputs[self.input]) > self.limit), 1.0, 0.0)
        return recent_sums(loud, time, rows, self.hold) < 0.5


def find_quiet_sign(
    inputs: Sequence[Floats], time: Floats, doubtful: Mask, target: Floats, rows: Indices
) -> tuple[QuietSign, float] | None:
    """The sign that best marks the `rows` where the target lies still at its lowest; that level."""
    values = target[rows]
    spread, low = values.std(), np.quantile(values, 0.3)
    found = []
    for index, column in enumerate(inputs):
        sizes = np.abs(column[rows])
        for limit in np.unique(np.quantile(sizes, QUIET_SHARES)):
            if np.median(values[sizes <= limit]) > low:
                continue
            for hold in HOLDS:
                sign = QuietSign(input=index, limit=limit, hold=hold)
                quiet = sign.holds(inputs, time, doubtful, rows)
                spells = np.count_nonzero(quiet[1:] & ~quiet[:-1])
                if spells >= FEWEST_SPELLS and quiet.sum() >= 10:
                    level = float(np.median(values[quiet]))
                    scatter = np.abs(values[quiet] - level).mean() / spread
                    found.append((scatter, quiet.sum(), sign, level))
    purest = min((scatter for scatter, *_ in found), default=np.inf)
    pure = [each for each in found if each[0] <= min(1.2 * purest + 0.01, MOST_SCATTER)]
    return max(pure, key=lambda each: each[1])[2:] if pure else None


def zero_of(reading: Floats, clear_seconds: Floats, time: Floats, rows: Indices) -> Floats:
    """What a law has lately read on clear water, as known at each of `rows`."""
    zero = 0 * time[rows]
    for memory in MEMORIES:
        total = recent_sums(reading * clear_seconds, time, rows, memory)
        zero = (total + PRIOR * zero) / (recent_sums(clear_seconds, time, rows, memory) + PRIOR)
    return zero
