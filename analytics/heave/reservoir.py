"""The leaky reservoir of an echo state network: x' = (1 - a)·x + a·tanh(W_in·u + W·x)."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from analytics.arrays import Floats, Indices

LINKS_PER_UNIT = 10


@dataclass(frozen=True, eq=False)
class Reservoir:
    """Row i of W holds `strengths[i]` in the columns `sources[i]`."""

    input_weights: Floats  # units × inputs
    bias: Floats  # units
    sources: Indices  # units × links
    strengths: Floats  # units × links
    leak: float

    @property
    def units(self) -> int:
        return len(self.bias)

    @cached_property
    def recurrent(self) -> csr_array:
        starts = np.arange(self.units + 1) * self.sources.shape[1]
        parts = (self.strengths.ravel(), self.sources.ravel(), starts)
        matrix = csr_array(parts, shape=(self.units, self.units))
        matrix.check_format()
        return matrix

    def step(self, state: Floats, inputs: Floats) -> Floats:
        return self._advance(state, self.input_weights @ inputs + self.bias)

    def run(self, inputs: Floats, state: Floats | None = None) -> Floats:
        """The state after each row of `inputs`, starting from `state` or from rest."""
        state = np.zeros(self.units) if state is None else state
        states: Floats = inputs @ self.input_weights.T + self.bias
        for row in states:
            row[:] = state = self._advance(state, row)
        return states

    def _advance(self, state: Floats, drive: Floats) -> Floats:
        excited: Floats = np.tanh(drive + self.recurrent @ state)
        return excited if self.leak == 1 else state + self.leak * (excited - state)


def random_reservoir(
    units: int, inputs: int, *, radius: float, input_scaling: float, leak: float, seed: int
) -> Reservoir:
    """A sparse reservoir whose W has the spectral radius `radius`."""
    random = np.random.default_rng(seed)
    unscaled = Reservoir(
        input_weights=random.uniform(-input_scaling, input_scaling, (units, inputs)),
        # Without a bias the states are odd in the input, and cannot tell crests from troughs.
        bias=random.uniform(-0.5, 0.5, units),
        sources=random.integers(units, size=(units, LINKS_PER_UNIT), dtype=np.int32),
        strengths=random.standard_normal((units, LINKS_PER_UNIT)),
        leak=leak,
    )
    return replace(unscaled, strengths=unscaled.strengths * radius / _radius(unscaled.recurrent))


def _radius(matrix: csr_array, steps: int = 400) -> float:
    """The rate at which repeated products grow, which is far cheaper than an eigensolver."""
    vector = np.ones(matrix.shape[0])
    growth = np.empty(steps)
    for step in range(steps):
        vector = matrix @ vector
        growth[step] = np.linalg.norm(vector)
        vector /= growth[step]
    return float(np.exp(np.log(growth[steps // 4 :]).mean()))
