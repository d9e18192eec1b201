"""The contract that every model keeps: settings that learn plain arrays, and estimate from them.

A row's estimate depends on its last `window` rows, none of them beyond a gap. Estimating needs
NumPy alone; a library that a model learns with is imported when it learns.
"""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import ClassVar

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from analytics.arrays import Array, Floats, Indices
from analytics.errors import InputError
from analytics.models.windows import Windows, batches, centre_and_spread
from analytics.progress import Progress, silent

Weights = dict[str, Array]


@dataclass(frozen=True)
class Examples:
    """Whole columns, and the rows to use. Any value may be NaN."""

    inputs: Floats  # (rows, channels)
    target: Floats
    segments: Sequence[slice]
    train: Indices
    validation: Indices = field(default_factory=lambda: np.arange(0))
    # What a physical formula says of the target, on any scale. Only the loss sees it.
    physics: Floats | None = None
    # Where the target's own zero lies once it is standardised, for a percentage error.
    zero: float = 0.0

    def measured(self, rows: Indices) -> Indices:
        return rows[np.isfinite(self.target[rows])]


@dataclass(frozen=True)
class Trained:
    # The settings with what validation chose filled in, ready to be refitted without it.
    model: Model
    weights: Weights
    # Name -> loss at each epoch.
    history: dict[str, list[float]] = field(default_factory=dict)

    def predict(
        self,
        inputs: Floats,
        segments: Sequence[slice],
        rows: Indices | None = None,
        pace: Floats | None = None,
        progress: Progress = silent,
    ) -> Floats:
        """An estimate for each of `rows`, or for every row, in the target's unit."""
        weights = self.weights
        windows = Windows(inputs, segments, weights["input_centre"], weights["input_spread"], pace)
        wanted = np.arange(len(inputs)) if rows is None else rows
        standard = self.model.estimate_all(weights, windows, wanted, progress)
        return np.asarray(standard * weights["target_spread"] + weights["target_centre"])


class Model(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    # Whether the seed changes what it learns.
    seeded: ClassVar[bool] = True

    kind: str
    window: int = Field(20, ge=1, le=1000)

    def fit(self, examples: Examples, seed: int = 0, progress: Progress = silent) -> Trained:
        """Start afresh. Scalers and weights come from the training rows alone."""
        known = examples.measured(examples.train)
        if len(known) < 2:
            raise InputError("The target has no readings in the rows to train on.")
        input_centre, input_spread = centre_and_spread(examples.inputs, known)
        centre, spread = centre_and_spread(examples.target[:, None], known)
        zero = (-centre / spread).item()
        standard = replace(examples, target=(examples.target - centre) / spread, zero=zero)
        windows = Windows(examples.inputs, examples.segments, input_centre, input_spread)
        trained = self.learn(windows, standard, np.random.default_rng(seed), progress)
        scalers = {
            "input_centre": input_centre,
            "input_spread": input_spread,
            "target_centre": centre,
            "target_spread": spread,
        }
        return replace(trained, weights=trained.weights | scalers)

    def estimate_all(
        self, weights: Weights, windows: Windows, rows: Indices, progress: Progress = silent
    ) -> Floats:
        parts = list(batches(rows, self.window * windows.channels))
        estimates: list[Floats] = [np.empty(0)]
        for done, part in enumerate(parts):
            progress(done / len(parts))
            estimates.append(self.estimate(weights, windows, part))
        return np.concatenate(estimates)

    @abstractmethod
    def learn(
        self, windows: Windows, examples: Examples, rng: np.random.Generator, progress: Progress
    ) -> Trained:
        """Learn the standardised target from the windows."""

    @abstractmethod
    def estimate(self, weights: Weights, windows: Windows, rows: Indices) -> Floats:
        """The standardised target at one batch of rows."""
