"""A multilayer perceptron with ReLU units, on a few rows of each window."""

from collections.abc import Mapping
from typing import Any, Literal

import numpy as np
from pydantic import Field

from analytics.arrays import Floats, Indices
from analytics.models.model import Weights
from analytics.models.network import Network, dense_weights, through_dense
from analytics.models.windows import Windows, spaced_offsets
from analytics.progress import Progress


class Mlp(Network):
    kind: Literal["mlp"] = "mlp"
    hidden: tuple[int, ...] = (100, 32)
    lags: int = Field(6, ge=1)
    weight_decay: float = Field(1, ge=0)

    def initial_weights(
        self, windows: Windows, train: Indices, rng: np.random.Generator, progress: Progress
    ) -> Weights:
        return dense_weights([self.samples(windows, train[:1]).shape[1], *self.hidden, 1], rng)

    def samples(self, windows: Windows, rows: Indices) -> Floats:
        return windows.flat(rows, spaced_offsets(self.window, self.lags))

    def forward(self, weights: Mapping[str, Any], samples: Any) -> Any:
        return through_dense(weights, samples, len(self.hidden), lambda values: values.relu())

    def estimate(self, weights: Weights, windows: Windows, rows: Indices) -> Floats:
        samples = self.samples(windows, rows)
        estimates = through_dense(weights, samples, len(self.hidden), lambda x: x.clip(min=0))
        return np.asarray(estimates[:, 0])
