"""Live rows: estimating them as the end of one long log, and keeping the recent ones."""

from dataclasses import replace
from datetime import timedelta
from typing import TYPE_CHECKING

import numpy as np
from django.db import transaction
from django.utils import timezone

from analytics.arrays import Floats
from analytics.errors import InputError
from analytics.logs.channels import headers as header_words
from analytics.logs.channels.derive import derive
from analytics.logs.channels.readings import measured, measured_quantity
from analytics.logs.channels.understand import suggest
from analytics.logs.facts import Facts
from analytics.logs.log import Channel, Log, log_of
from analytics.results.words import quoted
from portal.projects.models import Assignment
from portal.quota import check_storage
from portal.sensors import posted
from portal.sensors.material import current_logs
from portal.sensors.models import Feed, LiveRow, SensorVersion

if TYPE_CHECKING:
    from analytics.sensor.saved import Sensor

MOST_POSTED_ROWS = 5000
MOST_HEADERS, LONGEST_HEADER = 2000, 500
MOST_KEPT_HEADERS = 300
MOST_KEPT_ROWS = 50_000
KEPT = timedelta(days=7)
DOUBLE = np.dtype("<f8")


def take_rows(assignment: Assignment, rows: posted.Rows) -> list[LiveRow]:
    """Rows that are sent again take the place of the first, so a retry does no harm."""
    version = SensorVersion.objects.active_on(assignment)
    if version is None:
        raise InputError(f"{assignment} has no active sensor. Build or activate one first.")
    sensor = version.load()
    known = _known_channels(assignment, sensor)
    sent = _useful_headers(rows, known, sensor)
    feed = Feed.objects.filter(assignment=assignment).first() or Feed(assignment=assignment)
    clock = posted.clock_of(rows, sensor.about.clock, assignment.project.time_zone)
    time = posted.times_of(rows, clock, feed.last_time)
    readings = posted.readings_of(rows, sent)

    if feed.last_time is None:
        # A feed that has begun is bounded, and a full project must not silence its alarms.
        check_storage(assignment.project, readings.nbytes, "Live rows")
    feed = _with_headers(assignment, sent)
    new = np.full((len(rows), len(feed.headers)), np.nan, DOUBLE)
    new[:, [feed.headers.index(header) for header in sent]] = readings
    past_time, past = _history(feed, time[0], sensor)
    columns = {
        header: column
        for header, column in zip(feed.headers, np.vstack([past, new]).T, strict=True)
        if header in sent or np.isfinite(column).any()
    }
    log = _understood(log_of(columns, np.append(past_time, time), clock), known, assignment, sensor)
    made = _estimated(log, new, sensor, feed, version)

    feed.clock_kind, feed.clock_zone, feed.last_time = clock.kind, clock.zone or "", time[-1]
    with transaction.atomic():
        feed.save(update_fields=["clock_kind", "clock_zone", "last_time"])
        feed.rows.filter(time__range=(time[0], time[-1])).delete()
        LiveRow.objects.bulk_create(made)
        if surplus := feed.rows.order_by("-pk").values_list("pk", flat=True)[MOST_KEPT_ROWS:][:1]:
            feed.rows.filter(pk__lte=surplus[0]).delete()
    return made


def prune_feeds() -> None:
    LiveRow.objects.filter(received_at__lt=timezone.now() - KEPT).delete()
    Feed.objects.filter(rows=None).exclude(last_time=None).delete()


def _known_channels(assignment: Assignment, sensor: Sensor) -> dict[str, Channel]:
    """What each header means to the sensor, or else in the vessel's newest log."""
    logged = [channel for log in current_logs(assignment)[:1] for channel in log.channels]
    channels = [*logged, sensor.target, *sensor.inputs]
    return {channel.name: channel for channel in channels if not channel.computed_from}


