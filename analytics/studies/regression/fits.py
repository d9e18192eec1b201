"""The fits that train a model: once to judge it, and once more, on every row, to keep it."""

from dataclasses import replace

import numpy as np

from analytics.arrays import Floats, Indices
from analytics.evaluation.splits import Split
from analytics.logs.channels.readings import measured
from analytics.logs.cleaning.recipe import Cleaning
from analytics.logs.log import Log
from analytics.models.estimator import Estimator, EstimatorSpec, TargetRange, estimate_elsewhere
from analytics.models.losses import PHYSICAL_LOSSES
from analytics.models.model import Examples, Model
from analytics.models.network import Network
from analytics.models.registry import AnyModel
from analytics.models.windows import Windows, batches, centre_and_spread
from analytics.progress import Progress, part
from analytics.selection.pca import Pca
from analytics.series import thinned
from analytics.studies.fit import Fit, Outcome, StudyData
from analytics.studies.regression.choice import SAMPLE_ROWS, fit_cleaning
from analytics.studies.regression.excerpt import Excerpt, excerpt_of
from analytics.studies.regression.physics import flow_times_concentration


class Train(Fit):
    """Its outcome has the estimates for the `validation` and `test` rows."""

    target: str
    excerpt: Excerpt = ()
    cleaning: Cleaning
    # Give the model the principal components that hold this share of the inputs' variance.
    components: float | None
    split: Split
    on_test_log: bool
    model: AnyModel
    seed: int

    def run(self, data: StudyData, progress: Progress) -> Outcome:
        progress(0, "Cleaning the inputs")
        split, log = self.split, excerpt_of(data.log, self.excerpt)
        examples = _examples(log, self.target, self.cleaning, self.model, split.train_rows)
        inputs, segments = examples.inputs, examples.segments
        if self.components:
            inputs = _to_components(inputs, split.train_rows, self.components)
        examples = replace(examples, inputs=inputs, validation=split.validation_rows)

        trained = self.model.fit(examples, self.seed, part(progress, 0, 0.7))
        validation = trained.predict(
            inputs, segments, split.validation_rows, progress=part(progress, 0.7, 0.75)
        )
        values = {"model": trained.model.model_dump(mode="json"), "history": trained.history}
        if not isinstance(self.model, Network):
            # Once settled, a baseline is cheap enough to learn from the validation rows too.
            seen = replace(examples, train=split.seen_rows, validation=np.arange(0))
            trained = trained.model.fit(seen, self.seed, part(progress, 0.75, 0.85))

        last = part(progress, 0.85, 1)
        if other := data.test_log if self.on_test_log else None:
            timed, cleaned = log.clock.kind != "rows", self.cleaning.apply(other)
            test = estimate_elsewhere(trained, self.cleaning, other, cleaned, last, timed=timed)
        else:
            test = trained.predict(inputs, segments, split.test_rows, progress=last)
        estimates = {"validation": validation, "test": test}
        if not self.cleaning.published:
            # What is judged must be what a saved model would say.
            known = TargetRange.of(log.channel(self.target), examples.target[split.seen_rows])
            estimates = {rows: known.bound(each) for rows, each in estimates.items()}
        return Outcome(values, estimates)


class Refit(Fit):
    """Its outcome is the model file."""

    target: str
    inputs: tuple[str, ...]
    model: AnyModel
    seed: int
    margin: float

    def run(self, data: StudyData, progress: Progress) -> Outcome:
        progress(0, "Cleaning the inputs")
        log = data.log
        cleaning = fit_cleaning(log, self.inputs, published=False, features=True)
        examples = _examples(log, self.target, cleaning, self.model, np.arange(len(log)))
        trained = self.model.fit(examples, self.seed, progress)
        spec = EstimatorSpec(
            **dict(TargetRange.of(log.channel(self.target), examples.target)),
            cleaning=cleaning,
            model=self.model,
            timed=log.clock.kind != "rows",
            margin=self.margin,
        )
        return Outcome(model=Estimator(spec, trained.weights).to_bytes())


def _examples(log: Log, target: str, cleaning: Cleaning, model: Model, train: Indices) -> Examples:
    physical = isinstance(model, Network) and model.loss in PHYSICAL_LOSSES
    return Examples(
        inputs=cleaning.apply(log),
        target=measured(log, target),
        segments=log.segments(cleaning.longest_pause),
        train=train,
        physics=flow_times_concentration(log) if physical else None,
    )


def _to_components(inputs: Floats, train: Indices, threshold: float) -> Floats:
    """Overwrites `inputs`: a long log leaves no room for a second copy."""
    rows = Windows(inputs, [slice(0, len(inputs))], *centre_and_spread(inputs, train))
    now = np.arange(1)
    pca = Pca.fit(rows.flat(thinned(train, SAMPLE_ROWS), now))
    count = pca.count(threshold)
    for batch in batches(np.arange(len(inputs)), inputs.shape[1]):
        inputs[batch, :count] = rows.flat(batch, now) @ pca.axes[:, :count]
    return inputs[:, :count]
