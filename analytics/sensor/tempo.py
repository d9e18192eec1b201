"""What a sensor loses on a log whose rows are further apart than those it learnt from."""

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from analytics.arrays import Floats

# A pause counts as longer than in training from this multiple on.
SLACK = 1.5
# In standard deviations of the target: the present row alone does about this well.
MOST_STALENESS = 0.6


class Tempo(BaseModel):
    """How far apart training rows were, and how fast the standardised target changed."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    pause: float = Field(gt=0)
    change_rate: float = Field(ge=0)

    @classmethod
    def of(cls, time: Floats, standard: Floats, tick: float) -> Tempo:
        """Changes are taken over two ticks, so that the gauge's noise is their lesser part."""
        known = np.isfinite(standard)
        change = np.interp(time[known] + 2 * tick, time[known], standard[known]) - standard[known]
        pause = float(np.quantile(np.diff(time), 0.95)) or tick
        return cls(pause=pause, change_rate=float(change.std()) / (2 * tick))

    def staleness(self, pause: Floats) -> Floats:
        """The RMS error that is added by a longer pause, in which the inputs went unseen."""
        added = np.minimum(self.change_rate * (pause - self.pause) / 2, MOST_STALENESS)
        return np.where(pause > SLACK * self.pause, added, 0.0)
