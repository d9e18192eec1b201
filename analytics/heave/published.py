"""The five models of the corr-ESN paper, in its own set-up: one step ahead from three lags."""

from dataclasses import dataclass

import numpy as np

from analytics.arrays import Floats
from analytics.heave.autoregression import windows
from analytics.heave.readout import Readout
from analytics.heave.reservoir import Reservoir, random_reservoir
from analytics.progress import Progress, part

LAGS = 3
CUT_OFF_HZ = 15.0
# The paper gives none of the settings below.
RADIUS, INPUT_SCALING, LEAK = 0.9, 0.1, 1.0
WASHOUT = 100
BP_UNITS, BP_ITERATIONS, BP_ROWS = 10, 100, 20_000
ELM_UNITS = 20
BLOCK = 2048


@dataclass(frozen=True)
class EchoSettings:
    units: int = 1000
    penalty: float = 1e-6
    width: float = 0.1
    iterations: int = 200
    tolerance: float = 1e-5


@dataclass(frozen=True)
class Comparison:
    """`estimates[name][k]` is of sample k, and NaN while the reservoir warms up."""

    estimates: dict[str, Floats]
    objective: Floats


def low_pass(values: Floats, rate_hz: float) -> Floats:
    """Zero every Fourier component above the cut-off. Each value then draws on the whole record."""
    if rate_hz <= 2 * CUT_OFF_HZ:
        return values
    components = np.fft.rfft(values)
    components[np.fft.rfftfreq(len(values), 1 / rate_hz) > CUT_OFF_HZ] = 0
    return np.fft.irfft(components, len(values))


def compare(
    values: Floats, training: int, settings: EchoSettings, seed: int, progress: Progress
) -> Comparison:
    """Fit on the first `training` samples, and estimate each sample from those before it."""
    inputs = windows(values[:, None], LAGS, np.arange(len(values) - 1))
    targets = values[1:, None]
    fitted = slice(min(WASHOUT, training // 5), training - 1)
    echo, objective = _echo(inputs, targets, fitted, settings, seed, part(progress, 0, 0.9))
    estimates = {
        "AR": _least_squares(inputs, targets, fitted),
        "ESN": echo[:, 0],
        "corr-ESN": echo[:, 1],
        "BP": _back_propagation(inputs, targets, fitted, seed, part(progress, 0.9, 1)),
        "ELM": _extreme_learning(inputs, targets, fitted, seed),
    }
    unfitted = np.full(fitted.start + 1, np.nan)
    return Comparison(
        {name: np.append(unfitted, each[fitted.start :]) for name, each in estimates.items()},
        objective,
    )


def paper_reservoir(units: int, seed: int) -> Reservoir:
    return random_reservoir(
        units, LAGS, radius=RADIUS, input_scaling=INPUT_SCALING, leak=LEAK, seed=seed
    )


def echo_features(
    reservoir: Reservoir, inputs: Floats, state: Floats, progress: Progress
) -> tuple[Floats, Floats]:
    """[x, u] at each row, and the last state. Single precision fits an hour at 100 Hz in 1 GB."""
    features = np.empty((len(inputs), reservoir.units + inputs.shape[1]), dtype=np.float32)
    features[:, reservoir.units :] = inputs
    for start in range(0, len(inputs), BLOCK):
        progress(start / len(inputs))
        states = reservoir.run(inputs[start : start + BLOCK], state)
        features[start : start + BLOCK, : reservoir.units] = states
        state = states[-1]
    return features, state


def _echo(
    inputs: Floats,
    targets: Floats,
    fitted: slice,
    settings: EchoSettings,
    seed: int,
    progress: Progress,
) -> tuple[Floats, Floats]:
    """The ESN's and the corr-ESN's estimates in two columns, and the latter's objective."""
    reservoir = paper_reservoir(settings.units, seed)
    features, state = echo_features(
        reservoir, inputs[: fitted.stop], np.zeros(reservoir.units), part(progress, 0, 0.3)
    )
    readout = Readout(features[fitted], targets[fitted], settings.penalty, part(progress, 0.3, 0.6))
    robust = readout.correntropy(
        settings.width, settings.iterations, settings.tolerance, part(progress, 0.6, 0.9)
    )
    weights = np.hstack([readout.ridge, robust.weights])
    estimates = [np.zeros((fitted.start, 2)), readout.outputs(weights)]
    for start in range(fitted.stop, len(inputs), BLOCK):
        block, state = echo_features(
            reservoir, inputs[start : start + BLOCK], state, part(progress, 0.9, 0.9)
        )
        estimates.append(block @ weights)
    return np.vstack(estimates), robust.objective[:, 0]


def _least_squares(features: Floats, targets: Floats, fitted: slice) -> Floats:
    design = np.column_stack([features, np.ones(len(features))])
    return np.asarray(design @ np.linalg.lstsq(design[fitted], targets[fitted, 0])[0])


def _extreme_learning(inputs: Floats, targets: Floats, fitted: slice, seed: int) -> Floats:
    """A fixed random layer of sigmoid units, read out by least squares."""
    weights = np.random.default_rng(seed).uniform(-1, 1, (LAGS + 1, ELM_UNITS))
    return _least_squares(1 / (1 + np.exp(-inputs @ weights[1:] - weights[0])), targets, fitted)


def _back_propagation(
    inputs: Floats, targets: Floats, fitted: slice, seed: int, progress: Progress
) -> Floats:
    """One layer of tanh units, trained by Levenberg and Marquardt's method."""
    padded = np.column_stack([2 * inputs - 1, np.ones(len(inputs))])
    every = slice(fitted.start, fitted.stop, 1 + fitted.stop // BP_ROWS)
    x, y = padded[every], targets[every, 0]
    split = (LAGS + 1) * BP_UNITS

    def forward(weights: Floats, rows: Floats) -> tuple[Floats, Floats]:
        hidden = np.tanh(rows @ weights[:split].reshape(LAGS + 1, BP_UNITS))
        return hidden, hidden @ weights[split:-1] + weights[-1]

    weights = np.random.default_rng(seed).uniform(-0.5, 0.5, split + BP_UNITS + 1)
    damping = 1e-3
    for iteration in range(BP_ITERATIONS):
        progress(iteration / BP_ITERATIONS)
        hidden, outputs = forward(weights, x)
        slopes = x[:, :, None] * ((1 - hidden**2) * weights[split:-1])[:, None, :]
        jacobian = np.column_stack([slopes.reshape(len(x), -1), hidden, np.ones(len(x))])
        curvature = jacobian.T @ jacobian + damping * np.eye(len(weights))
        trial = weights + np.linalg.solve(curvature, jacobian.T @ (y - outputs))
        better = np.sum((y - forward(trial, x)[1]) ** 2) < np.sum((y - outputs) ** 2)
        weights, damping = (trial, max(damping / 10, 1e-9)) if better else (weights, damping * 10)
    return forward(weights, padded)[1]
