"""One click from a vessel's newest log to a sensor, which takes over only if it is the better."""

import io
from typing import Any

import pandas as pd
from django.db import transaction

from analytics.errors import InputError
from analytics.logs.channels.roles import GAUGE_ROLES
from analytics.logs.facts import Facts
from analytics.studies.options import StudyOptions
from portal.accounts.models import User
from portal.datasets.models import LogVersion
from portal.jobs.kinds import job_kind
from portal.jobs.models import State
from portal.jobs.work import Work
from portal.projects.models import Assignment
from portal.sensors.models import SensorVersion, Training
from portal.sensors.versions import SENSOR, activate, add_from_run, lock
from portal.studies.runs import start_run

USUAL_SHARE, LARGEST_SHARE = StudyOptions().train_fraction, 0.95


@transaction.atomic
def train(assignment: Assignment, user: User, **options: Any) -> Training:
    """While one is under way, this is that one."""
    old = lock(assignment)
    if (last := latest_training(assignment)) and last.job.active:
        return last
    log, model = newest_log(assignment, old), None
    if log is None:
        wanted = f'"{old.target}"' if old else "a density gauge"
        raise InputError(f"No log of this vessel has {wanted} to learn from. Upload one first.")
    if old:
        new_share = share_unseen(old, log)
        if not new_share:
            raise InputError(f"Version {old.number} has learnt from the newest rows already.")
        # The new version learns from half of the new rows, and both are tried on the rest.
        share = min(max(1 - new_share / 2, USUAL_SHARE), LARGEST_SHARE)
        options |= {"target": _target_in(log, old), "train_fraction": round(share, 3)}
        # Starting from a sensor that has seen any of this log would flatter the result.
        about = old.load().about
        if log.clock_kind == about.clock.kind == "dates" and log.start > about.trained_until:
            model = old.read()
    return assignment.trainings.create(run=start_run(log, SENSOR, options, user, model=model))


def latest_training(assignment: Assignment) -> Training | None:
    return assignment.trainings.select_related("run__job", "judging").first()


def current_logs(assignment: Assignment) -> list[LogVersion]:
    """The newest first: by their dates, and after those by when they were uploaded."""
    kept = assignment.datasets.filter(deleted_at=None).select_related("current").order_by("-pk")
    logs = [dataset.current for dataset in kept if dataset.current]
    return sorted(logs, key=lambda log: -log.end if log.clock_kind == "dates" else 0)


def newest_log(assignment: Assignment, old: SensorVersion | None) -> LogVersion | None:
    logs = current_logs(assignment)
    if old:
        return next((log for log in logs if _target_in(log, old)), None)
    return next((log for log in logs if set(log.roles) & set(GAUGE_ROLES[:2])), None)


def share_unseen(old: SensorVersion, log: LogVersion) -> float:
    """Of the log's time, the share that lies after all that the sensor learnt from."""
    about = old.load().about
    if old.run and old.run.version.data_hash == log.data_hash:
        return 0
    if not log.clock_kind == about.clock.kind == "dates":
        return 1
    return min(max((log.end - about.trained_until) / max(log.end - log.start, log.step), 0), 1)


def judge_finished(**_: Any) -> None:
    waiting = Training.objects.filter(run__job__state=State.DONE, judging=None, outcome="")
    with transaction.atomic():
        for training in waiting.select_for_update(of=["self"]):
            project, title = training.assignment.project, f"Judge the sensor of {training.run}"
            training.judging = judge.enqueue(project, None, title, training=training.pk)
            training.save(update_fields=["judging"])


@job_kind("judge-sensor", quick=True)
def judge(work: Work, training: int) -> None:
    trained = Training.objects.filter(pk=training).first()
    if trained is None:
        raise InputError("The run has been deleted.")
    user, old = trained.run.created_by, SensorVersion.objects.active_on(trained.assignment)
    work.progress(0, "Comparing the versions on the newest rows")
    new = trained.sensor = add_from_run(trained.run, user)
    better, why = _weigh(trained, new, old)
    with work.finishing():
        if lock(trained.assignment) != old:
            better, why = False, "The active version was changed while the two were compared."
        if better:
            activate(new, user)
        verdict = f"Version {new.number} {'was' if better else 'was not'} activated"
        if old:
            verdict += f" in place of version {old.number}"
        trained.activated, trained.outcome = better, f"{verdict}. {why}"
        trained.save()


def _weigh(trained: Training, new: SensorVersion, old: SensorVersion | None) -> tuple[bool, str]:
    from analytics.sensor.scoring import compare

    if new.objection:
        return False, new.objection
    if old is None:
        return True, f"It is rated {new.verdict}, and the vessel had no active sensor."
    if _target_in(trained.run.version, old) != new.target:
        return False, "They estimate different channels, so they cannot be compared."
    log = trained.run.version
    predictions = pd.read_csv(io.BytesIO(trained.run.read("predictions.csv")))
    try:
        compared = compare(old.load(), log.open(), predictions, Facts(**log.facts))
    except InputError as reason:
        return False, f"They could not be compared. {reason}"
    return compared.better, compared.sentence


def _target_in(log: LogVersion, sensor: SensorVersion) -> str | None:
    names = [channel.name for channel in log.channels]
    alike = (c.name for c in log.channels if c.role == sensor.target_role)
    return sensor.target if sensor.target in names else next(alike, None)
