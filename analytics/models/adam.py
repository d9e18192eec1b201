"""Adam over one flat vector. torch.optim takes longer to import than these networks to train."""

import numpy as np
import torch

from analytics.models.model import Weights

EPSILON = 1e-8
# Longer gradients are cut to this length, so that one wild batch cannot undo the training.
LONGEST_GRADIENT = 1.0


class Adam:
    """`weights` and `tensors` are two views of the same numbers, which `step` changes."""

    def __init__(self, initial: Weights, betas: tuple[float, float], weight_decay: float) -> None:
        self._flat = np.concatenate([array.ravel() for array in initial.values()])
        parts = np.split(self._flat, np.cumsum([array.size for array in initial.values()])[:-1])
        self.weights = {
            name: part.reshape(array.shape)
            for (name, array), part in zip(initial.items(), parts, strict=True)
        }
        self.tensors = {
            name: torch.from_numpy(array).requires_grad_() for name, array in self.weights.items()
        }
        self._betas, self._weight_decay = betas, weight_decay
        self._mean, self._square = np.zeros_like(self._flat), np.zeros_like(self._flat)
        self._steps = 0

    def step(self, loss: torch.Tensor, rate: float) -> None:
        parts = torch.autograd.grad(loss, list(self.tensors.values()))
        gradient = np.concatenate([part.numpy().ravel() for part in parts])
        gradient /= max(1.0, float(np.linalg.norm(gradient)) / LONGEST_GRADIENT)
        self._steps += 1
        beta1, beta2 = self._betas
        self._mean += (1 - beta1) * (gradient - self._mean)
        self._square += (1 - beta2) * (gradient * gradient - self._square)
        size = np.sqrt(self._square / (1 - beta2**self._steps)) + EPSILON
        self._flat *= 1 - rate * self._weight_decay
        self._flat -= rate / (1 - beta1**self._steps) * self._mean / size
