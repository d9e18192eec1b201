"""The coordinates that an LSTM is trained in. They change how it learns, not what it can say.

A plant's channels rise and fall together, and the target often lies in their small differences,
which a gradient hardly sees. So the first layer learns from whitened inputs.

Where a straight line explains nearly all of the target, as on a dredger, gates that follow the
inputs only learn the soils of the training rows by heart. So the less a line leaves, the more
slowly they move, and the nearer to linear the cells are kept, by small states and a large readout.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from analytics.arrays import Floats
from analytics.models.model import Weights
from analytics.models.network import Coordinates

# Added to each variance before whitening, so that what barely varies is not blown up.
LEAST_VARIANCE = 0.1
# The least and the most that a step of one moves a weight from an input to a cell.
CELL_GAINS = (0.08, 0.6)
# With fewer training rows to an input, the weights decay faster in proportion, up to a limit.
AMPLE_ROWS, MOST_CAUTION = 250, 10


class Conditioned(Coordinates):
    """A layer is one array, shaped (gates, width, inputs + width + 1), for Adam to rotate."""

    rotated = True

    def __init__(
        self, inputs: Floats, rows: int, unexplained: float, width: int, layers: int
    ) -> None:
        """`inputs` is what the first layer is given at some of the `rows` training rows, and
        `unexplained` is the share of the target that a line leaves."""
        self.caution = float(np.clip(AMPLE_ROWS * inputs.shape[1] / rows, 1, MOST_CAUTION))
        variances, axes = np.linalg.eigh(inputs.T @ inputs / len(inputs))
        self._whitening = axes / np.sqrt(variances + LEAST_VARIANCE) @ axes.T
        self._width, self._layers = width, layers
        cell = float(np.clip(unexplained, *CELL_GAINS))
        gate, self._readout_gain = cell**1.5, cell**-0.5
        self._input_gains = np.array([gate, gate, cell, gate], np.float32).repeat(width)[:, None]
        self._bias_gains = np.array([1, 1, cell, 1], np.float32).repeat(width)

    def start(self, initial: Weights) -> Weights:
        position = {name: initial[name] for name in ("readout", "offset")}
        for n in range(self._layers):
            parts = [initial[f"{name}{n}"] for name in ("input", "hidden", "bias")]
            position[f"layer{n}"] = np.column_stack(parts).reshape(4, self._width, -1)
        return position

    def weights(self, position: Mapping[str, Any]) -> dict[str, Any]:
        import torch

        readout = self._readout_gain * position["readout"]
        weights = {"readout": readout, "offset": position["offset"]}
        for n in range(self._layers):
            layer = position[f"layer{n}"].flatten(0, 1)
            columns = [layer.shape[1] - self._width - 1, self._width, 1]
            inputs, hidden, bias = layer.split(columns, dim=1)
            if n == 0:
                inputs = inputs @ torch.from_numpy(self._whitening)
                inputs = inputs * torch.from_numpy(self._input_gains)
            weights[f"input{n}"], weights[f"hidden{n}"] = inputs, hidden.contiguous()
            weights[f"bias{n}"] = bias.flatten() * torch.from_numpy(self._bias_gains)
        return weights
