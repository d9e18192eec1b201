"""Linear readouts, fitted by ridge regression or by maximum correntropy (corr-ESN)."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from analytics.arrays import Floats
from analytics.progress import Progress, silent


def _blocks(features: Floats, rows: int) -> Iterator[tuple[slice, Floats]]:
    """Features may be stored in single precision, but sums over them need double."""
    for start in range(0, len(features), rows):
        block = slice(start, start + rows)
        yield block, features[block].astype(float, copy=False)


def factorise(gram: Floats, penalty: float | Floats) -> tuple[Floats, bool]:
    """The Cholesky factor of gram + diag(penalty), for `cho_solve`."""
    matrix = gram.copy()
    # A penalty below the rounding error of the sums would leave the matrix indefinite.
    matrix.flat[:: len(matrix) + 1] += np.maximum(penalty, 1e-14 * gram.diagonal().max())
    factor: tuple[Floats, bool] = cho_factor(matrix.T, overwrite_a=True, check_finite=False)
    return factor


@dataclass(frozen=True)
class CorrentropyFit:
    weights: Floats
    # The objective at the start and after each iteration, for each target.
    objective: Floats


class Readout:
    """Fits `targets` (rows × targets) from `features` (rows × features), with one factorisation."""

    def __init__(
        self, features: Floats, targets: Floats, penalty: float, progress: Progress = silent
    ) -> None:
        self.features, self.targets, self.penalty = features, targets, penalty
        gram = np.zeros((features.shape[1],) * 2)
        moments = np.zeros((features.shape[1], targets.shape[1]))
        for rows, block in _blocks(features, 4096):
            progress(rows.start / len(features))
            gram += block.T @ block
            moments += block.T @ targets[rows]
        self._factor = factorise(gram, penalty)
        self.ridge = self._solve(moments)

    def outputs(self, weights: Floats) -> Floats:
        return np.concatenate([block @ weights for _, block in _blocks(self.features, 64)])

    def correntropy(
        self,
        width: float | Floats,
        iterations: int = 200,
        tolerance: float = 1e-5,
        progress: Progress = silent,
    ) -> CorrentropyFit:
        """Maximise 2σ²·Σ exp(-e²/2σ²) - λ‖w‖² from the ridge solution; `width` is σ.

        The half-quadratic method bounds the objective from below by a ridge problem with row
        weights exp(-e²/2σ²). Rather than solve it afresh, an iteration maximises the bound along
        one conjugate direction, preconditioned by the unweighted factorisation. The objective
        still cannot fall, and the fixed points are the same.
        """
        weights = self.ridge.copy()
        errors = self.targets - self.outputs(weights)
        direction = previous = np.zeros_like(weights)
        previous_slope: Floats = np.ones(weights.shape[1])
        history = [self._objective(errors, weights, width)]
        for iteration in range(iterations):
            progress(iteration / iterations)
            kernel = np.exp(-0.5 * (errors / width) ** 2)
            gradient = self._moments(kernel * errors) - self.penalty * weights
            ascent = self._solve(gradient)
            # Polak and Ribière's rule, which restarts by itself when the row weights move.
            carried = np.maximum(_ratio(_dots(ascent, gradient - previous), previous_slope), 0)
            direction = ascent + carried * direction
            previous, previous_slope = gradient, _dots(ascent, gradient)
            change = self.outputs(direction)
            curvature = _dots(kernel * change, change) + self.penalty * _dots(direction, direction)
            length = _ratio(_dots(gradient, direction), curvature)
            weights += length * direction
            errors -= length * change
            history.append(self._objective(errors, weights, width))
            if np.all(history[-1] - history[-2] < tolerance):
                break
        return CorrentropyFit(weights, np.array(history))

    def _solve(self, moments: Floats) -> Floats:
        return np.asarray(cho_solve(self._factor, moments, check_finite=False))

    def _moments(self, columns: Floats) -> Floats:
        return np.asarray(
            sum(block.T @ columns[rows] for rows, block in _blocks(self.features, 64))
        )

    def _objective(self, errors: Floats, weights: Floats, width: float | Floats) -> Floats:
        """Less its constant 2σ²·n, which would drown the rest when the kernel is wide."""
        fit = 2 * width**2 * np.expm1(-0.5 * (errors / width) ** 2).sum(axis=0)
        return np.asarray(fit - self.penalty * _dots(weights, weights))


def _dots(left: Floats, right: Floats) -> Floats:
    return np.asarray(np.einsum("ij,ij->j", left, right))


def _ratio(top: Floats, bottom: Floats) -> Floats:
    return np.asarray(np.divide(top, bottom, out=np.zeros_like(top), where=bottom > 0))
