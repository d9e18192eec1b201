"""What a quick straight-line fit tells an LSTM about its training rows, before it learns."""

import numpy as np

from analytics.arrays import Floats, Indices
from analytics.models.model import Examples
from analytics.models.windows import Windows, spaced_offsets
from analytics.series import thinned

MOST_ROWS, MOST_FEATURES, ROWS_A_FEATURE = 2000, 150, 4
MOST_LAGS, RECENT_ROWS = 6, 4
# A channel is late if an earlier row of it explains this many of the target's standard deviations
# beyond what the recent rows of all channels do.
LATE = 0.15


class LinearTrial:
    def __init__(self, windows: Windows, examples: Examples, window: int) -> None:
        self.rows = thinned(examples.measured(examples.train), MOST_ROWS)
        self._windows, self._window = windows, window
        self._target = examples.target[self.rows] - examples.target[self.rows].mean()
        features = min(MOST_FEATURES, len(self.rows) // ROWS_A_FEATURE)
        self._lags = max(1, min(MOST_LAGS, window, features // windows.channels))

    def late_channels(self) -> dict[int, int]:
        """Each late channel's column, and its delay in rows."""
        left = self._errors(-np.arange(min(self._lags, RECENT_ROWS)))
        sizes = np.abs(
            [left @ self._windows.flat(self.rows, np.array([-lag])) for lag in range(self._window)]
        )
        late = np.flatnonzero(sizes.max(axis=0) > LATE * len(self.rows)).tolist()
        return {column: int(sizes[:, column].argmax()) for column in late}

    def unexplained(self, late: dict[int, int]) -> float:
        """The MAE of a line on a few rows of each window, over that of the mean."""
        delayed = [self._windows.flat(self.rows, np.array([-lag]))[:, c] for c, lag in late.items()]
        errors = self._errors(spaced_offsets(self._window, self._lags), *delayed)
        return float(np.abs(errors).sum() / (np.abs(self._target).sum() + 1e-300))

    def _errors(self, offsets: Indices, *more: Floats) -> Floats:
        features = np.column_stack([self._windows.flat(self.rows, offsets), *more]).astype(float)
        features -= features.mean(axis=0)
        products = features.T @ features + np.eye(features.shape[1])
        slopes = np.linalg.solve(products, features.T @ self._target)
        return np.asarray(self._target - features @ slopes)
