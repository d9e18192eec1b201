"""Echo state networks that learn what the autoregression leaves, tuned on validation rows."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_solve

from analytics.arrays import Floats, Indices
from analytics.heave.autoregression import Autoregression, fold_slices, windows
from analytics.heave.readout import Readout, factorise
from analytics.heave.reservoir import Reservoir, random_reservoir
from analytics.heave.sea import robust_spread
from analytics.progress import Progress

UNITS = 200
INPUT_LAGS = 3
# Spectral radius, input scaling, and the leak's time constant in wave periods.
RESERVOIRS = ((0.9, 0.1, 0.0), (0.6, 0.4, 0.0), (0.95, 0.3, 0.25))
# λ per row, and σ in robust standard deviations of the autoregression's error.
PENALTIES = (1e-7, 1e-5, 1e-4, 1e-3, 1e-2, 1e-1, 1.0)
WIDTHS = (2.0, 5.0)
ITERATIONS = 6
# The newest blocks of the training rows are the ones that candidates are compared on.
VALIDATED_FOLDS = 2


@dataclass(frozen=True)
class Examples:
    """Training rows of a standardised series. `lagged` and `targets` are already calmed."""

    series: Floats
    rows: Indices
    calm: Floats
    lagged: Floats
    targets: Floats
    # Settings are chosen by the first so many leads; the rest only draw the error curve.
    judged: int

    def score(self, errors: Floats) -> float:
        """The geometric mean, over the judged leads, of the root mean square error."""
        squares = np.mean(errors[:, : self.judged] ** 2, axis=0)
        return float(np.exp(np.log(squares + 1e-30).mean() / 2))


@dataclass(frozen=True)
class EchoFit:
    """Readouts (features × leads) and validation errors (rows × leads), by model name."""

    reservoir: Reservoir
    readouts: dict[str, Floats]
    errors: dict[str, Floats]
    settings: dict[str, float]


def fit_echo(
    examples: Examples, linear: Autoregression, period: float, seed: int, progress: Progress
) -> EchoFit:
    count = len(examples.rows)
    # Each validation block, with what an autoregression that never saw it leaves of the targets.
    folds = list(zip(fold_slices(count), linear.fold_weights, strict=True))[-VALIDATED_FOLDS:]
    left = [(rows, examples.targets - examples.lagged @ weights) for rows, weights in folds]
    reservoir, features, settings = _choose_reservoir(examples, left, period, seed, progress)
    penalty = settings["penalty"] * count
    remainder = examples.targets - examples.lagged @ linear.weights
    spread = np.array([robust_spread(column) for column in remainder.T]) + 1e-12

    plain, robust = [], []
    for done, (rows, targets) in enumerate(left):
        progress(0.5 + 0.15 * done)
        readout = Readout(np.delete(features, rows, 0), np.delete(targets, rows, 0), penalty)
        tried = [readout.correntropy(width * spread, ITERATIONS).weights for width in WIDTHS]
        plain.append(targets[rows] - features[rows] @ readout.ridge)
        robust.append([targets[rows] - features[rows] @ weights for weights in tried])
    by_width = np.concatenate(robust, axis=1)
    best = int(np.argmin([examples.score(errors) for errors in by_width]))

    progress(0.85)
    readout = Readout(features, remainder, penalty)
    corrected = readout.correntropy(WIDTHS[best] * spread, ITERATIONS).weights
    return EchoFit(
        reservoir,
        readouts={"ESN": readout.ridge, "corr-ESN": corrected},
        errors={"ESN": np.concatenate(plain), "corr-ESN": by_width[best]},
        settings=settings | {"width": WIDTHS[best]},
    )


def _choose_reservoir(
    examples: Examples,
    left: list[tuple[slice, Floats]],
    period: float,
    seed: int,
    progress: Progress,
) -> tuple[Reservoir, Floats, dict[str, float]]:
    """The reservoir, its features [x, u] and the settings with the least ridge error."""
    inputs = windows(examples.series, INPUT_LAGS, np.arange(len(examples.series)))
    least = np.inf
    for done, (radius, scaling, memory) in enumerate(RESERVOIRS):
        progress(0.5 * done / len(RESERVOIRS))
        leak = 1 / (1 + memory * period)
        reservoir = random_reservoir(
            UNITS, inputs.shape[1], radius=radius, input_scaling=scaling, leak=leak, seed=seed
        )
        features = np.hstack(
            [reservoir.run(inputs)[examples.rows] * examples.calm, examples.lagged]
        )
        scores = [examples.score(errors) for errors in _ridge_errors(features, left)]
        if min(scores) < least:
            least, penalty = min(zip(scores, PENALTIES, strict=True))
            settings = {"radius": radius, "scaling": scaling, "leak": leak, "penalty": penalty}
            chosen = reservoir, features, settings
    return chosen


def _ridge_errors(features: Floats, left: list[tuple[slice, Floats]]) -> Floats:
    """Penalties × validation rows × leads."""
    whole = features.T @ features
    errors = []
    for rows, targets in left:
        block = features[rows]
        gram = whole - block.T @ block
        moments = features.T @ targets - block.T @ targets[rows]
        factors = (factorise(gram, penalty * len(features)) for penalty in PENALTIES)
        errors.append([targets[rows] - block @ cho_solve(factor, moments) for factor in factors])
    return np.concatenate(errors, axis=1)
