from datetime import datetime
from functools import cached_property
from typing import ClassVar

import pandas as pd
from django.db import models

from analytics.logs.clock import HOUR, Clock
from analytics.production.accounts import ADDITIVE, by_shift
from analytics.production.calendar import Calendar
from analytics.studies.production_report.options import ProductionOptions
from portal.projects.models import Assignment, Deletable
from portal.studies.models import Run


class Stretch(Deletable):
    """What the engineer says of a stretch of a vessel's time."""

    project_path: ClassVar[str] = "assignment__project"

    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="+")
    # Readings of the project's clock, stored as if they were UTC: see `clock_times`.
    start = models.DateTimeField("from")
    end = models.DateTimeField("until")

    class Meta:
        abstract = True
        ordering = ["-start"]

    def __str__(self) -> str:
        return f"{self.assignment}, {self.start:%Y-%m-%d %H:%M} to {self.end:%Y-%m-%d %H:%M}"

    @property
    def clock_times(self) -> tuple[datetime, datetime]:
        return self.start.replace(tzinfo=None), self.end.replace(tzinfo=None)


class Survey(Stretch):
    volume = models.FloatField("volume removed (m³)")

    @property
    def text(self) -> str:
        return f"{self.volume:.1f}"


class DelayNote(Stretch):
    text = models.CharField("cause", max_length=200)


class Logbook(models.Model):
    """A vessel's production and gauge faults over all its logs.

    It only saves reading the results again, and is made anew whenever `made_from` is outdated.
    """

    assignment = models.OneToOneField(
        Assignment, models.CASCADE, primary_key=True, related_name="+"
    )
    made_from = models.TextField()
    days = models.JSONField()
    hours = models.JSONField()
    # Rows of the gauge checks' `faults`, newest first; None if no check was made.
    faults = models.JSONField(null=True)
    last_hour = models.CharField(max_length=16, blank=True)
    production_runs = models.JSONField()
    gauge_run = models.PositiveBigIntegerField(null=True)
    simulated = models.BooleanField()

    def __str__(self) -> str:
        return f"Logbook of {self.assignment}"

    @property
    def shift_starts(self) -> list[str]:
        return ProductionOptions(**self.assignment.facts(ProductionOptions)).shift_starts.split(",")

    @cached_property
    def zone(self) -> str | None:
        """That of its days: the project's, or else its newest log's."""
        zoned = Run.objects.filter(pk__in=self.production_runs).exclude(version__clock_zone="")
        zones = zoned.order_by("-version__end").values_list("version__clock_zone", flat=True)
        return self.assignment.project.time_zone or zones.first()

    def hours_between(self, start: datetime, end: datetime) -> float:
        """Of two readings of its clock, so the day on which the clocks change has 23 or 25."""
        calendar = Calendar(Clock(kind="dates", zone=self.zone), 0, 0)
        return (calendar.time_of(end) - calendar.time_of(start)) / HOUR

    def table(self, name: str) -> pd.DataFrame:
        """`days`, `shifts` or `hours`, with NaN where there is no figure."""
        if name == "shifts":
            return by_shift(self.table("hours"), self.shift_starts)
        table = pd.DataFrame(getattr(self, name))
        return table.astype(dict.fromkeys(ADDITIVE, float) | {"period": "str"})
