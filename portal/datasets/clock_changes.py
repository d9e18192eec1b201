"""Keeps a log, and the periods that are excluded from it, on time when its clock changes."""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import numpy as np

from analytics.logs.log import Log
from analytics.logs.store import open_log
from portal.datasets.models import Dataset, LogVersion


def lacks_project_zone(dataset: Dataset) -> bool:
    """Whether the log's clock went back just when the project's did, with no zone to place it.

    The reader then shows all later rows an hour on, which would bill them to the wrong day.
    """
    zone, version = dataset.project.time_zone, dataset.current
    if not zone or not version or version.clock_zone or "time_zone" in dataset.read_options:
        return False
    readings = (datetime.fromtimestamp(change, UTC) for change in version.clock_changes)
    local = (reading.replace(tzinfo=ZoneInfo(zone)) for reading in readings)
    return any(time.utcoffset() != time.replace(fold=1).utcoffset() for time in local)


def move_exclusions(old: LogVersion, new: LogVersion, log: Log) -> None:
    """Where the same rows have been given other times, each exclusion stays on its rows."""
    old_files, new_files = ([file for file, _ in each.sources] for each in (old, new))
    retimed = (old.start, old.end) != (new.start, new.end)
    exclusions = list(new.dataset.exclusions.all())
    if exclusions and retimed and (old_files, old.rows) == (new_files, new.rows):
        before = open_log(old.table.path).time
        for exclusion in exclusions:
            ends = np.interp([exclusion.start, exclusion.end], before, log.time)
            exclusion.start, exclusion.end = ends.tolist()
        new.dataset.exclusions.bulk_update(exclusions, ["start", "end"])
