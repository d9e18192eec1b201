"""What the numbers on a log's time axis mean."""

from typing import Literal
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict

from analytics.arrays import Array, Floats

HOUR = 3600
DAY = 24 * HOUR


class Clock(BaseModel):
    """Times are seconds since 1970 (`dates`), elapsed `seconds`, or row numbers from 1 (`rows`).

    Dates with a `zone` are true instants. Without one they are the file's wall clock.
    """

    model_config = ConfigDict(frozen=True)

    kind: Literal["dates", "seconds", "rows"]
    zone: str | None = None

    @property
    def zone_name(self) -> str | None:
        if self.zone and self.zone.startswith(("Etc/GMT+", "Etc/GMT-")):
            # The zone database writes these signs the other way round.
            return f"UTC{-int(self.zone.removeprefix('Etc/GMT')):+}"
        return self.zone

    @property
    def axis_title(self) -> str:
        dated = f"Time ({self.zone_name})" if self.zone else "Time"
        return {"dates": dated, "seconds": "Time (s)", "rows": "Row"}[self.kind]

    def stamps(self, time: Floats) -> pd.DatetimeIndex:
        """The dates of a `dates` clock, in its zone."""
        stamps = pd.DatetimeIndex(np.rint(time * 1e6).astype("int64").astype("datetime64[us]"))
        return stamps.tz_localize("UTC").tz_convert(self.zone) if self.zone else stamps

    def labels(self, time: Floats) -> Array:
        """Times as tables show them: ISO 8601, seconds or row numbers."""
        if self.kind != "dates":
            return time.astype("int64") if self.kind == "rows" else time
        stamps = self.stamps(time)
        wall = stamps.tz_localize(None).to_numpy()
        fractions = stamps.microsecond.to_numpy()
        unit: Literal["s", "ms", "us"] = (
            "us" if (fractions % 1000).any() else "ms" if fractions.any() else "s"
        )
        text = np.datetime_as_string(wall, unit=unit)
        if not self.zone:
            return text
        minutes = (wall - stamps.tz_convert(None).to_numpy()) // np.timedelta64(1, "m")
        distinct, which = np.unique(minutes, return_inverse=True)
        offsets = [f"{'-' if m < 0 else '+'}{abs(m) // 60:02}:{abs(m) % 60:02}" for m in distinct]
        return np.asarray(np.strings.add(text, np.array(offsets, dtype=str)[which]))


def known_zone(name: str) -> str:
    """A validator for an option that names a time zone."""
    try:
        ZoneInfo(name)
    except KeyError, ValueError, OSError:
        raise ValueError("must be a time zone such as Europe/Amsterdam or UTC") from None
    return name
