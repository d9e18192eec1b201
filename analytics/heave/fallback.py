"""Plainer forecasts, for when a signal turns rougher than any in training.

Weights learnt from a smooth record multiply new noise, vibration or a step many times over. Each
fallback is the best linear forecast under more added noise than the one before. A model that
differs from the next by far more than it did in training is out of its depth, and gives way.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_solve

from analytics.arrays import Floats
from analytics.heave.autoregression import levels
from analytics.heave.readout import factorise

# Variances of added noise and of an offset, on standardised channels.
NOISES = (1e-6, 1e-4, 1e-2)
OFFSET = 0.01
# A difference of this many times the usual one is alarming; an alarm fades by MEMORY each step.
ALARM = 6.0
MEMORY = 0.95


@dataclass(frozen=True, eq=False)
class Fallbacks:
    weights: Floats  # fallbacks × outputs × window
    # Fallbacks × leads × window: each one's difference from the model before it, in usual ones.
    differences: Floats


def fit_fallbacks(
    lagged: Floats, targets: Floats, trained: Floats, channels: int, judged: int
) -> Fallbacks:
    """`trained` is leads × window. The first `judged` leads are watched."""
    level = levels(lagged.shape[1], channels)
    gram = lagged.T @ lagged / len(lagged) + OFFSET * level.T @ level
    moments = lagged.T @ targets / len(lagged) + OFFSET * level[:1].T
    weights = np.array([cho_solve(factorise(gram, noise), moments).T for noise in NOISES])
    differences = np.diff([trained, *weights], axis=0)[:, :judged]
    usual = np.sqrt(np.mean((differences @ lagged.T) ** 2, axis=2, keepdims=True))
    return Fallbacks(weights, differences / (usual + 1e-12))


class Referee:
    def __init__(self, fallbacks: Fallbacks, channels: int) -> None:
        self._fallbacks, self._channels = fallbacks, channels
        self._alarms = [0.0] * len(fallbacks.weights)

    def choose(self, window: Floats) -> Floats | None:
        """The weights of the fallback to use for this window, or None for the trained model."""
        sizes = [max(map(abs, row)) for row in (self._fallbacks.differences @ window).tolist()]
        self._alarms = [
            max(size, MEMORY * old) for size, old in zip(sizes, self._alarms, strict=True)
        ]
        if max(self._alarms) < ALARM:
            return None
        # In a higher sea every difference is larger.
        limit = ALARM * max(1.0, float(window[:: self._channels].std()))
        alarmed = [index for index, alarm in enumerate(self._alarms) if alarm > limit]
        return self._fallbacks.weights[alarmed[-1]] if alarmed else None
