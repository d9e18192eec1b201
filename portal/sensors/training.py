"""One click from a vessel's logs to a sensor, which takes over only if it is the better."""

import io
from typing import Any

import pandas as pd
from django.db import transaction

from analytics.errors import InputError
from analytics.logs.facts import Facts
from analytics.studies.options import StudyOptions
from portal.accounts.models import User
from portal.jobs.kinds import job_kind
from portal.jobs.models import State
from portal.jobs.work import Work
from portal.projects.models import Assignment
from portal.sensors.material import logs_to_learn, target_name, unseen_rows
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
    logs, model = logs_to_learn(assignment, old), None
    if not logs:
        wanted = f'"{old.target}"' if old else "a density gauge"
        raise InputError(f"No log of this vessel has {wanted} to learn from. Upload one first.")
    newest, *earlier = logs
    if old:
        new_share = sum(unseen_rows(old, log) for log in logs) / sum(log.rows for log in logs)
        if not new_share:
            raise InputError(f"Version {old.number} has learnt from the newest rows already.")
        # The new version learns from half of the new rows, and both are tried on the rest.
        share = min(max(1 - new_share / 2, USUAL_SHARE), LARGEST_SHARE)
        options |= {"target": target_name(newest, old), "train_fraction": round(share, 3)}
        # Starting from a sensor that has seen any of these rows would flatter the result.
        if new_share == 1 and newest.clock_kind == old.load().about.clock.kind == "dates":
            model = old.read()
    run = start_run(newest, SENSOR, options, user, model=model, earlier=earlier)
    return assignment.trainings.create(run=run)


def latest_training(assignment: Assignment) -> Training | None:
    return assignment.trainings.select_related("run__job", "judging").first()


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
    if target_name(trained.run.version, old) != new.target:
        return False, "They estimate different channels, so they cannot be compared."
    log = trained.run.version
    predictions = pd.read_csv(io.BytesIO(trained.run.read("predictions.csv")))
    try:
        compared = compare(old.load(), log.open(), predictions, Facts(**log.facts))
    except InputError as reason:
        return False, f"They could not be compared. {reason}"
    return compared.better, compared.sentence
