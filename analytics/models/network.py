"""What the neural networks have in common: their training settings, and dense layers."""

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from pydantic import Field

from analytics.arrays import Floats, Indices
from analytics.models.losses import LossName
from analytics.models.model import Examples, Model, Trained, Weights
from analytics.models.windows import Windows
from analytics.progress import Progress


class Coordinates:
    """What Adam moves: the weights themselves, unless a network learns better in other terms."""

    rotated = False
    # What the weight decay is multiplied by.
    caution = 1.0

    def start(self, initial: Weights) -> Weights:
        return initial

    def weights(self, position: Mapping[str, Any]) -> dict[str, Any]:
        """From torch tensors, and to them."""
        return dict(position)


class Network(Model):
    loss: LossName = "mae"
    # λ. None adapts it after every epoch.
    physics_weight: float | None = Field(0.1, ge=0)
    epochs: int = Field(15, ge=1)
    # Where validation found the best epoch, for a refit that has no validation rows.
    stop_after: int | None = Field(None, ge=1)
    batch_size: int = Field(128, ge=1)
    # Fewest and most steps in an epoch, which is otherwise one pass over the training rows.
    epoch_steps: tuple[int, int] = (16, 100)
    learning_rate: float = Field(0.008, gt=0)
    # The rate at step t is divided by 1 + rate_decay · t.
    rate_decay: float = Field(0, ge=0)
    # Warm the rate up, lower it along a cosine, and keep the epoch that validates best.
    anneal: bool = True
    # How much of its running mean and mean square of the gradient Adam keeps at each step.
    betas: tuple[float, float] = (0.9, 0.99)
    weight_decay: float = Field(0, ge=0)

    @property
    def rows_per_sample(self) -> int:
        """How many rows in succession one training sample is scored on."""
        return 1

    @abstractmethod
    def initial_weights(
        self, windows: Windows, train: Indices, rng: np.random.Generator, progress: Progress
    ) -> Weights:
        """In float32."""

    def coordinates(self, windows: Windows, examples: Examples) -> Coordinates:
        return Coordinates()

    @abstractmethod
    def samples(self, windows: Windows, rows: Indices) -> Floats:
        """The inputs of the training samples whose first scored rows are `rows`."""

    @abstractmethod
    def forward(self, weights: Mapping[str, Any], samples: Any) -> Any:
        """From torch tensors, estimates shaped (samples, rows_per_sample)."""

    def learn(
        self, windows: Windows, examples: Examples, rng: np.random.Generator, progress: Progress
    ) -> Trained:
        from analytics.models.training import train

        return train(self, windows, examples, rng, progress)


def uniform(rng: np.random.Generator, fan_in: int, *shape: int) -> Floats:
    return np.asarray(rng.uniform(-1, 1, shape) / np.sqrt(fan_in), dtype=np.float32)


def dense_weights(sizes: Sequence[int], rng: np.random.Generator) -> Weights:
    weights = {}
    for layer, (inputs, outputs) in enumerate(pairwise(sizes)):
        weights[f"weight{layer}"] = uniform(rng, inputs, inputs, outputs)
        weights[f"bias{layer}"] = uniform(rng, inputs, outputs)
    return weights


def through_dense(
    weights: Mapping[str, Any], values: Any, hidden_layers: int, activate: Callable[[Any], Any]
) -> Any:
    """For arrays and tensors alike. The last layer is linear."""
    for layer in range(hidden_layers):
        values = activate(values @ weights[f"weight{layer}"] + weights[f"bias{layer}"])
    return values @ weights[f"weight{hidden_layers}"] + weights[f"bias{hidden_layers}"]


def sigmoid(values: Floats) -> Floats:
    """Through tanh, which cannot overflow."""
    return np.asarray(0.5 + 0.5 * np.tanh(0.5 * values))
