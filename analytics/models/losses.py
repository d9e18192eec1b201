"""Losses, on the standardised target, so that the two terms of PALF are on one scale.

    Loss_u = mean |estimate - measured|
    Loss_r = mean |estimate - physics|
    PALF   = Loss_u + λ · Loss_r

They use only what NumPy arrays and torch tensors have in common.
"""

from collections.abc import Callable
from typing import Any, Literal

import numpy as np

from analytics.arrays import Floats
from analytics.errors import InputError
from analytics.models.model import Examples

LossName = Literal["mae", "mse", "rmse", "mape", "loss_r", "palf"]
PHYSICAL_LOSSES = ("loss_r", "palf")
# In standard deviations. Without it, one reading of zero would be all that MAPE sees.
SMALLEST_DIVISOR = 0.1

# Each takes the errors, and the measured values' distances from the target's own zero.
DATA_LOSSES: dict[str, Callable[[Any, Any], Any]] = {
    "mae": lambda error, size: abs(error).mean(),
    "mse": lambda error, size: (error**2).mean(),
    "rmse": lambda error, size: ((error**2).mean() + 1e-12) ** 0.5,
    "mape": lambda error, size: (abs(error) / size.clip(min=SMALLEST_DIVISOR)).mean(),
}


def loss_terms(
    name: LossName, weight: float, estimate: Any, measured: Any, physics: Any, zero: float
) -> dict[str, Any]:
    """`loss` is what training lowers; given `physics`, Loss_u and Loss_r come with it."""
    error = estimate - measured
    terms = {}
    if physics is not None:
        terms = {"loss_u": abs(error).mean(), "loss_r": abs(estimate - physics).mean()}
    if name == "palf":
        return terms | {"loss": terms["loss_u"] + weight * terms["loss_r"]}
    if name == "loss_r":
        return terms | {"loss": terms["loss_r"]}
    return terms | {"loss": DATA_LOSSES[name](error, abs(measured - zero))}


def adaptive_weight(loss_u: float, loss_r: float) -> float:
    """The λ at which both terms are equal: each is weighted by the inverse of its own size.

    That is the likeliest weighting when both errors follow Laplace distributions.
    """
    return min(loss_u / max(loss_r, 1e-9), 10.0)


def scaled_physics(examples: Examples) -> Floats | None:
    """The physical estimate on the target's scale, by least squares over the training rows.

    Where it is missing, the measured value stands in.
    """
    physics, target = examples.physics, examples.target
    if physics is None:
        return None
    rows = examples.measured(examples.train)
    rows = rows[np.isfinite(physics[rows])]
    if len(rows) < 2 or np.ptp(physics[rows]) == 0:
        raise InputError("Flow × concentration is missing or constant in the rows to train on.")
    slope, intercept = np.polyfit(physics[rows], target[rows], 1)
    return np.where(np.isfinite(physics), slope * physics + intercept, target)
