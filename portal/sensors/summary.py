"""Where a vessel's sensor stands, for its own page and for the vessel's dashboard."""

from dataclasses import dataclass
from typing import Any

from portal.datasets.models import LogVersion
from portal.projects.models import Assignment
from portal.sensors.material import logs_to_learn, unseen_rows
from portal.sensors.models import SensorVersion, Training
from portal.sensors.scoring import current_scores
from portal.sensors.training import latest_training

# A day's error this many times the one that it was built with calls for a look.
WORSE = 2


@dataclass(frozen=True)
class Summary:
    active: SensorVersion | None
    training: Training | None
    # The logs that the next training would learn from, if there is anything new in them.
    to_learn: list[LogVersion]
    last_day: dict[str, Any] | None

    @property
    def has_worsened(self) -> bool:
        day, active = self.last_day, self.active
        if not day or not active or day["unit"] != active.error_unit:
            return False
        return bool(day["mae"] > WORSE * active.mae)


def summary_of(assignment: Assignment) -> Summary:
    active = SensorVersion.objects.active_on(assignment)
    logs, last, days = logs_to_learn(assignment, active), latest_training(assignment), []
    if active:
        # The same data would give the same sensor, and the same outcome.
        tried = [last.run.version_id, *last.run.earlier] if last and last.outcome else []
        if tried == [log.pk for log in logs] or not any(unseen_rows(active, log) for log in logs):
            logs = []
        days = [
            day | {"unit": score.unit}
            for score in current_scores(assignment)
            for day in score.figures.get("days", [])
            if score.sensor == active and day["day"]
        ]
    last_day = max(days, key=lambda day: (day["day"], day["rows"]), default=None)
    return Summary(active, last, logs, last_day)
