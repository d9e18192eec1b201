"""Runs a study on this machine, with the same plan that the portal gives to its workers."""

import importlib
import os
from collections.abc import Iterable
from typing import Any

from threadpoolctl import threadpool_limits

from analytics.progress import Progress, silent
from analytics.studies.fit import Fit, Outcome, StudyData
from analytics.studies.options import StudyOptions
from analytics.studies.study import Study, StudyOutput


def prepare_worker(modules: Iterable[str]) -> None:
    """Load slow modules before the first fit, and keep what loads from now on to one thread."""
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
    for module in modules:
        importlib.import_module(module)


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
