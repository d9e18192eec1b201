"""How the candidates are weighted, and how wide the interval is, from rows they had not seen."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from analytics.arrays import Array, Floats, Indices, Mask
from analytics.evaluation.bootstrap import gain
from analytics.evaluation.metrics import MEAN
from analytics.sensor.opinions import FLAGS, Opinions

Verdict = Literal["fit for use", "indicative", "no skill"]

LAWS, RIDGE, TREES = "Pump and suction laws", "Ridge", "Trees"
BASELINES = (MEAN, RIDGE, TREES)
COVERAGE = 0.9
# Half of a 90% interval, in standard deviations of a normal error.
HALF_WIDTH = 1.645
FLAGGED_WIDENING = 1.2
NOVELTY_WIDENING = 2.0
# The share of the training mean's RMSE that a sensor must take off to have any skill.
LEAST_SKILL = 0.05
# To be fit for use: RMSE against the training mean's, bias against the target's size, coverage.
FIT_ERROR, FIT_BIAS, FIT_COVERAGE = 1 / 3, 0.05, 0.8
LEAST_WEIGHT = 0.04
BLOCKS = 12
SPIKE = 12.0
OUTCLASSED = 2.0
DRIFT_BLOCKS = 4
DRAWS = 60


@dataclass(frozen=True)
class Estimates:
    estimate: Floats
    lower: Floats
    upper: Floats
    # A place in FLAGS.
    flag: Indices

    @property
    def flags(self) -> Array:
        return np.take(FLAGS, self.flag)

    def cover(self, measured: Floats) -> Mask:
        return (self.lower <= measured) & (measured <= self.upper)


class Blend(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    weights: dict[str, float] = Field(min_length=1)
    # The interval's half-width is these times the `_doubts`.
    widths: tuple[float, float, float, float] = (1, 0, 0, 0)
    # False if the best baseline stands in for a blend that did no better than the mean.
    skilled: bool = True

    def apply(self, opinions: Opinions) -> Estimates:
        estimate = weighted(opinions.estimates, self.weights)
        doubts = self._doubts(opinions, estimate)
        usual = sum(width * doubt for width, doubt in zip(self.widths, doubts, strict=True))
        half = np.sqrt(usual**2 + (HALF_WIDTH * opinions.handicap) ** 2)
        half = half * np.where(opinions.flag > 0, FLAGGED_WIDENING, 1.0)
        half = half * (1 + NOVELTY_WIDENING * np.minimum(opinions.novelty, 3.0))
        return Estimates(estimate, estimate - half, estimate + half, opinions.flag)

    def calibrated(self, opinions: Opinions, measured: Floats) -> Blend:
        """Errors show where the interval must be wider, and their 90th percentile how wide."""
        from scipy.optimize import nnls

        estimate = weighted(opinions.estimates, self.weights)
        usual = opinions.flag == 0 if np.mean(opinions.flag == 0) > 0.5 else opinions.flag >= 0
        error = np.abs(estimate - measured)[usual]
        doubts = np.column_stack(self._doubts(opinions, estimate))[usual]
        widths = nnls(doubts, np.minimum(error, np.quantile(error, 0.99)))[0] * self.skilled
        widths[0] = max(widths[0], 0.25 * error.mean(), 1e-12)
        ratios = error / (doubts @ widths)
        rank = min(1.0, COVERAGE * (1 + 1 / len(error)))
        # Errors drift, and later days resemble the worse of the past ones.
        by_block = [np.quantile(block, rank) for block in np.array_split(ratios, DRIFT_BLOCKS)]
        widths *= max(np.quantile(ratios, rank), np.quantile(by_block, 0.75))
        return self.model_copy(update={"widths": tuple(widths.tolist())})

    def _doubts(self, opinions: Opinions, estimate: Floats) -> list[Floats]:
        dissent = {name: np.abs(opinions.estimates[name] - estimate) for name in self.weights}
        above, below = np.maximum(opinions.rise, 0.0), np.maximum(-opinions.rise, 0.0)
        return [0 * estimate + 1, above, below, weighted(dissent, self.weights)]


def weighted(series: Mapping[str, Floats], weights: Mapping[str, float]) -> Floats:
    first, *others = (weight * series[name] for name, weight in weights.items())
    return sum(others, first)


def fit_blend(opinions: Opinions, measured: Floats) -> Blend:
    """The rows are in time order, and all were measured."""
    errors = {name: estimate - measured for name, estimate in opinions.estimates.items()}
    weights = _steady_weights(errors)
    blended = weighted(errors, weights)
    if _clearly_better(blended, errors[MEAN]) and _share(blended, errors[MEAN]) < 1 - LEAST_SKILL:
        return Blend(weights=weights).calibrated(opinions, measured)
    return best_baseline(opinions, measured)


def best_baseline(opinions: Opinions, measured: Floats) -> Blend:
    """The training mean, unless ridge or trees beat it by more than luck."""
    errors = {n: each - measured for n, each in opinions.estimates.items() if n in BASELINES}
    best = min(errors, key=lambda name: np.square(errors[name]).mean())
    name = best if _clearly_better(errors[best], errors[MEAN]) else MEAN
    return Blend(weights={name: 1.0}, skilled=False).calibrated(opinions, measured)


def judge(blend: Blend, opinions: Opinions, measured: Floats) -> Verdict:
    """On rows that had no part in the blend."""
    estimates = blend.apply(opinions)
    errors, errors_of_mean = estimates.estimate - measured, opinions.estimates[MEAN] - measured
    share = _share(errors, errors_of_mean)
    if not blend.skilled or share > 1 - LEAST_SKILL:
        return "no skill"
    unbiased = abs(errors.mean()) <= FIT_BIAS * np.sqrt(np.mean(measured**2))
    covered = estimates.cover(measured).mean() >= FIT_COVERAGE
    return "fit for use" if share <= FIT_ERROR and unbiased and covered else "indicative"


def _share(errors: Floats, errors_of_mean: Floats) -> float:
    """One RMSE over the other, with no single wild reading deciding it."""
    limit = 2 * np.quantile(np.abs(errors_of_mean), 0.99)
    own, reference = (np.linalg.norm(each.clip(-limit, limit)) for each in (errors, errors_of_mean))
    return float(own / reference) if reference else 1.0


def _clearly_better(errors: Floats, errors_of_mean: Floats) -> bool:
    # The test is of a ratio, which without a common floor would hang on a good model's rare slips.
    floor = np.mean(errors_of_mean**2)
    return gain(errors**2 + floor, errors_of_mean**2 + floor).is_clear


def _steady_weights(errors: Mapping[str, Floats]) -> dict[str, float]:
    """The least-squares shares, averaged over draws of whole blocks so that no one hour decides."""
    from scipy.optimize import nnls

    typical = {name: np.abs(error).mean() for name, error in errors.items()}
    # A far worse candidate could only win a share by cancelling a passing bias.
    errors = {n: e for n, e in errors.items() if typical[n] <= OUTCLASSED * min(typical.values())}
    table = np.column_stack(list(errors.values()))
    # A reading far from every candidate is a spike, and says nothing of which is better.
    table = table[np.abs(table).min(axis=1) <= SPIKE * min(typical.values())]
    table /= np.sqrt(np.mean(table**2, axis=0).min()) or 1.0
    blocks = np.array([part.T @ part for part in np.array_split(table, BLOCKS)]) / len(table)
    shares = np.zeros(len(errors))
    for counts in np.random.default_rng(0).dirichlet(np.ones(BLOCKS), DRAWS) * BLOCKS:
        # Minimising |error|² + (1 - Σw)² gives the best shares that sum to one, up to scale.
        products = np.tensordot(counts, blocks, 1) + 1 + 1e-6 * np.eye(len(errors))
        root = np.linalg.cholesky(products)
        drawn = nnls(root.T, np.linalg.solve(root, np.ones(len(errors))))[0]
        shares += drawn / drawn.sum() / DRAWS
    shares[shares < LEAST_WEIGHT] = 0
    return {name: float(s / shares.sum()) for name, s in zip(errors, shares, strict=True) if s}
