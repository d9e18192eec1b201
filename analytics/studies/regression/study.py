"""The course that all of the papers' studies take: choose channels, train, judge, refit."""

from abc import abstractmethod
from typing import ClassVar

import numpy as np
import pandas as pd

from analytics.logs.channels.target import resolve_target
from analytics.models.network import Network
from analytics.results.result import Result
from analytics.studies.fit import Fit, StudyData
from analytics.studies.regression import findings
from analytics.studies.regression.fits import Refit
from analytics.studies.regression.options import RegressionOptions
from analytics.studies.regression.papers import Paper
from analytics.studies.regression.setup import Setup
from analytics.studies.regression.tables import add_settings
from analytics.studies.regression.trial import Evaluation, Trial
from analytics.studies.study import Outcomes, Study, StudyOutput

REFIT = "Refitting on all rows"


class RegressionStudy[Options: RegressionOptions](Study[Options]):
    paper: ClassVar[Paper]
    featured: ClassVar[tuple[str, ...]] = ("target", "protocol", "train_fraction")
    preload = ("analytics.models.training",)

    @abstractmethod
    def trials(self, setup: Setup[Options]) -> list[Trial]:
        """The first is the main one, from which a model is saved."""

    @abstractmethod
    def report(
        self, result: Result, setup: Setup[Options], trials: dict[str, Evaluation]
    ) -> Evaluation:
        """Add findings, tables and figures. Return the evaluation that `metrics` was made from."""

    def lead(self, main: Evaluation) -> str:
        """The model that the study is about."""
        return next(iter(main.estimates))

    def plan(self, data: StudyData, options: Options, done: Outcomes) -> dict[str, Fit]:
        setup = self._setup(data, options)
        trials = self.trials(setup)
        if not done:
            for trial in trials:
                trial.held_out(setup)  # refuses before any work if there is nothing to judge by
        fits = {label: fit for trial in trials for label, fit in trial.plan(setup, done).items()}
        if fits.keys() <= done.keys() and not options.published:
            main = trials[0].evaluate(setup, done)
            if name := self._to_save(trials[0], main):
                fits[REFIT] = Refit(
                    target=setup.target.name,
                    inputs=tuple(rule.channel.name for rule in main.choices[0].cleaning.channels),
                    model=main.settled[name],
                    seed=options.seed,
                    margin=np.quantile(np.abs(main.estimates[name] - main.measured), 0.9),
                )
        return fits

    def summarise(self, data: StudyData, options: Options, done: Outcomes) -> StudyOutput:
        setup = self._setup(data, options)
        trials = self.trials(setup)
        evaluations = {trial.name: trial.evaluate(setup, done) for trial in trials}
        main = evaluations[trials[0].name]
        choices = [choice for each in evaluations.values() for choice in each.choices]

        result = Result(title=self.title, target=setup.target.name, unit=setup.target.unit)
        result.inputs = list(dict.fromkeys(name for choice in choices for name in choice.headers))
        reasons = {name: why for choice in choices[::-1] for name, why in choice.excluded.items()}
        result.excluded = {name: why for name, why in reasons.items() if name not in result.inputs}
        scored = self.report(result, setup, evaluations)
        add_settings(result, trials[0].models, main.settled)
        result.findings += findings.cautions(setup, main.choices)
        if not options.published:
            result.findings.append(findings.saved(self._to_save(trials[0], main), self.lead(main)))

        columns = {"time": scored.log.clock.labels(scored.time), "measured": scored.measured}
        predictions = pd.DataFrame(columns | scored.first(*scored.estimates))
        return StudyOutput(result, predictions, done[REFIT].model if REFIT in done else None)

    def _setup(self, data: StudyData, options: Options) -> Setup[Options]:
        target = resolve_target(data.log, options.target, self.default_target)
        return Setup(data, options, target, self.paper)

    def _to_save(self, trial: Trial, main: Evaluation) -> str | None:
        """The lead model, unless it is useless or a baseline is clearly better."""
        lead = self.lead(main)
        baselines = [name for name, model in trial.models.items() if not isinstance(model, Network)]
        useful = [name for name in (lead, *baselines) if main.has_skill(name)]
        best = min(useful, key=lambda name: main.scores(name).mae, default=None)
        return lead if best and lead in useful and not main.gain(best, lead).is_clear else best


class PhysicsStudy[Options: RegressionOptions](RegressionStudy[Options]):
    """The second paper's studies estimate production."""

    paper = "physics-assisted"
    default_target = "production"