def _useful_headers(rows: posted.Rows, known: dict[str, Channel], sensor: Sensor) -> list[str]:
    """Those that this sensor reads, and those with a role, which the next version may read."""
    sent = dict.fromkeys(header for row in rows for header in row if header != "time")
    if len(sent) > MOST_HEADERS or max(map(len, sent), default=0) > LONGEST_HEADER:
        raise InputError(
            f"A post has at most {MOST_HEADERS:,} headers, of up to {LONGEST_HEADER} characters."
        )
    read = [channel.name for channel in sensor.inputs]
    useful = [
        header
        for header in sent
        if header in (*read, sensor.target.name)
        or (known[header].role if header in known else header_words.matches(header))
    ]
    if not useful:
        raise InputError(
            f"The rows have none of the channels that the sensor reads: {quoted(read)}."
        )
    return useful


@transaction.atomic
def _with_headers(assignment: Assignment, headers: list[str]) -> Feed:
    feed, _ = Feed.objects.select_for_update().get_or_create(assignment=assignment)
    if added := [header for header in headers if header not in feed.headers]:
        feed.headers += added
        if len(feed.headers) > MOST_KEPT_HEADERS:
            raise InputError(
                f"A vessel's live rows hold at most {MOST_KEPT_HEADERS} channels that can be used. "
                "Send fewer, or clear the live rows if the headers have changed."
            )
        feed.save(update_fields=["headers"])
    return feed


def _history(feed: Feed, start: float, sensor: Sensor) -> tuple[Floats, Floats]:
    """The times and readings that an estimate at `start` depends on, and one row more."""
    earlier = feed.rows.filter(time__lt=start).order_by("-time").values_list("time", "readings")
    if sensor.about.clock.kind == "rows":
        found = list(earlier[: int(sensor.history) + 2])
    else:
        edge = start - sensor.history
        found = [*earlier.filter(time__gte=edge), *earlier.filter(time__lt=edge)[:1]]
    blank = np.full(len(feed.headers), np.nan, DOUBLE).tobytes()
    cells = b"".join((bytes(row) + blank)[: len(blank)] for _, row in reversed(found))
    table = np.frombuffer(cells, DOUBLE).reshape(len(found), len(feed.headers))
    return np.array([time for time, _ in reversed(found)]), table


def _understood(log: Log, known: dict[str, Channel], assignment: Assignment, sensor: Sensor) -> Log:
    channels = [known[name] for name in log.names if name in known]
    channels += [suggestion.channel for suggestion in suggest(log.without(known))]
    facts = assignment.facts()
    if sensor.about.densities:
        # So that a concentration worked out from the gauge is in the sensor's own terms.
        facts |= dict(zip(("water_density", "soil_density"), sensor.about.densities, strict=True))
    return derive(replace(log, channels=tuple(channels)), Facts.model_construct(**facts))


def _estimated(
    log: Log, new: Floats, sensor: Sensor, feed: Feed, version: SensorVersion
) -> list[LiveRow]:
    first, now = len(log) - len(new), timezone.now()
    estimates, absent = sensor.estimate(log, first), np.full(len(log), np.nan)
    target, gauge, velocity = sensor.target, absent, absent
    if target.name in log.names:
        gauge = measured(log, target.name)
    elif target.role and log.with_role(target.role):
        gauge = target.from_standard(measured_quantity(log, target.role))
    if log.with_role("flow_velocity"):
        velocity = measured_quantity(log, "flow_velocity")
    columns = {
        "time": log.time[first:],
        "gauge": gauge[first:],
        "velocity": velocity[first:],
        **{name: getattr(estimates, name) for name in ("estimate", "lower", "upper", "flag")},
    }
    cells = {n: np.where(np.isfinite(c), c.astype(object), None) for n, c in columns.items()}
    return [
        LiveRow(
            feed=feed,
            sensor=version,
            received_at=now,
            readings=readings.tobytes(),
            **{name: column[row] for name, column in cells.items()},
        )
        for row, readings in enumerate(new)
    ]
