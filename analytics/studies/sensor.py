"""The sensor study: one button from a raw log to a virtual gauge."""

from copy import copy
from typing import Any, Literal

import numpy as np
import pandas as pd
from pydantic import Field

from analytics.evaluation.splits import time_split
from analytics.logs.channels.target import resolve_target
from analytics.models.archive import ModelFile
from analytics.selection.mechanism import Screening
from analytics.sensor.committee import Committee
from analytics.sensor.lesson import Lesson
from analytics.sensor.members import USUAL_BUDGET, Effort
from analytics.sensor.saved import finish
from analytics.studies.fit import Fit, StudyData
from analytics.studies.options import StudyOptions
from analytics.studies.production_report.options import ProductionOptions
from analytics.studies.study import Outcomes, Study, StudyOutput
from analytics.studies.virtual_gauge.explanations import add_explanations, add_faults
from analytics.studies.virtual_gauge.fits import (
    VALIDATED,
    CheckGauge,
    ChooseInputs,
    Train,
    Validate,
    corrections_of,
    faults_of,
)
from analytics.studies.virtual_gauge.grounds import add_grounds
from analytics.studies.virtual_gauge.report import SENSOR, report
from analytics.studies.virtual_gauge.trial import Trial
from analytics.studies.virtual_gauge.volumes import add_volumes

CHOOSE = "Choosing inputs"
CHECK_TRAINING, CHECK_ALL = "Checking the gauge in training", "Checking the gauge throughout"
TRAIN, REFIT, VALIDATE = "Training", "Training on all rows", "Rolling validation, block"
LONGEST_GAP = 64


def _of_production(option: str) -> Any:
    """Shifts are told as the production study tells them."""
    return copy(ProductionOptions.model_fields[option])


class SensorOptions(StudyOptions):
    budget: float = Field(
        USUAL_BUDGET,
        ge=5,
        le=3600,
        title="Time budget (s)",
        description="On two idle cores. It sets the amount of work, so a busy machine takes "
        "longer and gives the same numbers.",
    )
    keep_faults: bool = Field(
        False,
        title="Learn from gauge faults",
        description="Train on periods in which the gauge check finds a fault.",
    )
    protocol: Literal["deployable"] = Field(
        "deployable", title="Protocol", description="A sensor is always deployable."
    )
    time_zone: str = _of_production("time_zone")
    shift_starts: str = _of_production("shift_starts")


class SensorStudy(Study[SensorOptions]):
    kind = "sensor"
    title = "Virtual gauge"
    question = "Can the other instruments stand in for the density gauge, and how well?"
    options = SensorOptions
    featured = ("target", "budget")
    unused = ("protocol", "seeds")
    attachments = ("model",)
    preload = ("sklearn.ensemble", "analytics.models.training")

    def plan(self, data: StudyData, options: SensorOptions, done: Outcomes) -> dict[str, Fit]:
        rows = len(data.log)
        target = resolve_target(data.log, options.target, self.default_target).name
        gap = min(LONGEST_GAP, rows // 200)
        cut = time_split(rows, options.train_fraction, gap).test[0]
        stop, facts, ignore = cut - gap, options.facts, tuple(options.ignore)
        fits: dict[str, Fit] = {
            CHOOSE: ChooseInputs(
                target=target, inputs=tuple(options.inputs), ignore=ignore, stop=stop
            ),
            CHECK_TRAINING: CheckGauge(target=target, facts=facts, ignore=ignore, stop=stop),
            CHECK_ALL: CheckGauge(target=target, facts=facts, ignore=ignore, stop=rows),
        }
        if not fits.keys() <= done.keys():
            return fits

        def lesson(check: str) -> Lesson:
            faults = () if options.keep_faults else faults_of(done[check])
            corrections = () if options.keep_faults else corrections_of(done[check])
            return Lesson(
                target=target,
                inputs=done[CHOOSE].values["candidates"],
                faults=tuple(fault for fault in faults if fault not in corrections),
                corrections=corrections,
                effort=Effort.for_budget(options.budget),
                facts=facts,
                seed=options.seed,
            )

        fits[TRAIN] = Train(lesson=lesson(CHECK_TRAINING), stop=stop, first=cut)
        fits[REFIT] = Train(lesson=lesson(CHECK_ALL), stop=rows)
        for block in reversed(VALIDATED):
            fits[f"{VALIDATE} {block + 1}"] = Validate(
                lesson=lesson(CHECK_TRAINING), stop=stop, gap=gap, block=block
            )
        return fits

    def summarise(self, data: StudyData, options: SensorOptions, done: Outcomes) -> StudyOutput:
        target = resolve_target(data.log, options.target, self.default_target)
        held_out = data.log.rows(slice(-len(done[TRAIN].arrays["flag"]), None))
        faults = () if options.keep_faults else faults_of(done[CHECK_ALL])
        folds = [done[f"{VALIDATE} {block + 1}"] for block in VALIDATED]
        trial = Trial.of(held_out, target, faults, done[TRAIN], folds)
        committee = Committee.from_file(ModelFile.from_bytes(done[REFIT].model or b""))
        blend = trial.final_blend(committee.candidates)
        sensor = finish(
            data.log, options.facts, target, committee, blend, trial.verdict, trial.scores.mae
        )
        result = report(trial, sensor, Screening.model_validate(done[CHOOSE].values))
        add_volumes(result, trial, options.facts, options.time_zone, options.shift_starts)
        add_grounds(result, trial, sensor, data.log, options.facts)
        corrected = any(corrections_of(done[check]) for check in (CHECK_TRAINING, CHECK_ALL))
        add_faults(result, trial, data.log, corrected)
        add_explanations(result, trial, sensor)
        return StudyOutput(result, _predictions(trial), sensor.to_bytes())


def _predictions(trial: Trial) -> pd.DataFrame:
    known = np.isfinite(trial.measured)
    columns = {"measured": trial.measured, SENSOR: trial.estimates.estimate}
    columns |= trial.held_out.estimates
    table = {name: values[known] for name, values in columns.items()}
    return pd.DataFrame({"time": trial.log.clock.labels(trial.log.time[known])} | table)


STUDY = SensorStudy()
