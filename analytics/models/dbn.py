"""A deep belief network: stacked restricted Boltzmann machines, then fine-tuned as a regressor.

Each machine is pretrained without the target, by one step of contrastive divergence (CD-1):

    ΔW ∝ <v·h> over the data - <v·h> over its reconstruction

The first has Gaussian visible units, as its inputs are standardised; the others are binary.
"""

from collections.abc import Mapping
from typing import Any, Literal

import numpy as np
from pydantic import Field

from analytics.arrays import Floats, Indices
from analytics.models.model import Weights
from analytics.models.network import Network, dense_weights, sigmoid, through_dense
from analytics.models.windows import Windows, spaced_offsets
from analytics.progress import Progress
from analytics.series import thinned

PRETRAINING_ROWS = 10_000
PRETRAINING_BATCH = 100
GAUSSIAN_RATE, BINARY_RATE = 0.01, 0.1


class Dbn(Network):
    kind: Literal["dbn"] = "dbn"
    hidden: tuple[int, ...] = (160, 70)
    lags: int = Field(6, ge=1)
    pretraining_epochs: int = Field(4, ge=0)
    learning_rate: float = Field(0.01, gt=0)
    weight_decay: float = Field(0.3, ge=0)

    def initial_weights(
        self, windows: Windows, train: Indices, rng: np.random.Generator, progress: Progress
    ) -> Weights:
        visible = self.samples(windows, thinned(train, PRETRAINING_ROWS))
        weights = dense_weights([visible.shape[1], *self.hidden, 1], rng)
        for layer in range(len(self.hidden)):
            weight, bias = weights[f"weight{layer}"], weights[f"bias{layer}"]
            machine = BoltzmannMachine(weight, bias, gaussian=layer == 0)
            for _ in range(self.pretraining_epochs):
                progress(0, f"Pretraining layer {layer + 1}")
                machine.train_epoch(visible, rng)
            visible = machine.hidden(visible)
        return weights

    def samples(self, windows: Windows, rows: Indices) -> Floats:
        return windows.flat(rows, spaced_offsets(self.window, self.lags))

    def forward(self, weights: Mapping[str, Any], samples: Any) -> Any:
        return through_dense(weights, samples, len(self.hidden), lambda values: values.sigmoid())

    def estimate(self, weights: Weights, windows: Windows, rows: Indices) -> Floats:
        estimates = through_dense(weights, self.samples(windows, rows), len(self.hidden), sigmoid)
        return np.asarray(estimates[:, 0])


class BoltzmannMachine:
    """Trains the `weight` and `hidden_bias` that it is given, in place."""

    def __init__(self, weight: Floats, hidden_bias: Floats, *, gaussian: bool) -> None:
        self.weight, self.hidden_bias, self.gaussian = weight, hidden_bias, gaussian
        self.visible_bias = np.zeros(len(weight), dtype=np.float32)

    def hidden(self, visible: Floats) -> Floats:
        return sigmoid(visible @ self.weight + self.hidden_bias)

    def visible(self, hidden: Floats) -> Floats:
        drive = hidden @ self.weight.T + self.visible_bias
        return drive if self.gaussian else sigmoid(drive)

    def train_epoch(self, data: Floats, rng: np.random.Generator) -> None:
        rate = (GAUSSIAN_RATE if self.gaussian else BINARY_RATE) / PRETRAINING_BATCH
        shuffled = rng.permutation(data)
        for start in range(0, len(data), PRETRAINING_BATCH):
            visible = shuffled[start : start + PRETRAINING_BATCH]
            hidden = self.hidden(visible)
            fired = rng.random(hidden.shape, dtype=np.float32) < hidden
            echo = self.visible(fired.astype(np.float32))
            echo_hidden = self.hidden(echo)
            self.weight += rate * (visible.T @ hidden - echo.T @ echo_hidden)
            self.visible_bias += rate * (visible - echo).sum(axis=0)
            self.hidden_bias += rate * (hidden - echo_hidden).sum(axis=0)
