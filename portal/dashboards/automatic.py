"""The studies that run by themselves on every log that has their channels."""

from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from analytics.logs.channels.roles import GAUGE_ROLES
from analytics.production.calendar import project_clock
from analytics.studies.production import TELLING_ROLES
from analytics.studies.production_report.options import Entry
from analytics.studies.registry import get_study
from portal.dashboards.models import DelayNote, Survey
from portal.datasets.models import Dataset, LogVersion
from portal.datasets.moments import moment_text
from portal.datasets.water import logs_beside, water_so_far
from portal.files import read
from portal.jobs.lifecycle import cancel
from portal.jobs.models import State
from portal.projects.models import Assignment
from portal.sensors.versions import gauge_model
from portal.studies.models import Run
from portal.studies.runs import start_run

PRODUCTION, GAUGE_CHECK = "production", "gauge-check"
# Each run holds on to a whole version of its log, so a log that grows daily would fill the disk.
KEEP_REPLACED = timedelta(days=30)


def automatic_runs() -> QuerySet[Run]:
    """Only these count on a dashboard: a run by hand may be a what-if."""
    runs = Run.objects.filter(created_by=None, kind__in=(PRODUCTION, GAUGE_CHECK))
    return runs.filter(deleted_at=None, dataset__deleted_at=None)


def study_new_version(version: LogVersion, **_: Any) -> None:
    study_version(version)
    if version.clear_water:
        # Its readings have a say in their water's density.
        for later in logs_beside(version).filter(start__gt=version.start):
            study_version(later)


def study_version(version: LogVersion) -> None:
    if version.clock_kind == "rows":
        return
    water = water_so_far(version)
    known = {"water_density": water} if water else {}
    if set(version.roles) & set(GAUGE_ROLES):
        _ensure_run(version, GAUGE_CHECK, known)
    if set(version.roles) & set(TELLING_ROLES):
        options = known | {
            # One log is not the whole contract: the project's page shows the progress.
            "contract_volume": None,
            "surveys": _written(Survey.objects.all(), version),
            "delay_notes": _written(DelayNote.objects.all(), version),
        }
        _ensure_run(version, PRODUCTION, options, gauge_model(version.dataset.assignment))


def study_vessel(assignment: Assignment, **_: Any) -> None:
    for dataset in Dataset.objects.live().filter(assignment=assignment):
        # A log that is being read again is studied when that is done.
        if dataset.current and not (dataset.job and dataset.job.active):
            study_version(dataset.current)


def remove_replaced() -> None:
    newer = automatic_runs().filter(
        dataset=OuterRef("dataset"),
        kind=OuterRef("kind"),
        pk__gt=OuterRef("pk"),
        job__state=State.DONE,
        created_at__lt=timezone.now() - KEEP_REPLACED,
    )
    automatic_runs().filter(Exists(newer)).delete()


def clock_times(version: LogVersion) -> list[datetime]:
    """Of a log with dates, the first and the last row on the project's clock."""
    clock = project_clock(version.clock, version.dataset.project.time_zone)
    return [datetime.fromisoformat(moment_text(clock, at)) for at in (version.start, version.end)]


def _ensure_run(
    version: LogVersion, kind: str, options: dict[str, Any], model: bytes | None = None
) -> None:
    facts = version.dataset.assignment.facts(get_study(kind).options)
    last = automatic_runs().filter(dataset=version.dataset, kind=kind).first()
    if last and last.job.state == State.CANCELLED:  # as when its project was in the trash
        last = None
    same = last and (last.version, last.options, last.facts) == (version, options, facts)
    if last and same and (read(last.model_file) if last.model_file else None) == model:
        return
    if last and last.job.active:
        cancel(last.job)
    start_run(version, kind, options, user=None, model=model)


def _written(stretches: QuerySet[Survey] | QuerySet[DelayNote], version: LogVersion) -> str:
    """Those that touch the log's time, as the production study's options spell them."""
    if version.clock_kind != "dates":
        return ""
    first, last = (moment.replace(tzinfo=UTC) for moment in clock_times(version))
    near: Iterable[Survey | DelayNote] = stretches.filter(
        assignment=version.dataset.assignment,
        deleted_at=None,
        start__lt=last,
        end__gt=first,
    )
    return "\n".join(str(Entry(*stretch.clock_times, stretch.text)) for stretch in near)
