"""What the sections of the production page share."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from analytics.arrays import Floats
from analytics.logs.channels.facts import ResolvedFacts
from analytics.logs.log import Log
from analytics.production.calendar import Calendar
from analytics.production.ledger import Ledger, Source
from analytics.production.states import State
from analytics.results.result import Result
from analytics.studies.production_report.options import ProductionOptions


@dataclass(frozen=True)
class Page:
    result: Result
    log: Log
    options: ProductionOptions
    facts: ResolvedFacts
    ledger: Ledger
    calendar: Calendar
    # What cannot be shown -> what would unlock it.
    wants: dict[str, str] = field(default_factory=dict)

    def say(self, finding: str) -> None:
        self.result.findings.append(finding)

    @cached_property
    def total(self) -> dict[Any, Any]:
        return self.periods(np.array([self.calendar.start, self.calendar.end])).iloc[0].to_dict()

    @cached_property
    def days(self) -> pd.DataFrame:
        days = self.periods(self.calendar.days())
        return days.assign(period=days["period"].str.slice(stop=-len(" 00:00")))

    @cached_property
    def shifts(self) -> pd.DataFrame:
        return self.periods(self.calendar.edges(self.options.shift_starts.split(",")))

    @cached_property
    def hours(self) -> pd.DataFrame:
        return self.periods(self.calendar.hours())

    @cached_property
    def dredging_hours(self) -> Floats:
        """For each row, the hours that it adds to the dredging time."""
        counts = (self.ledger.state == State.DREDGING) & (self.ledger.source != Source.EXCLUDED)
        return np.where(counts, self.ledger.seconds / 3600, 0)

    def periods(self, edges: Floats) -> pd.DataFrame:
        return self.stretches(edges[:-1], edges[1:])

    def stretches(self, starts: Floats, ends: Floats) -> pd.DataFrame:
        """The ledger's totals, with names and rates."""
        table = self.ledger.totals(starts, ends)
        dredged = table["metered_dredging_h"].where(table["metered_dredging_h"] > 1 / 60)
        mixture = table["mixture_m3"].where(table["mixture_m3"] > 0)
        return table.assign(
            period=self.calendar.names(starts),
            until=self.calendar.names(ends),
            start=self.calendar.clock.labels(starts),
            end=self.calendar.clock.labels(ends),
            rate=table["volume_m3"] / dredged,
            flow=mixture / dredged,
            concentration=100 * table["volume_m3"] / mixture,
            per_swing=table["volume_m3"] / table["swings"].where(table["swings"] > 0),
        )

    def add_wants(self) -> None:
        if not self.wants:
            return
        rows = [{"missing": what, "needs": needs} for what, needs in self.wants.items()]
        columns = {"missing": "Not shown", "needs": "What would unlock it"}
        self.result.add_table("unlock", "What this page could also tell", columns, rows)


def rows_of(table: pd.DataFrame) -> list[dict[Any, Any]]:
    """Swings as whole numbers, which a column with holes cannot hold."""
    return [
        row | {"swings": int(row["swings"]) if np.isfinite(row["swings"]) else None}
        for row in table.to_dict("records")
    ]
