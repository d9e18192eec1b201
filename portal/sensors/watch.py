"""A vessel's newest live rows, and what they say."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import TYPE_CHECKING

import numpy as np
from django.utils import timezone

from analytics.arrays import Floats
from analytics.logs.channels.facts import ASSUMED
from analytics.logs.clock import Clock
from analytics.physics.pipeline import deposit_velocity
from analytics.results.words import duration, listed
from portal.datasets.moments import moment_text
from portal.projects.models import Assignment
from portal.sensors.models import Feed, LiveRow, SensorVersion

if TYPE_CHECKING:
    from analytics.sensor.alarms import Check
    from analytics.sensor.blend import Estimates

SHOWN_SECONDS = 2 * 3600
STALE_AFTER = timedelta(minutes=5)
# A clock without a zone may lie this far behind UTC.
FURTHEST_ZONE = timedelta(hours=12)


@dataclass(frozen=True)
class Watch:
    sensor: SensorVersion
    clock: Clock
    time: Floats
    gauge: Floats
    velocity: Floats
    estimates: Estimates
    received_at: datetime
    # Whether any row that is kept has a reading: a gauge may have been dead for longer than shown.
    has_gauge: bool
    # In m/s; None while a fact that it needs is missing.
    deposit: float | None

    @property
    def newest(self) -> str:
        return moment_text(self.clock, self.time[-1])

    @property
    def staleness(self) -> str:
        """Why the rows do not show the present; empty if they do."""
        now = timezone.now()
        if (silence := now - self.received_at) > STALE_AFTER:
            return f"No row has arrived for {duration(silence.total_seconds())}."
        allowed = STALE_AFTER if self.clock.zone else STALE_AFTER + FURTHEST_ZONE
        age = now.timestamp() - self.time[-1]
        if self.clock.kind == "dates" and age > allowed.total_seconds():
            return f"Rows are arriving, but by its own time the newest is {duration(age)} old."
        return ""

    @property
    def checks(self) -> dict[str, Check]:
        from analytics.sensor import alarms

        if self.deposit is None:
            text = f"Enter {listed(_lacking(self.sensor.assignment))} to have the flow watched."
            flow = alarms.Check("unknown", "Deposit velocity not known", text)
        else:
            flow = alarms.flow_margin(self.time, self.velocity, self.deposit)
        gauge = alarms.Check("unknown", "No gauge reading", "No row has one to compare with.")
        if self.has_gauge:
            gauge = alarms.gauge_agreement(self.time, self.gauge, self.estimates, self.sensor.unit)
        inputs = alarms.input_health(self.time, self.estimates)
        return {"gauge": gauge, "flow": flow, "inputs": inputs}


def watch(assignment: Assignment) -> Watch | None:
    from analytics.sensor.blend import Estimates

    kept = LiveRow.objects.filter(feed=assignment.pk)
    posted_last = Feed.objects.filter(assignment=assignment).values("last_time")
    last = kept.filter(time__in=posted_last).select_related("feed", "sensor").first()
    if last is None:
        return None
    alike = assignment.sensors.filter(target=last.sensor.target, unit=last.sensor.unit)
    rows = kept.filter(time__range=(last.time - SHOWN_SECONDS, last.time), sensor__in=alike)
    fields = ("time", "gauge", "velocity", "estimate", "lower", "upper", "flag")
    table = np.array(list(rows.order_by("time").values_list(*fields)), dtype=float)
    time, gauge, velocity, estimate, lower, upper, flag = np.ascontiguousarray(table.T)
    return Watch(
        sensor=last.sensor,
        clock=last.feed.clock,
        time=time,
        gauge=gauge,
        velocity=velocity,
        estimates=Estimates(estimate, lower, upper, flag.astype(int)),
        received_at=last.received_at,
        has_gauge=kept.exclude(gauge=None).exists(),
        deposit=_deposit_velocity(assignment),
    )


def _deposit_velocity(assignment: Assignment) -> float | None:
    project, diameter = assignment.project, assignment.vessel.pipe_diameter
    if not diameter or not project.grain_size:
        return None
    water = project.water_density or ASSUMED["water_density"]
    return deposit_velocity(diameter, project.grain_size, water)


def _lacking(assignment: Assignment) -> list[str]:
    facts = {
        "the grain size in the project's settings": assignment.project.grain_size,
        "the pipe diameter in the vessel's facts": assignment.vessel.pipe_diameter,
    }
    return [name for name, value in facts.items() if not value]
