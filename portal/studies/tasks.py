"""A study as jobs: a quick one that plans and concludes, and one for each fit."""

from dataclasses import replace
from datetime import datetime
from functools import lru_cache
from typing import Any

from django.db import transaction

from analytics.errors import InputError
from analytics.logs.chain import chained
from analytics.logs.facts import Facts
from analytics.logs.log import Log
from analytics.studies.files import output_files
from analytics.studies.fit import Outcome, StudyData, fit_from
from analytics.studies.local import run_fit
from analytics.studies.study import StudyOutput
from portal.datasets.models import LogVersion
from portal.files import read, store
from portal.jobs.kinds import job_kind
from portal.jobs.models import Job, State
from portal.jobs.work import Work
from portal.studies.models import Run
from portal.studies.signals import run_finished


@job_kind("study", quick=True)
def advance_study(work: Work) -> None:
    """Plan as far as the finished fits allow; then wait for the next ones, or conclude."""
    run = Run.objects.get(job=work.job)
    work.progress(0, "Planning" if work.job.attempt == 1 else "Gathering the fits")
    study, options, data = run.study, run.parsed_options, _data_of(run)
    done: dict[str, Outcome] = {}
    while pending := study.pending(data, options, done):
        keys = {label: fit.key(data) for label, fit in pending.items()}
        # Fits are shared within a project only, so that none can tell what another has run.
        fits = Job.objects.filter(project=run.project, key__in=keys.values(), state=State.DONE)
        finished = {job.key: job for job in fits.only("key", "output")}
        if not finished.keys() >= set(keys.values()):
            drafts = [
                compute_fit.draft(label, key=keys[label], description=fit.describe())
                for label, fit in pending.items()
            ]
            work.wait_for(drafts)
            return
        for label, key in keys.items():
            done[label] = Outcome.from_bytes(read(finished[key].output))
    _keep(work, run, study.conclude(data, options, done, simulated=run.simulated))


@job_kind("fit")
def compute_fit(work: Work, description: dict[str, Any]) -> None:
    # Every run that needs this fit has the same data, since the data is part of the fit's key.
    run = Run.objects.filter(job__needs=work.job).first()
    if run is None:
        raise InputError("The run that asked for this fit has been deleted.")
    outcome = run_fit(fit_from(description), _data_of(run), work.progress)
    with work.finishing(store(f"{work.job.folder}/outcome.npz", outcome), len(outcome)):
        pass


def _keep(work: Work, run: Run, output: StudyOutput) -> None:
    contents = output_files(output)
    run.files = {name: store(f"{run.folder}/{name}", content) for name, content in contents.items()}
    run.size += sum(map(len, contents.values()))
    run.summarise(output.result)
    with work.finishing():
        run.save(update_fields=Run.SUMMARY)
        transaction.on_commit(lambda: run_finished.send_robust(Run, run=run))


def _data_of(run: Run) -> StudyData:
    facts = run.parsed_options.facts
    earlier = [version.open(facts) for version in run.earlier_versions()]
    data = StudyData(chained(_opened(run.version, run.version.created_at, facts), earlier))
    if test := run.attached_test_version():
        # The other log's own vessel and project say what its pipe and its soil are.
        data = replace(data, test_log=_opened(test, test.created_at, None))
    return replace(data, model=read(run.model_file)) if run.model_file else data


@lru_cache(maxsize=2)
def _opened(version: LogVersion, _made: datetime, facts: Facts | None) -> Log:
    """A worker's next fit is most often on the same log. `_made` tells a reused id apart."""
    return version.open(facts)
