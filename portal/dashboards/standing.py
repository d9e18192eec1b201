"""How each vessel stands: production, gauge and data, in a few queries for any fleet."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any

import pandas as pd
from django.db.models import Exists, OuterRef, QuerySet

from analytics.results.words import counted
from portal.dashboards.automatic import PRODUCTION
from portal.dashboards.logbooks import logbooks_of
from portal.dashboards.models import Logbook
from portal.datasets.models import Dataset
from portal.jobs.models import ACTIVE, State
from portal.projects.models import Assignment
from portal.studies.models import Run

RECENT = timedelta(hours=24)
# With fewer usable cells than this, a log deserves a look.
GOOD_DATA = 0.98


@dataclass(frozen=True)
class Health:
    """`tone` is a badge's class."""

    tone: str
    text: str


@dataclass(frozen=True)
class Standing:
    book: Logbook
    logs: list[Dataset]

    @property
    def assignment(self) -> Assignment:
        return self.book.assignment

    @cached_property
    def days(self) -> pd.DataFrame:
        return self.book.table("days")

    @cached_property
    def figures(self) -> dict[str, Any]:
        """Empty until some production has been worked out."""
        if self.days.empty:
            return {}
        total = self.days.drop(columns="period").sum(min_count=1)
        return {
            "volume": total["volume_m3"],
            "last_day": self.days["period"].iloc[-1],
            "last_volume": self.days["volume_m3"].iloc[-1],
            "dredging_share": dredging_share(total),
        }

    @property
    def gauge(self) -> Health:
        faults, last_hour = self.book.faults, self.book.last_hour
        if faults is None:
            return Health("", "Not checked")
        if not faults:
            return Health("good", "No fault found")
        since = f"{datetime.fromisoformat(last_hour) - RECENT:%Y-%m-%d %H:%M}" if last_hour else ""
        if recent := [fault for fault in faults if fault["until"] >= since]:
            return Health("bad", f"{counted(len(recent), 'fault')} in its last day")
        return Health("warn", counted(len(faults), "earlier fault"))

    @property
    def left_out(self) -> list[Dataset]:
        """Logs that show production, but have no dates or no study of it that went through."""
        return [log for log in self.logs if getattr(log, "left_out", False)]

    @property
    def data(self) -> Health:
        if self.left_out:
            return Health("bad", f"{counted(len(self.left_out), 'log')} not counted")
        if any(getattr(log, "has_set_aside", False) for log in self.logs):
            return Health("bad", "A file needs attention")
        versions = [log.current for log in self.logs if log.current]
        if not versions:
            return Health("", "No log yet")
        worst = min(versions, key=lambda version: version.usable_share)
        tone = "good" if worst.usable_share >= GOOD_DATA else "warn"
        return Health(tone, f"{worst.usable_percent} usable")


def dredging_share(total: pd.Series[float]) -> float:
    return float(100 * total["dredging_h"] / total["logged_h"])


def standings(assignments: QuerySet[Assignment]) -> list[Standing]:
    listed = list(assignments.select_related("vessel", "project").order_by("vessel__name", "pk"))
    logs: dict[int, list[Dataset]] = defaultdict(list)
    studied = Run.objects.filter(created_by=None, kind=PRODUCTION, version=OuterRef("current"))
    counting = studied.filter(
        deleted_at=None, job__state__in=(*ACTIVE, State.DONE), version__clock_kind="dates"
    )
    found = Dataset.objects.live().for_list().filter(assignment__in=listed)
    for log in found.annotate(left_out=Exists(studied) & ~Exists(counting)):
        logs[log.assignment_id].append(log)
    return [Standing(book, logs[book.pk]) for book in logbooks_of(listed)]
