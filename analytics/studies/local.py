"""Runs a study on this machine, with the same plan that the portal gives to its workers."""

from typing import Any

from threadpoolctl import threadpool_limits

from analytics.progress import Progress, silent
from analytics.studies.fit import Fit, Outcome, StudyData
from analytics.studies.options import StudyOptions
from analytics.studies.study import Study, StudyOutput


def run_fit(fit: Fit, data: StudyData, progress: Progress = silent) -> bytes:
    """One core to a fit: a second thread gains little, and would change the last digits."""
    with threadpool_limits(1):
        return fit.run(data, progress).to_bytes()


def run_study(study: Study[Any], data: StudyData, options: StudyOptions) -> StudyOutput:
    """Every fit in turn, in this process."""
    done: dict[str, Outcome] = {}
    while pending := study.pending(data, options, done):
        done |= {label: Outcome.from_bytes(run_fit(fit, data)) for label, fit in pending.items()}
    return study.conclude(data, options, done)
