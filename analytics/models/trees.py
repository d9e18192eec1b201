"""Gradient-boosted trees on lags, grown by scikit-learn and kept as plain arrays."""

from typing import Any, Literal

import numpy as np
from pydantic import Field
from threadpoolctl import threadpool_limits

from analytics.arrays import Floats, Indices
from analytics.models.model import Examples, Model, Trained, Weights
from analytics.models.windows import Windows, spaced_offsets
from analytics.progress import Progress
from analytics.series import thinned

MOST_FEATURES = 256
MOST_NUMBERS = 2**23
MAX_DEPTH = 8
PATIENCE = 20


class Trees(Model):
    # Drawn with a fixed seed: a baseline needs no repeats.
    seeded = False

    kind: Literal["trees"] = "trees"
    lags: int = Field(6, ge=1)
    # At most: validation rows may stop it sooner.
    trees: int = Field(200, ge=1, le=5000)
    leaves: int = Field(20, ge=2, le=256)
    learning_rate: float = Field(0.08, gt=0, le=1)

    def offsets(self, channels: int) -> Indices:
        return spaced_offsets(self.window, min(self.lags, MOST_FEATURES // channels))

    def learn(
        self, windows: Windows, examples: Examples, rng: np.random.Generator, progress: Progress
    ) -> Trained:
        from sklearn.ensemble import HistGradientBoostingRegressor

        offsets = self.offsets(windows.channels)

        def table(rows: Indices) -> tuple[Floats, Floats]:
            rows = thinned(
                examples.measured(rows), MOST_NUMBERS // len(offsets) // windows.channels
            )
            return windows.flat(rows, offsets), examples.target[rows]

        progress(0, "Growing trees")
        features, target = table(examples.validation)
        validation = {"X_val": features, "y_val": target} if len(target) else {}
        booster = HistGradientBoostingRegressor(
            max_iter=self.trees,
            max_leaf_nodes=self.leaves,
            max_depth=MAX_DEPTH,
            learning_rate=self.learning_rate,
            max_features=0.3,
            max_bins=127,
            early_stopping=bool(validation),
            n_iter_no_change=PATIENCE,
            random_state=0,
        )
        # A limit set before the import would have missed scikit-learn's own threads.
        with threadpool_limits(1):
            booster.fit(*table(examples.train), **validation)
        kept = max(1, int(np.argmax(booster.validation_score_))) if validation else self.trees
        return Trained(self.model_copy(update={"trees": kept}), _as_arrays(booster, kept))

    def estimate(self, weights: Weights, windows: Windows, rows: Indices) -> Floats:
        features = windows.flat(rows, self.offsets(windows.channels))
        row_starts = np.arange(len(rows))[:, None] * features.shape[1]
        nodes = weights["roots"][None, :]
        for _ in range(MAX_DEPTH):
            values = features.take(row_starts + weights["feature"].take(nodes))
            nodes = weights["children"].take(
                2 * nodes + (values > weights["threshold"].take(nodes))
            )
        return np.asarray(weights["value"].take(nodes).sum(axis=1) + weights["baseline"])


def _as_arrays(booster: Any, count: int) -> Weights:
    """The nodes of all trees in one list. A leaf is its own child, so every walk ends on one."""
    trees = [predictor.nodes for (predictor,) in booster._predictors[:count]]
    sizes = [len(tree) for tree in trees]
    roots = np.cumsum([0, *sizes[:-1]])
    nodes = np.concatenate(trees)
    children = np.column_stack([nodes["left"], nodes["right"]]) + np.repeat(roots, sizes)[:, None]
    leaves = np.flatnonzero(nodes["is_leaf"])
    children[leaves] = leaves[:, None]
    return {
        "roots": roots,
        "children": children,
        "feature": nodes["feature_idx"].copy(),
        "threshold": nodes["num_threshold"].copy(),
        "value": nodes["value"].copy(),
        "baseline": booster._baseline_prediction.ravel(),
    }
