"""Which of a vessel's logs its next sensor learns from."""

from analytics.logs.channels.roles import GAUGE_ROLES
from analytics.logs.log import GAP_STEPS
from portal.datasets.models import LogVersion
from portal.projects.models import Assignment
from portal.sensors.models import SensorVersion

# Logs that hold nothing new are added up to this many rows in all: a month at a row every 8 s.
ENOUGH_ROWS = 330_000
MOST_LOGS = 100


def current_logs(assignment: Assignment) -> list[LogVersion]:
    """The newest first: by their dates, and after those by when they were uploaded."""
    kept = assignment.datasets.filter(deleted_at=None).order_by("-pk")
    logs = [each.current for each in kept.select_related("current__dataset") if each.current]
    return sorted(logs, key=lambda log: -log.end if log.clock_kind == "dates" else 0)


def logs_to_learn(assignment: Assignment, old: SensorVersion | None) -> list[LogVersion]:
    """The newest log that has the target, and then those that lead up to it."""
    chosen: list[LogVersion] = []
    for log in current_logs(assignment):
        if _has_target(log, old) and (not chosen or _leads_up_to(log, chosen)):
            room = ENOUGH_ROWS - sum(each.rows for each in chosen)
            if chosen and log.rows > room and not (old and unseen_rows(old, log)):
                break
            chosen.append(log)
    return chosen[:MOST_LOGS]


def unseen_rows(old: SensorVersion, log: LogVersion) -> float:
    """About how many of the log's rows lie after all that the sensor learnt from."""
    about = old.load().about
    if old.run and old.run.version.data_hash == log.data_hash:
        return 0
    if not log.clock_kind == about.clock.kind == "dates" or log.start > about.trained_until:
        return log.rows
    return log.rows * max(log.end - about.trained_until, 0) / max(log.end - log.start, log.step)


def target_name(log: LogVersion, sensor: SensorVersion) -> str | None:
    """The log's own header for what the sensor estimates."""
    names = [channel.name for channel in log.channels]
    alike = (c.name for c in log.channels if c.role == sensor.target_role)
    return sensor.target if sensor.target in names else next(alike, None)


def _has_target(log: LogVersion, old: SensorVersion | None) -> bool:
    """Roles are asked first, since they open no file and the vessel's page asks of every log."""
    if old:
        return old.target_role in log.roles or target_name(log, old) is not None
    return bool(set(log.roles) & set(GAUGE_ROLES[:2]))


def _leads_up_to(log: LogVersion, later: list[LogVersion]) -> bool:
    newest = later[0]
    return (
        log.clock_kind == "dates"
        and log.clock == newest.clock
        and log.start < later[-1].start
        # A sensor runs at one rate, and would take much slower rows for gaps.
        and max(log.step / newest.step, newest.step / log.step) < GAP_STEPS / 2
        # A log with few of the channels would make them all look unreliable.
        and len(set(log.roles) & set(newest.roles)) >= 0.8 * len(newest.roles)
        and log.dataset.simulated == newest.dataset.simulated
    )
