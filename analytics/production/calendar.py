"""The hours, shifts and days that a log covers, on the project's clock."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

import numpy as np
import pandas as pd

from analytics.arrays import Floats
from analytics.errors import InputError
from analytics.logs.clock import DAY, Clock
from analytics.logs.log import Log

MOST_DAYS = 5 * 366


@dataclass(frozen=True)
class Calendar:
    """Edges are times on the log's axis, from at or before `start` to at or after `end`."""

    clock: Clock
    start: float
    end: float

    def edges(self, times_of_day: Sequence[str]) -> Floats:
        first, last = self._wall(np.array([self.start, self.end])).normalize()
        margin = pd.Timedelta(days=1)
        days = pd.date_range(first - margin, last + margin).to_numpy()
        offsets = pd.to_timedelta([f"{time}:00" for time in times_of_day]).to_numpy()
        return self._covering(np.unique(self._seconds((days[:, None] + offsets).ravel())))

    def days(self) -> Floats:
        return self.edges(["00:00"])

    def hours(self) -> Floats:
        """Counted from midnight, so that the day the clocks change has 23 or 25."""
        days = self.days()
        return self._covering(np.arange(days[0], days[-1] + 3600, 3600))

    def time_of(self, moment: datetime) -> float:
        """A date without a zone is on the project's clock."""
        if moment.tzinfo and self.clock.zone:
            return moment.timestamp()
        return float(self._seconds(np.array([np.datetime64(moment.replace(tzinfo=None))]))[0])

    def names(self, time: Floats) -> list[str]:
        """As "2026-06-01 06:00", or "Day 1 06:00" in a log that only counts seconds."""
        wall = self._wall(time)
        if self.clock.kind == "dates":
            return list(wall.strftime("%Y-%m-%d %H:%M"))
        return [f"Day {t // DAY + 1:.0f} {at:%H:%M}" for t, at in zip(time, wall, strict=True)]

    def name(self, time: float) -> str:
        return self.names(np.array([time]))[0]

    def _wall(self, time: Floats) -> pd.DatetimeIndex:
        return self.clock.stamps(time).tz_localize(None)

    def _seconds(self, wall: np.typing.NDArray[np.datetime64]) -> Floats:
        stamps = pd.DatetimeIndex(wall).tz_localize(
            self.clock.zone or "UTC", np.ones(len(wall), dtype=bool), "shift_forward"
        )
        return (stamps - pd.Timestamp(0, tz="UTC")).total_seconds().to_numpy()

    def _covering(self, edges: Floats) -> Floats:
        first = np.searchsorted(edges, self.start, side="right") - 1
        return edges[first : max(first + 1, np.searchsorted(edges, self.end - 1e-3)) + 1]


def project_clock(clock: Clock, time_zone: str | None) -> Clock:
    """Dates that name no zone are taken to be local time already."""
    return Clock(kind="dates", zone=time_zone) if clock.zone and time_zone else clock


def calendar_of(log: Log, time_zone: str | None) -> Calendar:
    clock = project_clock(log.clock, time_zone)
    calendar = Calendar(clock, float(log.time[0]), float(log.time[-1] + log.step))
    if calendar.end - calendar.start > MOST_DAYS * DAY:
        first, last = clock.labels(log.time[[0, -1]])
        raise InputError(
            f"The log runs from {first} to {last}, and production is worked out for at most "
            "five years at a time. If one of these times is wrong, remove its row."
        )
    return calendar
