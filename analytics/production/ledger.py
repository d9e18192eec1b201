"""Every row's cubic metres and seconds, and their sums over any stretches of time."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np
import pandas as pd

from analytics.arrays import Floats, Indices
from analytics.production.states import State


class Source(IntEnum):
    """Where a row's production comes from."""

    MEASURED = 0
    CORRECTED = 1  # for the gauge's offset, drift or span, a spike or a dropout
    FILLED = 2  # by a sensor
    UNMETERED = 3
    EXCLUDED = 4  # by the engineer


VOLUMES = ["measured_m3", "corrected_m3", "filled_m3"]
STATE_HOURS = {state: f"{state.name.lower()}_h" for state in State}
LOGGED_HOURS = [*STATE_HOURS.values(), "excluded_h"]


@dataclass(frozen=True)
class Ledger:
    """One value for each row of a log. The flow is in m³/h, as is the production."""

    time: Floats
    seconds: Floats
    state: Indices
    source: Indices
    flow: Floats
    production: Floats
    # 1 at the row where a swing ends; all NaN if swings cannot be counted.
    swing_ends: Floats

    def totals(self, starts: Floats, ends: Floats) -> pd.DataFrame:
        """A row for each stretch. A volume is NaN, never zero, where nothing was metered."""
        table = self._so_far(ends) - self._so_far(starts)
        table["hours"] = (ends - starts) / 3600
        table["logged_h"] = table[LOGGED_HOURS].sum(axis=1)
        table["unlogged_h"] = (table["hours"] - table["logged_h"]).clip(lower=0)
        table["volume_m3"] = table[VOLUMES].sum(axis=1)
        table["metered_h"] = table["logged_h"] - table["unmetered_h"] - table["excluded_h"]
        table.loc[table["metered_h"] < 1e-6, ["volume_m3", *VOLUMES]] = np.nan
        table.loc[table["logged_h"] < 1e-6, "swings"] = np.nan
        return table.round(6)

    def _so_far(self, times: Floats) -> pd.DataFrame:
        """A row that straddles one of the times is shared out, but a swing stays whole."""
        rows = (np.searchsorted(self.time, times, side="right") - 1).clip(0)
        part = ((times - self.time[rows]) / np.maximum(self.seconds[rows], 1e-9)).clip(0, 1)
        table = pd.DataFrame(
            {name: s[rows] + part * (s[rows + 1] - s[rows]) for name, s in self._sums.items()}
        )
        swings = np.concatenate([[0], np.cumsum(self.swing_ends)])
        return table.assign(swings=swings[np.searchsorted(self.time, times)])

    @cached_property
    def _sums(self) -> dict[str, Floats]:
        hours = self.seconds / 3600
        volume = np.nan_to_num(self.production * hours)
        excluded = self.source == Source.EXCLUDED
        counted = np.where(excluded, 0, hours)
        dredging = (self.state == State.DREDGING) & (self.source <= Source.FILLED)
        amounts = {
            **{name: volume * (self.source == code) for code, name in enumerate(VOLUMES)},
            **{name: counted * (self.state == state) for state, name in STATE_HOURS.items()},
            "excluded_m3": volume * excluded,
            "excluded_h": hours * excluded,
            "unmetered_h": hours * (self.source == Source.UNMETERED),
            "metered_dredging_h": hours * dredging,
            "mixture_m3": np.nan_to_num(self.flow * hours) * dredging,
        }
        return {name: np.concatenate([[0], np.cumsum(each)]) for name, each in amounts.items()}
