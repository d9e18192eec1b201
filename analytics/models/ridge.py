"""Ridge regression on lags: minimise mean((y - Xw - b)²) + penalty · |w|²."""

from typing import Literal

import numpy as np
from pydantic import Field

from analytics.arrays import Floats, Indices
from analytics.models.model import Examples, Model, Trained, Weights
from analytics.models.windows import Windows, batches, spaced_offsets
from analytics.progress import Progress
from analytics.series import thinned

PENALTIES = np.logspace(-6, 2, 17)
PENALTY_WITHOUT_VALIDATION = 1e-3
# With many channels the window is thinned, since the cost grows with the square of this.
MOST_FEATURES = 512
MOST_VALIDATION_ROWS = 20_000


class Ridge(Model):
    seeded = False

    kind: Literal["ridge"] = "ridge"
    # Chosen on the validation rows unless given.
    penalty: float | None = Field(None, gt=0)

    def offsets(self, channels: int) -> Indices:
        return spaced_offsets(self.window, MOST_FEATURES // channels)

    def learn(
        self, windows: Windows, examples: Examples, rng: np.random.Generator, progress: Progress
    ) -> Trained:
        offsets = self.offsets(windows.channels)
        validation = thinned(examples.measured(examples.validation), MOST_VALIDATION_ROWS)
        choosing = self.penalty is None and len(validation) > 0
        penalties = PENALTIES if choosing else [self.penalty or PENALTY_WITHOUT_VALIDATION]

        mean, covariance = _moments(windows, examples, offsets, progress)
        variances, axes = np.linalg.eigh(covariance[:-1, :-1])
        along_axes = (axes.T @ covariance[:-1, -1])[:, None]
        slopes = axes @ (along_axes / (variances.clip(min=0)[:, None] + penalties))
        intercepts = mean[-1] - mean[:-1] @ slopes

        estimates = windows.flat(validation, offsets) @ slopes + intercepts
        best = np.abs(estimates - examples.target[validation, None]).sum(axis=0).argmin()
        settled = self.model_copy(update={"penalty": float(penalties[best])})
        return Trained(settled, {"slopes": slopes[:, best], "intercept": intercepts[[best]]})

    def estimate(self, weights: Weights, windows: Windows, rows: Indices) -> Floats:
        features = windows.flat(rows, self.offsets(windows.channels))
        return np.asarray(features @ weights["slopes"] + weights["intercept"])


def _moments(
    windows: Windows, examples: Examples, offsets: Indices, progress: Progress
) -> tuple[Floats, Floats]:
    """The mean and covariance of the features with the target last, summed batch by batch."""
    rows = examples.measured(examples.train)
    size = len(offsets) * windows.channels + 1
    total, products = np.zeros(size), np.zeros((size, size))
    for batch in batches(rows, size // 4 + 1):
        table = np.column_stack([windows.flat(batch, offsets), examples.target[batch]])
        total += table.sum(axis=0)
        products += table.T @ table
        progress(float(np.searchsorted(rows, batch[-1]) / len(rows)), "Fitting ridge")
    mean = total / len(rows)
    return mean, products / len(rows) - np.outer(mean, mean)
