"""A saved regression model: its cleaning, its weights, and how far off it was on held-out rows."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from pydantic import BaseModel

from analytics.arrays import Floats
from analytics.logs.cleaning.recipe import Cleaning
from analytics.logs.log import GAP_STEPS, Channel, Log
from analytics.models.archive import ModelFile
from analytics.models.model import Trained, Weights
from analytics.models.registry import AnyModel
from analytics.progress import Progress, silent

# Logs whose steps differ by less than this ratio count as sampled alike.
SAME_PACE = 1.25
PACE_ROWS = 51
# How far an estimate may leave the range of the training readings, as a share of that range.
OVERSHOOT = 0.25
NEVER_NEGATIVE = ("concentration", "production")


class TargetRange(BaseModel):
    """What the target read in training."""

    target: Channel
    # Nine in ten readings were in the usual range.
    usual_range: tuple[float, float]
    # Less a thousandth at either end, where a gauge's spikes are.
    whole_range: tuple[float, float]

    @staticmethod
    def of(target: Channel, readings: Floats) -> TargetRange:
        least, low, high, most = np.nanquantile(readings, [0.001, 0.05, 0.95, 0.999])
        return TargetRange(target=target, usual_range=(low, high), whole_range=(least, most))

    def bound(self, estimates: Floats) -> Floats:
        """In a state that it never met, such as a stop, a model can run far off."""
        least, most = self.whole_range
        floor, ceiling = least - OVERSHOOT * (most - least), most + OVERSHOOT * (most - least)
        if self.target.role in NEVER_NEGATIVE:
            # But a gauge with an offset does read clear water below zero.
            floor = max(floor, min(0, self.usual_range[0]))
        return estimates.clip(floor, ceiling)


class EstimatorSpec(TargetRange):
    cleaning: Cleaning
    model: AnyModel
    # Whether the training log had a clock, so that its step is in seconds.
    timed: bool
    # Nine in ten held-out errors were within it.
    margin: float


@dataclass(frozen=True)
class Estimator:
    spec: EstimatorSpec
    weights: Weights

    def predict(self, log: Log, progress: Progress = silent) -> pd.DataFrame:
        spec = self.spec
        inputs = spec.cleaning.apply(log)
        trained = Trained(spec.model, self.weights)
        estimate = estimate_elsewhere(
            trained, spec.cleaning, log, inputs, progress, timed=spec.timed
        )
        estimate = spec.bound(estimate)
        lower, upper = estimate - spec.margin, estimate + spec.margin
        # Without one of its inputs, the model promises no more than the target's usual range.
        blind = np.isnan(inputs).any(axis=1)
        return pd.DataFrame(
            {
                "time": log.clock.labels(log.time),
                "estimate": estimate,
                "lower": np.where(blind, np.minimum(lower, spec.usual_range[0]), lower),
                "upper": np.where(blind, np.maximum(upper, spec.usual_range[1]), upper),
            }
        )

    def to_bytes(self) -> bytes:
        return ModelFile("estimator", self.spec.model_dump(mode="json"), self.weights).to_bytes()


def load(file: ModelFile) -> Estimator:
    spec = EstimatorSpec.model_validate(file.spec)
    # A trial run, so that weights which do not fit the settings fail here and not later.
    trial = np.zeros((1, len(spec.cleaning.names)), dtype=np.float32)
    Trained(spec.model, file.arrays).predict(trial, [slice(0, 1)])
    return Estimator(spec, file.arrays)


def estimate_elsewhere(
    trained: Trained,
    cleaning: Cleaning,
    log: Log,
    inputs: Floats,
    progress: Progress = silent,
    *,
    timed: bool,
) -> Floats:
    """Estimates for another log, with windows that last as long as in training, at any step."""
    if not timed or log.clock.kind == "rows":
        return trained.predict(inputs, log.segments(), progress=progress)
    # From the recent steps alone, as no estimate may depend on a later row.
    steps = pd.Series(log.time).diff()
    step = steps.where(steps > 0).rolling(PACE_ROWS, min_periods=1).median().to_numpy()
    pace = cleaning.longest_pause / GAP_STEPS / step
    pace = np.where((pace > SAME_PACE) | (pace < 1 / SAME_PACE), pace, 1)
    return trained.predict(
        inputs, log.segments(cleaning.longest_pause), pace=pace, progress=progress
    )
