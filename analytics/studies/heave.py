"""Heave forecasting with an echo state network trained by correntropy (corr-ESN)."""

import numpy as np

from analytics.heave.record import Record
from analytics.logs.facts import Facts
from analytics.logs.log import Log
from analytics.results.result import Result
from analytics.results.words import listed
from analytics.studies.fit import Fit, Outcome, StudyData
from analytics.studies.motion.deployable import DeployableReport
from analytics.studies.motion.fits import FinalFit, HeldOutFit, PublishedFit
from analytics.studies.motion.options import HeaveOptions
from analytics.studies.motion.published import PublishedReport
from analytics.studies.study import Outcomes, Study, StudyOutput

FINAL = "Model on all rows"
MOTION_ROLES = ("heave", "roll", "pitch", "wave_elevation")


class HeaveStudy(Study[HeaveOptions]):
    kind = "heave"
    title = "Heave forecast"
    question = "How far ahead can the vessel's heave, roll or pitch be forecast, and how well?"
    options = HeaveOptions
    default_target = "heave"
    featured = ("target", "horizons", "inputs", "rate_hz", "compensator_lag")
    unused = tuple(Facts.model_fields)
    preload = ("analytics.studies.motion.fits",)

    def plan(self, data: StudyData, options: HeaveOptions, done: Outcomes) -> dict[str, Fit]:
        published = options.protocol == "published"
        seeded = [
            options.model_copy(update={"seed": seed % 2**31, "seeds": 1})
            for seed in _seeds(options)
        ]
        fits: dict[str, Fit] = {
            _label(seed): PublishedFit(options=each) if published else HeldOutFit(options=each)
            for seed, each in zip(_seeds(options), seeded, strict=True)
        }
        return fits if published else fits | {FINAL: FinalFit(options=seeded[0])}

    def summarise(self, data: StudyData, options: HeaveOptions, done: Outcomes) -> StudyOutput:
        record = options.record(data.log)
        target = record.channels[0]
        result = Result(
            title=self.title,
            target=target.name,
            unit=target.unit,
            inputs=[channel.name for channel in record.channels],
        )
        repeats = [done[_label(seed)] for seed in _seeds(options)]
        model = None
        if options.protocol == "published":
            predictions = PublishedReport(result, data.log, record, repeats[0]).write()
        else:
            predictions = DeployableReport(result, data.log, record, options, repeats[0]).write()
            model = done[FINAL].arrays[repeats[0].values["recommended"]].tobytes()
            _suggest_inputs(result, data.log, record)
        _account_for_log(result, data.log, record, options)
        if len(repeats) > 1:
            _add_repeats(result, repeats)
        return StudyOutput(result, predictions, model)


def _seeds(options: HeaveOptions) -> range:
    return range(options.seed, options.seed + options.seeds)


def _label(seed: int) -> str:
    return f"Held-out test, seed {seed}"


def _suggest_inputs(result: Result, log: Log, record: Record) -> None:
    spare = [c.name for c in log.channels if c.role in MOTION_ROLES and c not in record.channels]
    if spare and len(record.channels) == 1:
        result.findings.append(
            f"The log also has {listed(spare)}. "
            "Other motions or a wave probe, named as inputs, often improve the forecast."
        )


def _account_for_log(result: Result, log: Log, record: Record, options: HeaveOptions) -> None:
    ignored = options.ignored(log)
    published = options.protocol == "published"
    unread = "The paper uses the motion's own past only." if published else "Not named as an input."
    unused = (name for name in log.names if name not in result.inputs)
    result.excluded = {name: ignored.get(name, unread) for name in unused}
    if log.clock.kind != "rows" and not record.timing.clocked:
        result.findings.append(
            f"The log's clock does not tell its samples apart at {record.timing.rate_hz:g} Hz, so "
            "rows were taken as evenly spaced at that rate, and gaps could not be seen."
        )


def _add_repeats(result: Result, repeats: list[Outcome]) -> None:
    by_model = {
        model: [repeat.values["rmse"][model] for repeat in repeats]
        for model in repeats[0].values["rmse"]
    }
    result.add_table(
        "repeats",
        f"Held-out error over {len(repeats)} seeds",
        {
            "model": "Model",
            "mean": ("Mean RMSE", result.unit),
            "sd": ("Its standard deviation", result.unit),
        },
        (
            {"model": model, "mean": np.mean(errors), "sd": np.std(errors, ddof=1)}
            for model, errors in by_model.items()
        ),
        "Everything else on this page is the first seed's.",
    )


STUDY = HeaveStudy()
