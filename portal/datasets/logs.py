"""The changes that can be asked of a log. Each is quick: what takes time is left to its job."""

from collections.abc import Mapping
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from analytics.errors import InputError
from analytics.logs.channels.roles import ROLES
from analytics.logs.channels.understand import Correction
from analytics.logs.reading import ReadOptions
from portal.accounts.models import User
from portal.datasets.clock_changes import lacks_project_zone
from portal.datasets.models import (
    ChannelCorrections,
    Dataset,
    Exclusion,
    FileState,
    LogVersion,
    SourceFile,
)
from portal.datasets.versions import is_stale, publish
from portal.jobs.models import Job, State, Stop
from portal.projects.activity import discard, record
from portal.projects.models import Assignment

MOST_EXCLUSIONS = 1000


def create_log(
    assignment: Assignment, name: str, user: User | None, simulated: bool = False
) -> Dataset:
    return assignment.datasets.create(name=name[:200], created_by=user, simulated=simulated)


@transaction.atomic
def relabel(dataset: Dataset, name: str, simulated: bool, user: User) -> None:
    dataset.name, dataset.simulated = name, simulated
    stored = dataset.locked()
    dataset.save(update_fields=["name", "simulated"])
    if simulated != stored.simulated:
        label = "simulated" if simulated else "measured"
        record(dataset.project, user, f"labelled as {label} the log", dataset)
        if stored.current:
            # A new version has the automatic runs, and so the dashboards, labelled anew.
            publish(stored.current)


@transaction.atomic
def refresh(dataset: Dataset, user: User | None) -> Job:
    """Have the log brought up to date. A job that is under way takes the change on."""
    from portal.datasets.tasks import read_log  # which calls back into this package

    dataset = dataset.locked()
    job = dataset.job
    if job and job.state == State.FAILED:
        # A file that crashes the parser must not fail tomorrow's job as well.
        unread = dataset.files.filter(tried_by=job, state=FileState.WAITING)
        unread.update(state=FileState.SET_ASIDE, problem=job.error)
    if not job or not job.active or job.stop == Stop.CANCEL:
        job = read_log.enqueue(dataset.project, user, f"Read {dataset}", dataset=dataset.pk)
    dataset.job, dataset.revision = job, dataset.revision + 1
    dataset.save(update_fields=["job", "revision"])
    return job


def refresh_vessel(assignment: Assignment, **_: Any) -> None:
    """After a change to what all of a vessel's logs share: its facts or its corrections."""
    for dataset in assignment.datasets.filter(deleted_at=None).select_related("current", "job"):
        follow_project_clock(dataset)
        if (dataset.job and dataset.job.active) or is_stale(dataset):
            refresh(dataset, None)


@transaction.atomic
def follow_project_clock(dataset: Dataset) -> bool:
    """Whether the log is now to be read again, in the project's zone."""
    if lacks := lacks_project_zone(dataset):
        _pass_on({"time_zone": dataset.project.time_zone}, dataset.locked(), dataset.files.all())
    return lacks


@transaction.atomic
def correct_reading(
    source: SourceFile, options: ReadOptions, user: User, *, all_files: bool
) -> Job:
    """With `all_files`, what this changes is changed for the other files and for later ones too."""
    dataset = source.dataset.locked()
    given = options.model_dump(exclude_none=True)
    changed = {name: value for name, value in options if value != source.options.get(name)}
    _read_again(source, given)
    if all_files and changed:
        _pass_on(changed, dataset, dataset.files.exclude(pk=source.pk))
    record(dataset.project, user, "corrected the reading of", source)
    return refresh(dataset, user)


@transaction.atomic
def answer(source: SourceFile, choice: str, user: User) -> Job:
    """Settle a file's question, for every file that raises it and for later ones."""
    if not source.question or choice not in dict(source.question["choices"]):
        raise InputError("That is not an answer to an open question about this file.")
    dataset, option = source.dataset.locked(), source.question["option"]
    settled = ReadOptions.model_validate({option: choice}).model_dump(exclude_none=True)
    _pass_on(settled, dataset, dataset.files.filter(question__option=option))
    record(dataset.project, user, "answered a question about", source)
    return refresh(dataset, user)


