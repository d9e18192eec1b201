"""The soil density that a vessel works out its concentration with, which the crew may change."""

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict, Field

from analytics.arrays import Floats
from analytics.logs.channels.facts import resolve_facts
from analytics.logs.channels.readings import measured_quantity
from analytics.logs.facts import Facts
from analytics.logs.log import Channel, Log

# A setting counts once it has been logged on most of so many rows, which a spike has not.
ROWS = 5
# In t/m³. Anything nearer to water is no soil's density.
LEAST_EXCESS = 0.1


class SoilSetting(BaseModel):
    """The densities, in t/m³, in whose terms a sensor learnt its target."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    water: float
    soil: float = Field(gt=0)

    @classmethod
    def of(cls, log: Log, target: Channel) -> SoilSetting | None:
        """None unless the vessel logs both the setting and a target that depends on it."""
        if target.role not in ("concentration", "production") or target.computed_from:
            return None
        known = resolve_facts(log, Facts())
        if not log.with_role("soil_density") or "soil_density" in known.assumed:
            return None
        return cls(water=known.water_density, soil=known.soil_density)

    def logged(self, log: Log) -> Floats:
        """The setting at each row, as known by then; its own where the log does not say."""
        if not log.with_role("soil_density"):
            return np.full(len(log), self.soil)
        readings = pd.Series(measured_quantity(log, "soil_density"))
        settled = readings[readings > self.water + LEAST_EXCESS].rolling(ROWS, 1).median()
        return settled.reindex(readings.index).ffill().fillna(self.soil).to_numpy()

    def factor(self, log: Log) -> Floats:
        """From the sensor's terms to those of each row."""
        return (self.soil - self.water) / (self.logged(log) - self.water)
