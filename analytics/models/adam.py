"""Adam, in NumPy. torch.optim takes longer to import than these networks to train."""

import numpy as np
import torch

from analytics.arrays import Floats
from analytics.models.model import Weights

EPSILON = 1e-8
# Longer gradients are cut to this length, so that one wild batch cannot undo the training.
LONGEST_GRADIENT = 1.0
STEPS_BETWEEN_AXES = 20

Betas = tuple[float, float]


class Adam:
    """`weights` and `tensors` are two views of the same numbers, which `step` changes.

    If `rotated`, stacks of matrices move along the principal axes of their own gradients.
    """

    def __init__(
        self, initial: Weights, betas: Betas, weight_decay: float, *, rotated: bool = False
    ) -> None:
        self._flat = np.concatenate([array.ravel() for array in initial.values()])
        ends = np.cumsum([array.size for array in initial.values()]).tolist()
        spans = {
            name: slice(end - array.size, end)
            for (name, array), end in zip(initial.items(), ends, strict=True)
        }
        self.weights = {
            name: self._flat[span].reshape(initial[name].shape) for name, span in spans.items()
        }
        self.tensors = {
            name: torch.from_numpy(array).requires_grad_() for name, array in self.weights.items()
        }
        self._axes = [
            _Axes(spans[name], array.shape)
            for name, array in initial.items()
            if rotated and array.ndim == 3
        ]
        self._betas, self._weight_decay = betas, weight_decay
        self._mean, self._square = np.zeros_like(self._flat), np.zeros_like(self._flat)
        self._steps = 0

    def step(self, loss: torch.Tensor, rate: float) -> None:
        parts = torch.autograd.grad(loss, list(self.tensors.values()))
        gradient = np.concatenate([part.numpy().ravel() for part in parts])
        gradient /= max(1.0, float(np.linalg.norm(gradient)) / LONGEST_GRADIENT)
        beta1, beta2 = self._betas
        self._mean += (1 - beta1) * (gradient - self._mean)
        mean = self._mean.copy()
        for axes in self._axes:
            axes.follow(gradient, beta2, renew=self._steps % STEPS_BETWEEN_AXES == 0)
            axes.turn(gradient)
            axes.turn(mean)
        self._steps += 1
        self._square += (1 - beta2) * (gradient * gradient - self._square)
        size = np.sqrt(self._square / (1 - beta2**self._steps)) + EPSILON
        move = rate / (1 - beta1**self._steps) * mean / size
        for axes in self._axes:
            axes.turn_back(move)
        self._flat *= 1 - rate * self._weight_decay
        self._flat -= move


class _Axes:
    """The principal axes of the recent gradients of a stack of matrices, as in SOAP (Vyas et al.).

    Adam scales each number alone, which does little where the numbers' gradients are correlated.
    Each matrix has its own axes for its rows, and all share those for their columns.
    """

    def __init__(self, span: slice, shape: tuple[int, ...]) -> None:
        self._span, self._shape = span, shape
        count, rows, columns = shape
        self._row_products = np.zeros((count, rows, rows), dtype=np.float32)
        self._column_products = np.zeros((columns, columns), dtype=np.float32)

    def follow(self, gradient: Floats, keep: float, *, renew: bool) -> None:
        stack = self._stack(gradient)
        rows = stack.reshape(-1, self._shape[2])
        self._row_products = keep * self._row_products + stack @ stack.mT
        self._column_products = keep * self._column_products + rows.T @ rows
        if renew:
            self._left = np.linalg.eigh(self._row_products).eigenvectors
            self._right = np.linalg.eigh(self._column_products).eigenvectors

    def turn(self, flat: Floats) -> None:
        self._stack(flat)[:] = self._left.mT @ self._stack(flat) @ self._right

    def turn_back(self, flat: Floats) -> None:
        self._stack(flat)[:] = self._left @ self._stack(flat) @ self._right.T

    def _stack(self, flat: Floats) -> Floats:
        return flat[self._span].reshape(self._shape)
