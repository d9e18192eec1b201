"""A stacked LSTM with a linear readout.

    i, f, g, o = σ, σ, tanh, σ of (W_input · x + W_hidden · h + b)
    c' = f · c + i · g
    h' = o · tanh(c')

Windows that end on neighbouring rows repeat nearly all of each other's work. So a training sample
is one window and the `stretch` rows from its end on, with the loss taken at each of them.

A smooth channel moves so little from row to row that an LSTM is slow to notice. So it is also
given those changes, standardised. A noisy channel's changes are noise, and are left out.

An LSTM blurs what it holds, so it cannot pass on a quick channel many rows later. A channel that
acts `late` is therefore also given as it was that many rows before.

From random weights, every cell forgets within a row or two, and must first learn not to.
`staggered` cells start with memories of every length, which lets training be shorter.
"""

from collections.abc import Mapping
from typing import Any, Literal

import numpy as np
from pydantic import Field
from threadpoolctl import threadpool_limits

from analytics.arrays import Floats, Indices
from analytics.models.conditioning import Conditioned
from analytics.models.linear_trial import LinearTrial
from analytics.models.model import Examples, Trained, Weights
from analytics.models.network import Coordinates, Network, uniform
from analytics.models.windows import INPUT_LIMIT, Windows, batches
from analytics.progress import Progress
from analytics.series import thinned

# A channel is smooth if it carries on the way it was going this much more often than it turns.
SMOOTH = 0.15
SMOOTHNESS_ROWS = 4000
# Staggered cells: the shortest memory in rows, and how much smaller the first input weights start.
SHORTEST_MEMORY = 0.2
QUIET_START = 0.2


class Lstm(Network):
    kind: Literal["lstm"] = "lstm"
    width: int = Field(32, ge=1, le=512)
    layers: int = Field(2, ge=1, le=4)
    stretch: int = Field(10, ge=1)
    staggered: bool = False
    # Train it in the coordinates of `Conditioned`.
    conditioned: bool = False
    # Pass the last layer's output through ReLU before the readout.
    relu: bool = False
    # Each smooth channel's column, and its usual change. Found in the training rows unless given.
    changes: dict[int, float] | None = None
    # Each late channel's column, and its delay in rows. Found in the training rows if None.
    late: dict[int, int] | None = {}
    epochs: int = Field(12, ge=1)
    epoch_steps: tuple[int, int] = (24, 100)
    betas: tuple[float, float] = (0.8, 0.97)
    batch_size: int = Field(16, ge=1)
    learning_rate: float = Field(0.02, gt=0)
    weight_decay: float = Field(0.2, ge=0)

    @property
    def rows_per_sample(self) -> int:
        return self.stretch

    def learn(
        self, windows: Windows, examples: Examples, rng: np.random.Generator, progress: Progress
    ) -> Trained:
        found: dict[str, Any] = {}
        # On matrices this small, a second thread only spins.
        with threadpool_limits(1):
            if self.changes is None:
                found["changes"] = _smooth_channels(windows, examples.train)
            if self.late is None:
                found["late"] = LinearTrial(windows, examples, self.window).late_channels()
            return Network.learn(self.model_copy(update=found), windows, examples, rng, progress)

    def initial_weights(
        self, windows: Windows, train: Indices, rng: np.random.Generator, progress: Progress
    ) -> Weights:
        width, gates = self.width, 4 * self.width
        weights = {"readout": uniform(rng, width, width), "offset": uniform(rng, width, 1)}
        given = windows.channels + len(self.changes or {}) + len(self.late or {})
        for layer in range(self.layers):
            inputs = width if layer else given
            weights[f"input{layer}"] = uniform(rng, max(width, inputs), gates, inputs)
            weights[f"hidden{layer}"] = uniform(rng, width, gates, width)
            weights[f"bias{layer}"] = uniform(rng, width, gates)
        if self.staggered:
            # A forget gate with the bias log(n) keeps its cell for about n rows.
            keep = np.log(np.geomspace(SHORTEST_MEMORY, self.window / 2, width))
            for layer in range(self.layers):
                weights[f"bias{layer}"][: 2 * width] = np.concatenate([-keep, keep])
            weights["input0"] *= QUIET_START
        return weights

    def coordinates(self, windows: Windows, examples: Examples) -> Coordinates:
        if not self.conditioned:
            return super().coordinates(windows, examples)
        trial, late = LinearTrial(windows, examples, self.window), self.late or {}
        # As far back as a change or a late channel is read from.
        offsets = np.arange(-max([1, *late.values()]), 1)
        parts = batches(trial.rows, len(offsets) * windows.channels)
        inputs = np.vstack([self._steps(windows, rows, offsets)[:, -1].copy() for rows in parts])
        count = len(examples.measured(examples.train))
        return Conditioned(inputs, count, trial.unexplained(late), self.width, self.layers)

    def samples(self, windows: Windows, rows: Indices) -> Floats:
        return self._steps(windows, rows, np.arange(1 - self.window, self.stretch))

    def forward(self, weights: Mapping[str, Any], samples: Any) -> Any:
        import torch

        # torch's kernel takes two biases a layer, and only adds them up.
        no_bias = torch.zeros(4 * self.width)
        parameters = [
            part
            for n in range(self.layers)
            for part in (weights[f"input{n}"], weights[f"hidden{n}"], weights[f"bias{n}"], no_bias)
        ]
        rest = torch.zeros(self.layers, len(samples), self.width)
        training = torch.is_grad_enabled()
        states, _, _ = torch.lstm(
            samples, (rest, rest), parameters, True, self.layers, 0.0, training, False, True
        )
        return self._read_out(weights, states[:, self.window - 1 :])

    def estimate(self, weights: Weights, windows: Windows, rows: Indices) -> Floats:
        # Shaped (steps, features, rows), so that each gate is one run of memory.
        states = self._steps(windows, rows, np.arange(1 - self.window, 1)).transpose(1, 2, 0)
        for n in range(self.layers):
            states = _layer(
                states, weights[f"input{n}"], weights[f"hidden{n}"], weights[f"bias{n}"]
            )
        return np.asarray(self._read_out(weights, states[-1].T))

    def _steps(self, windows: Windows, rows: Indices, offsets: Indices) -> Floats:
        levels = windows.at(rows, offsets)
        parts = [levels]
        if self.changes:
            columns, usual = zip(*sorted(self.changes.items()), strict=True)
            smooth = levels[:, :, columns]
            changes = np.diff(smooth, axis=1, prepend=smooth[:, :1]) / np.array(usual, np.float32)
            parts.append(changes.clip(-INPUT_LIMIT, INPUT_LIMIT))
        if self.late:
            columns, delays = zip(*sorted(self.late.items()), strict=True)
            # The window's first row stands in for those before it.
            steps = (np.arange(len(offsets))[:, None] - delays).clip(min=0)
            parts.append(levels[:, steps, columns])
        return np.concatenate(parts, axis=2) if len(parts) > 1 else levels

    def _read_out(self, weights: Mapping[str, Any], states: Any) -> Any:
        shown = states.clip(min=0) if self.relu else states
        return shown @ weights["readout"] + weights["offset"]


