"""The active sensor meets every log: it is scored on it, and fills its gauge's outages."""

import uuid
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from analytics.errors import InputError
from analytics.logs.facts import Facts
from analytics.logs.log import Log
from analytics.results.tables import frame_csv
from analytics.results.words import error_unit
from portal import files
from portal.datasets.models import Dataset, LogVersion
from portal.datasets.moments import moment_text
from portal.jobs.kinds import job_kind
from portal.jobs.models import ACTIVE, Job
from portal.jobs.work import Work
from portal.projects.models import Assignment
from portal.sensors.material import current_logs
from portal.sensors.models import Score, SensorVersion
from portal.sensors.versions import lock

if TYPE_CHECKING:
    from analytics.sensor.saved import Sensor

MEASURED, CORRECTED, ESTIMATED = "measured", "corrected", "estimated"


def score_version(version: LogVersion, **_: Any) -> None:
    dataset = version.dataset
    sensor = SensorVersion.objects.active_on(dataset.assignment)
    if sensor and not sensor.scores.filter(dataset=dataset, log_version=version.number).exists():
        title = f"Score version {sensor.number} of the sensor on {dataset}"
        score.enqueue(dataset.project, None, title, sensor=sensor.pk, dataset=dataset.pk)


def score_vessel(assignment: Assignment, **_: Any) -> None:
    for version in current_logs(assignment):
        score_version(version)


def scoring_job(sensor: SensorVersion) -> Job | None:
    """One that is under way, or else the last, which may have failed."""
    jobs = sensor.assignment.project.jobs.filter(kind=score.name, arguments__sensor=sensor.pk)
    return jobs.filter(state__in=ACTIVE).last() or jobs.last()


def current_scores(assignment: Assignment) -> list[Score]:
    """Those of logs that have not changed since."""
    scores = Score.objects.filter(sensor__assignment=assignment, dataset__deleted_at=None)
    return [
        each
        for each in scores.select_related("sensor", "dataset__current")
        if each.dataset.current and each.dataset.current.number == each.log_version
    ]


@job_kind("score-sensor", quick=True)
def score(work: Work, sensor: int, dataset: int) -> None:
    log = Dataset.objects.filter(pk=dataset).first()
    version = SensorVersion.objects.filter(pk=sensor).first()
    if log is None or log.current is None or version is None:
        raise InputError("The log has been deleted or emptied.")
    made = Score(sensor=version, dataset=log, log_version=log.current.number)
    try:
        _work_out(made, log.current, work)
    except InputError as reason:
        made.problem = str(reason)
    with work.finishing():
        lock(log.assignment)
        earlier = version.scores.filter(dataset=log)
        if earlier.filter(log_version__gt=made.log_version).exists():
            files.remove_folder(made.folder)
        else:
            earlier.delete()
            made.save()


def _work_out(made: Score, version: LogVersion, work: Work) -> None:
    from analytics.sensor.scoring import score_log

    work.progress(0, "Scoring the sensor")
    sensor, log, facts = made.sensor.load(), version.open(), Facts(**version.facts)
    made.figures = score_log(sensor, log, facts).model_dump()
    for day in made.figures["days"]:
        day["day"] = moment_text(log.clock, day["start"])[:10] if log.clock.kind == "dates" else ""
    work.progress(0.5, "Filling the gauge's outages")
    table, unit = _filled_table(sensor, log, facts)
    made.unit, made.filled_rows = error_unit(unit), int((table["source"] == ESTIMATED).sum())
    name = f"{made.sensor.folder}/scores/{uuid.uuid4().hex}/filled.csv"
    content = frame_csv(table)
    made.filled_file, made.size = files.store(name, content), len(content)


def _filled_table(sensor: Sensor, log: Log, facts: Facts) -> tuple[pd.DataFrame, str]:
    """With the unit of its numbers. A log without a gauge is estimated throughout."""
    from analytics.sensor.agreement import target_in
    from analytics.sensor.filling import fill
    from analytics.sensor.lesson import gauge_faults

    reason = np.full(len(log), "no reading", dtype=object)
    corrected = np.zeros(len(log), dtype=bool)
    try:
        channel = target_in(sensor.target, log)
    except InputError:
        channel, own = sensor.target, sensor.estimate(log)
        logged, estimated = np.full(len(log), np.nan), np.isfinite(own.estimate)
        values, lower, upper = own.estimate, own.lower, own.upper
    else:
        faults = gauge_faults(log, channel.name, facts)
        for fault in faults:
            reason[log.within([fault])] = f"gauge fault: {fault.code}"
        filled, logged = fill(sensor, log, facts, faults), log.values(channel.name)
        values, estimated, corrected = filled.values, filled.estimated, filled.corrected
        lower, upper = filled.lower, filled.upper
    reason[log.within(log.excluded)] = "excluded"
    source = np.select(
        [estimated, corrected, np.isfinite(values)], [ESTIMATED, CORRECTED, MEASURED], ""
    )
    columns = {
        "time": log.clock.labels(log.time),
        f"{channel.name}, filled": values,
        "source": source,
        "lower": np.where(estimated, lower, np.nan),
        "upper": np.where(estimated, upper, np.nan),
        "logged": logged,
        "reason": np.where(source == MEASURED, "", reason),
    }
    return pd.DataFrame(columns), channel.unit
