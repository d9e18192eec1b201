"""How far estimates are from what was measured, and the table that every study reports it in."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from analytics.arrays import Floats
from analytics.results.result import Columns, Result
from analytics.results.words import error_unit

# The baseline that a model must beat to have any skill.
MEAN = "Training mean"


class Scores(NamedTuple):
    mae: float
    mse: float
    rmse: float
    r2: float


def score(measured: Floats, estimate: Floats) -> Scores:
    """Over the rows that were measured. R² is NaN where they never vary."""
    known = np.isfinite(measured)
    if not known.any():
        return Scores(math.nan, math.nan, math.nan, math.nan)
    truth = measured[known].astype(float)
    error = estimate[known] - truth
    mse = float(np.mean(error**2))
    r2 = 1 - mse / float(truth.var()) if np.ptp(truth) > 0 else math.nan
    return Scores(float(np.abs(error).mean()), mse, math.sqrt(mse), r2)


def mean_score(measured: Floats, estimates: Floats) -> Scores:
    """The mean of each score over `estimates`, which has one row per seed."""
    each = [score(measured, estimate) for estimate in np.atleast_2d(estimates)]
    return Scores(*np.mean(each, axis=0).tolist())


def add_metrics_table(
    result: Result,
    measured: Floats,
    estimates: Mapping[str, Floats],
    title: str = "Error on held-out rows",
) -> None:
    """Add `metrics`. A model's estimates are one series, or one row per seed."""
    unit = error_unit(result.unit)
    columns: Columns = {
        "model": "Model",
        "mae": ("MAE", unit),
        "rmse": ("RMSE", unit),
        "r2": "R²",
    }
    by_seed = {name: np.atleast_2d(values) for name, values in estimates.items()}
    seeds = max(len(values) for values in by_seed.values())
    note = f"Over {np.isfinite(measured).sum():,} rows that no model saw."
    if seeds > 1:
        columns["mae_mean"] = (f"MAE, mean of {seeds} seeds", unit)
        columns["mae_spread"] = ("Its standard deviation", unit)
        note += " MAE, RMSE and R² are the first seed's, as are the charts and the predictions."
    rows = [_row(name, measured, values, seeds > 1) for name, values in by_seed.items()]
    result.add_table("metrics", title, columns, rows, note)


def _row(name: str, measured: Floats, by_seed: Floats, repeated: bool) -> dict[str, Any]:
    scores = [score(measured, estimate) for estimate in by_seed]
    row = {"model": name, "mae": scores[0].mae, "rmse": scores[0].rmse, "r2": scores[0].r2}
    if repeated:
        maes = [each.mae for each in scores]
        row["mae_mean"] = np.mean(maes)
        row["mae_spread"] = np.std(maes, ddof=1) if len(maes) > 1 else None
    return row
