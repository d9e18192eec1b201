"""Lasso with redundancy pruning (Tibshirani 1996), as the physics-assisted paper selects inputs."""

from dataclasses import dataclass

import numpy as np

from analytics.arrays import Floats

# Of two chosen columns that correlate above this, the weaker is dropped.
REDUNDANT = 0.95
PENALTIES = np.geomspace(1, 1e-3, 25)
FOLDS = 4


@dataclass(frozen=True)
class LassoChoice:
    # Columns, the strongest first.
    chosen: list[int]
    # For each standardised column, against the standardised target, before pruning.
    weights: Floats
    # A pruned column, and the chosen one that it repeats.
    twins: dict[int, int]
    penalty: float


def lasso(x: Floats, y: Floats, limit: int = 11) -> LassoChoice:
    """The penalty is the largest within one standard error of the best, on blocks of rows."""
    x, y = standardised(x), standardised(y)
    count = len(y)
    blocks = [slice(count * k // FOLDS, count * (k + 1) // FOLDS) for k in range(FOLDS)]
    gram, reach = x.T @ x / count, x.T @ y / count
    penalties = PENALTIES * np.abs(reach).max()
    errors = np.array([_held_out_errors(x, y, gram, reach, rows, penalties) for rows in blocks])
    excess = errors - errors[:, [errors.mean(axis=0).argmin()]]
    good = excess.mean(axis=0) <= excess.std(axis=0, ddof=1) / np.sqrt(FOLDS)
    # The first penalty leaves no column at all.
    stop = max(1, int(good.argmax()))
    weights = lasso_path(gram, reach, penalties[: stop + 1])[-1]
    ranked = np.argsort(-np.abs(weights), kind="stable")[: max(1, np.count_nonzero(weights))]
    chosen, twins = prune(ranked.tolist(), gram, limit)
    return LassoChoice(chosen, weights, twins, float(penalties[stop]))


def standardised(values: Floats) -> Floats:
    centred = values - values.mean(axis=0, dtype=float)
    spread = centred.std(axis=0)
    scaled: Floats = centred / np.where(spread > 0, spread, 1)
    return scaled


def prune(ranked: list[int], correlation: Floats, limit: int) -> tuple[list[int], dict[int, int]]:
    """The first `limit` columns that repeat no earlier one, and those that do."""
    chosen: list[int] = []
    twins = {}
    for column in ranked:
        twin = next((kept for kept in chosen if abs(correlation[column, kept]) > REDUNDANT), None)
        if twin is not None:
            twins[column] = twin
        elif len(chosen) < limit:
            chosen.append(column)
    return chosen, twins


def lasso_path(gram: Floats, reach: Floats, penalties: Floats) -> Floats:
    """For each penalty, the w that minimises w·gram·w/2 - reach·w + penalty·|w|₁.

    An active-set method: solve exactly for the present signs, stop where a weight would change
    sign, and admit the columns that break the optimality condition.
    """
    weights = np.zeros(len(reach))
    path = []
    for penalty in penalties:
        signs = np.sign(weights)
        for _ in range(10 * len(reach) + 10):
            active = np.flatnonzero(signs)
            system = gram[np.ix_(active, active)] + 1e-10 * np.eye(len(active))
            goal = np.linalg.solve(system, reach[active] - penalty * signs[active])
            crossing = np.flatnonzero(goal * signs[active] < 0)
            if len(crossing):
                now = weights[active]
                shares = now[crossing] / (now[crossing] - goal[crossing])
                weights[active] = now + shares.min() * (goal - now)
                leaving = active[crossing[shares == shares.min()]]
                weights[leaving] = signs[leaving] = 0
                continue
            weights[active] = goal
            slope = reach - gram @ weights
            entering = (np.abs(slope) > penalty + 1e-9) & (signs == 0)
            if not entering.any():
                break
            signs[entering] = np.sign(slope[entering])
        path.append(weights.copy())
    return np.array(path)


def _held_out_errors(
    x: Floats, y: Floats, gram: Floats, reach: Floats, rows: slice, penalties: Floats
) -> Floats:
    """The error on `rows` of each penalty's fit to the other rows."""
    block, truth = x[rows], y[rows]
    rest = len(y) - len(truth)
    # All rows sum to zero, so the other rows' means follow from the block's.
    mean_x, mean_y = -block.sum(axis=0) / rest, -truth.sum() / rest
    path = lasso_path(
        (gram * len(y) - block.T @ block) / rest - np.outer(mean_x, mean_x),
        (reach * len(y) - block.T @ truth) / rest - mean_x * mean_y,
        penalties,
    )
    errors: Floats = np.mean(((block - mean_x) @ path.T - (truth - mean_y)[:, None]) ** 2, axis=0)
    return errors
