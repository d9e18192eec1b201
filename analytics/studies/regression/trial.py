"""A trial trains some models on one split. Its evaluation holds what they estimated."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from analytics.arrays import Floats
from analytics.errors import InputError
from analytics.evaluation.bootstrap import Gain, gain
from analytics.evaluation.metrics import MEAN, Scores, mean_score
from analytics.evaluation.splits import Split
from analytics.logs.channels.readings import measured
from analytics.logs.log import Log
from analytics.models.model import Model
from analytics.models.registry import model_from
from analytics.studies.fit import Fit
from analytics.studies.regression.choice import Choice, Choose, ChooseAll
from analytics.studies.regression.fits import Train
from analytics.studies.regression.other_log import measured_in
from analytics.studies.regression.setup import Setup
from analytics.studies.study import Outcomes

# The standard deviation of the log of the ratio of two seeds' MAEs, for one network on one log.
USUAL_LUCK = 0.1


@dataclass(frozen=True)
class Evaluation:
    """The held-out rows that have a measured value. Estimates have one row per seed."""

    log: Log
    training_rows: int
    measured: Floats
    estimates: dict[str, Floats]
    # Each model's first seed: its settings as validation left them, and its losses by epoch.
    settled: dict[str, Model]
    histories: dict[str, dict[str, list[float]]]
    validation_measured: Floats
    validation: dict[str, Floats]
    # The choice of inputs, and then that of all channels if a model took them.
    choices: list[Choice]

    @property
    def time(self) -> Floats:
        return self.log.time

    def first(self, *models: str) -> dict[str, Floats]:
        return {model: self.estimates[model][0] for model in models}

    def scores(self, model: str) -> Scores:
        """Averaged over the seeds."""
        return mean_score(self.measured, self.estimates[model])

    def gain(self, model: str, over: str) -> Gain:
        return self._gain(model, over, self, power=1)

    def squared_gain(self, model: str, over: str) -> Gain:
        return self._gain(model, over, self, power=2)

    def gain_over_trial(self, model: str, other: Evaluation) -> Gain:
        """Over its namesake in another trial on the same held-out rows."""
        return self._gain(model, model, other, power=1)

    def has_skill(self, model: str) -> bool:
        """Clearly closer than the training mean, and not at the price of a larger RMSE."""
        return self.gain(model, MEAN).is_clear and self.scores(model).mse < self.scores(MEAN).mse

    def _gain(self, model: str, over: str, other: Evaluation, power: int) -> Gain:
        ours, theirs = self.estimates[model], other.estimates[over]
        # One seed judges the fit in hand, but cannot show how far luck alone parts two networks.
        networks = all(name != MEAN and self.settled[name].seeded for name in (model, over))
        luck = power * USUAL_LUCK if networks and len(ours) == 1 else 0
        ours, theirs = (np.abs(each - self.measured) ** power for each in (ours, theirs))
        return gain(ours, theirs, luck)


@dataclass(frozen=True)
class Trial:
    split: Split
    models: Mapping[str, Model]
    name: str = ""
    on_test_log: bool = False
    # The models that take every channel, each with the variance share of the principal
    # components that it takes them as, if it does.
    unselected: Mapping[str, float | None] = field(default_factory=dict)

    def plan(self, setup: Setup, done: Outcomes) -> dict[str, Fit]:
        fits = self._choosers(setup)
        if not fits.keys() <= done.keys():
            return fits
        choices = self._choices(setup, done)
        for name, model in self.models.items():
            for seed, label in self._repeats(setup, name).items():
                fits[label] = Train(
                    target=setup.target.name,
                    excerpt=setup.excerpt,
                    cleaning=choices[-1 if name in self.unselected else 0].cleaning,
                    components=self.unselected.get(name),
                    split=self.split,
                    on_test_log=self.on_test_log,
                    model=model,
                    seed=seed,
                )
        return fits

    def evaluate(self, setup: Setup, done: Outcomes) -> Evaluation:
        target = measured(setup.log, setup.target.name)
        log, values = self.held_out(setup)
        known = np.isfinite(values)
        outcomes = {
            name: [done[label] for label in self._repeats(setup, name).values()]
            for name in self.models
        }
        estimates = {
            n: np.array([o.arrays["test"][known] for o in each]) for n, each in outcomes.items()
        }
        estimates[MEAN] = np.full((1, known.sum()), np.nanmean(target[self.split.seen_rows]))
        return Evaluation(
            log=log.rows(np.flatnonzero(known)),
            training_rows=len(self.split.seen_rows),
            measured=values[known],
            estimates=estimates,
            settled={name: model_from(each[0].values["model"]) for name, each in outcomes.items()},
            histories={name: each[0].values["history"] for name, each in outcomes.items()},
            validation_measured=target[self.split.validation_rows],
            validation={
                n: np.array([o.arrays["validation"] for o in each]) for n, each in outcomes.items()
            },
            choices=self._choices(setup, done),
        )

    def held_out(self, setup: Setup) -> tuple[Log, Floats]:
        """The held-out rows, and the target on them."""
        if other := setup.data.test_log if self.on_test_log else None:
            log, values = other, measured_in(other, setup.target)
        else:
            rows = slice(*self.split.test)
            log, values = setup.log.rows(rows), measured(setup.log, setup.target.name)[rows]
        if np.isfinite(values).sum() < 2:
            where = f" ({self.name})" if self.name else ""
            raise InputError(
                f'The target "{setup.target.name}" has no readings in the held-out rows{where}, '
                "so no model can be judged on them."
            )
        return log, values

    def is_measured(self, setup: Setup) -> bool:
        """Whether the target varies in the training rows, and has readings to judge by."""
        target = measured(setup.log, setup.target.name)
        train, test = (target[rows] for rows in (self.split.train_rows, self.split.test_rows))
        return len(np.unique(train[np.isfinite(train)])) > 1 and int(np.isfinite(test).sum()) > 1

    def _label(self, text: str) -> str:
        return f"{self.name}: {text}" if self.name else text

    def _repeats(self, setup: Setup, name: str) -> dict[int, str]:
        options = setup.options
        if not self.models[name].seeded:
            return {0: self._label(name)}
        seeds = range(options.seed, options.seed + options.seeds)
        return {
            seed: self._label(f"{name}, seed {seed}" if options.seeds > 1 else name)
            for seed in seeds
        }

    def _choosers(self, setup: Setup) -> dict[str, Fit]:
        options = setup.options
        # The papers choose and clean their inputs on the whole record.
        spans = ((0, len(setup.log)),) if options.published else self.split.seen
        everything = ChooseAll(
            target=setup.target.name,
            excerpt=setup.excerpt,
            spans=spans,
            inputs=tuple(options.inputs),
            ignore=tuple(options.ignore),
            published=options.published,
        )
        selection = Choose(
            **dict(everything),
            paper=setup.paper if options.published else None,
            threshold=options.variance_threshold,
            window=setup.window,
            limit=options.max_inputs,
            for_test_log=self.on_test_log,
        )
        fits: dict[str, Fit] = {self._label("Choosing channels"): selection}
        return fits | (
            {self._label("Gathering all channels"): everything} if self.unselected else {}
        )

    def _choices(self, setup: Setup, done: Outcomes) -> list[Choice]:
        return [Choice.model_validate(done[label].values) for label in self._choosers(setup)]
