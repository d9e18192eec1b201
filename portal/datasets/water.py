"""The water's density where only the gauge tells it: judged over a vessel's logs, as in one."""

import numpy as np
from django.db.models import QuerySet

from analytics.gauge.checks import likeliest_water
from analytics.gauge.faults import check_gauge
from analytics.gauge.reading import field_log, gauge_channel
from analytics.logs.channels.facts import resolve_facts
from analytics.logs.facts import Facts
from analytics.logs.log import Log
from portal.datasets.models import Dataset, LogVersion

MOST_EARLIER_LOGS = 60


def clear_water_readings(log: Log, facts: Facts) -> list[list[float]]:
    """When the gauge read clear water, and what it read. None are needed if that is known."""
    gauge = gauge_channel(log)
    if log.clock.kind != "dates" or not gauge or gauge.role != "mixture_density":
        return []
    if "water_density" not in resolve_facts(log, facts).assumed:
        return []
    check = check_gauge(field_log(log, facts, ignore=()), facts)
    readings = check.gauge.facts.water_density + check.clear_water.error
    return list(np.column_stack([check.clear_water.time, readings]).round(5).tolist())


def water_so_far(version: LogVersion) -> float | None:
    """By this log and those before it. Alone, it would take a drifted gauge for saltier water."""
    if not version.clear_water:
        return None
    before = logs_beside(version).filter(start__lt=version.start).order_by("-start")
    earlier = [
        reading for log in before[:MOST_EARLIER_LOGS] for reading in _readings_that_count(log)
    ]
    if not earlier:
        return None
    water = likeliest_water(np.array(earlier + _readings_that_count(version)))
    return water and round(water, 4)


def logs_beside(version: LogVersion) -> QuerySet[LogVersion]:
    """The vessel's other logs that have readings of clear water."""
    others = Dataset.objects.live().filter(assignment=version.dataset.assignment_id)
    current = others.exclude(pk=version.dataset_id).values("current")
    return LogVersion.objects.filter(pk__in=current).exclude(clear_water=[])


def _readings_that_count(version: LogVersion) -> list[float]:
    excluded = version.periods
    return [
        reading
        for time, reading in version.clear_water
        if not any(period.start <= time <= period.end for period in excluded)
    ]