def _smooth_channels(windows: Windows, train: Indices) -> dict[int, float]:
    changes = np.diff(windows.at(thinned(train, SMOOTHNESS_ROWS), np.arange(-2, 1)), axis=1)
    before, now = changes[:, 0], changes[:, 1]
    # By their signs, since the few large moves of a stop would make any channel look smooth.
    persistence = np.mean(np.sign(before * now), axis=0)
    smooth = np.flatnonzero(persistence > SMOOTH).tolist()
    return {column: float(np.sqrt(np.mean(now[:, column] ** 2))) for column in smooth}


def _layer(inputs: Floats, input_weight: Floats, hidden_weight: Floats, bias: Floats) -> Floats:
    """One layer over every step. σ(x) = (1 + tanh(x / 2)) / 2, so one tanh serves all gates."""
    steps, features, rows = inputs.shape
    width = hidden_weight.shape[1]
    halves = np.repeat(np.array([0.5, 0.5, 1, 0.5], dtype=np.float32), width)[:, None]
    weight = halves * np.column_stack([input_weight, hidden_weight, bias])
    joined = np.zeros((features + width + 1, rows), dtype=np.float32)
    joined[-1] = 1
    cell = np.zeros((width, rows), dtype=np.float32)
    states = np.empty((steps, width, rows), dtype=np.float32)
    for step in range(steps):
        joined[:features] = inputs[step]
        admit, keep, candidate, emit = np.tanh(weight @ joined).reshape(4, width, rows)
        cell = 0.5 * ((1 + keep) * cell + (1 + admit) * candidate)
        states[step] = joined[features:-1] = 0.5 * (1 + emit) * np.tanh(cell)
    return states