@transaction.atomic
def remove_file(source: SourceFile, user: User) -> None:
    dataset = source.dataset.locked()
    if source.state in (FileState.RECEIVING, FileState.DUPLICATE):
        source.delete()
    else:
        discard(source, dataset.project, user)
    # If a job crashed, this file may have been the cause: the others get another chance.
    dataset.files.filter(state=FileState.WAITING).update(tried_by=None)
    if dataset.job or is_stale(dataset):
        refresh(dataset, user)


@transaction.atomic
def restore_file(source: SourceFile, user: User) -> None:
    dataset = source.dataset.locked()
    if twin := source.twin():
        raise InputError(f"The log has the same file already, as {twin.name}.")
    source.deleted_at = None
    source.save(update_fields=["deleted_at"])
    _read_again(source, source.options)
    record(dataset.project, user, "restored the file", source)
    refresh(dataset, user)


@transaction.atomic
def correct_channels(version: LogVersion, changes: Mapping[str, Correction], user: User) -> None:
    """Remember these for all of the vessel's logs on the project. An empty one forgets."""
    assignment = version.dataset.assignment
    claimed = [c.role for c in changes.values() if c.role and not ROLES[c.role].shared]
    if twice := next((role for role in claimed if claimed.count(role) > 1), None):
        raise InputError(f"Only one channel can be the {ROLES[twice].label.lower()}.")
    ChannelCorrections.objects.get_or_create(assignment=assignment)
    memory = ChannelCorrections.objects.select_for_update().get(assignment=assignment)
    for header in version.survey.channels:
        if memory.by_header.get(header, {}).get("role") in claimed:
            del memory.by_header[header]["role"]
    for header, correction in changes.items():
        memory.by_header[header] = correction.model_dump(exclude_none=True)
    memory.by_header = {header: said for header, said in memory.by_header.items() if said}
    memory.save()
    record(assignment.project, user, "corrected the channels of", assignment)
    refresh_vessel(assignment)


@transaction.atomic
def exclude(dataset: Dataset, start: float, end: float, note: str, user: User) -> Exclusion:
    dataset = dataset.locked()
    version = dataset.current
    if start > end:
        raise InputError("The period ends before it starts.")
    if version is None or end < version.start or start > version.end:
        raise InputError("The period lies outside the log.")
    if dataset.exclusions.count() >= MOST_EXCLUSIONS:
        raise InputError(f"The limit for one log is {MOST_EXCLUSIONS:,} excluded periods.")
    # Within the log, so that a drag past its end does not rule out tomorrow's rows.
    start, end = max(start, version.start), min(end, version.end)
    exclusion = dataset.exclusions.create(start=start, end=end, note=note, created_by=user)
    record(dataset.project, user, "excluded a period of", dataset)
    publish(version)
    return exclusion


@transaction.atomic
def include_again(exclusion: Exclusion, user: User) -> None:
    dataset = exclusion.dataset.locked()
    exclusion.delete()
    record(dataset.project, user, "lifted an exclusion from", dataset)
    if dataset.current:
        publish(dataset.current)


def _pass_on(changed: Mapping[str, Any], dataset: Dataset, sources: QuerySet[SourceFile]) -> None:
    def merged(options: Mapping[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in {**options, **changed}.items() if value is not None}

    dataset.read_options = merged(dataset.read_options)
    dataset.save(update_fields=["read_options"])
    for source in sources.defer("report"):
        _read_again(source, merged(source.options))


def _read_again(source: SourceFile, options: Mapping[str, Any]) -> None:
    row = SourceFile.objects.filter(pk=source.pk)
    row.update(options=options, changed_at=timezone.now(), tried_by=None)
    tried = row.filter(state__in=(FileState.READ, FileState.SET_ASIDE))
    tried.update(state=FileState.WAITING, problem="", question=None)
