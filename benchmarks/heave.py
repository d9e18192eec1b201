"""Heave forecasts against AR(40) and ReservoirPy: python -m benchmarks.heave DATA_DIR [PART...]

DATA_DIR holds motion/. The parts are accuracy, speed and memory. ReservoirPy must be importable:
pip install --target FOLDER reservoirpy, and put FOLDER on PYTHONPATH.
"""

import argparse
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from reservoirpy.nodes import Reservoir, Ridge
from scipy.linalg import solve
from scipy.stats import gmean
from threadpoolctl import threadpool_limits

from analytics.heave.autoregression import windows
from analytics.heave.published import LAGS, WASHOUT, EchoSettings, echo_features, paper_reservoir
from analytics.heave.readout import Readout
from analytics.heave.simulator import simulated_heave, with_spikes
from analytics.logs.log import log_of
from analytics.models.predictor import load_predictor
from analytics.progress import silent
from analytics.studies.fit import StudyData
from analytics.studies.heave import STUDY
from analytics.studies.local import run_study
from analytics.studies.motion.options import HeaveOptions
from benchmarks.logs import read, write_sea
from benchmarks.measure import CUTTERHEAD, best_seconds, measure, print_table

PAPER = EchoSettings()
ROWS = 20_000
STEPS = 2000
SPIKE_SEEDS = 3


def records(folder: Path) -> Iterator[tuple[str, np.ndarray]]:
    files = [("ship", folder / "ship_seapath.nmea", "heave")]
    buoys = sorted((folder / "waverider").glob("*.raw"))
    files += [(f"buoy {n}", file, "column 2") for n, file in enumerate(buoys, 1)]
    files += [("basin", folder / "basin_semisub.csv", "Heave")]
    files += [("GPS buoy", folder / "spotter_FLT.csv", "outz(mm)")]
    for name, file, channel in files:
        with tempfile.TemporaryDirectory() as scratch:
            values = read(Path(scratch), file).values(channel)
        yield name, values[np.isfinite(values)]


def study(values: np.ndarray, **options: object):
    """At a nominal 1 Hz, so that horizons are in rows."""
    data = StudyData(log_of({"heave": values}))
    return run_study(STUDY, data, HeaveOptions(rate_hz=1, **options))


def mean_rmse(output, method: str) -> float:
    return gmean(
        [row["rmse"] for row in output.result.tables["metrics"] if row["method"] == method]
    )


def stock_esn():
    return Reservoir(PAPER.units, sr=0.9, input_scaling=0.1, seed=0) >> Ridge(ridge=PAPER.penalty)


def lags_of(values: np.ndarray) -> np.ndarray:
    return windows(values[:, None], LAGS, np.arange(len(values)))


def stock_rmse(values: np.ndarray, training: int, steps: np.ndarray) -> float:
    spread = values[:training].std()
    scaled = (values - values[:training].mean()) / spread
    lags, rows = lags_of(scaled), np.arange(training - steps.max())
    model = stock_esn().fit(lags[rows], scaled[rows[:, None] + steps], warmup=WASHOUT)
    forecasts = model.run(lags)
    held_out = np.arange(training, len(values))[:, None]
    errors = forecasts[held_out - steps, np.arange(len(steps))] - scaled[held_out]
    return gmean(np.sqrt(np.mean(errors**2, axis=0))) * spread


def accuracy_row(name: str, values: np.ndarray) -> list[object]:
    clean, training = study(values), round(0.7 * len(values))
    horizons = [row["horizon_s"] for row in clean.result.tables["horizons"]]
    ours, ar = mean_rmse(clean, "Recommended"), mean_rmse(clean, "AR(40)")
    spiked = [
        study(
            np.append(with_spikes(values[:training], seed=seed), values[training:]),
            horizons=horizons,
        )
        for seed in range(SPIKE_SEEDS)
    ]
    return [
        name,
        ", ".join(f"{horizon:g}" for horizon in horizons),
        next(row["method"] for row in clean.result.tables["candidates"] if row["recommended"]),
        ours / ar,
        ours / stock_rmse(values, training, np.array(horizons, dtype=int)),
        max(mean_rmse(output, "Recommended") for output in spiked) / ar,
        min(mean_rmse(output, "AR(40)") for output in spiked) / ar,
    ]


def accuracy(folder: Path) -> None:
    headings = ["record", "horizons (rows)", "chosen", "÷ AR(40)", "÷ ReservoirPy"]
    headings += ["spiked ÷ clean AR(40), worst", "spiked AR(40) ÷ clean AR(40), best"]
    print_table(headings, (accuracy_row(*record) for record in records(folder / "motion")))


def fit_esn(lags: np.ndarray, targets: np.ndarray):
    reservoir = paper_reservoir(PAPER.units, seed=0)
    features, _ = echo_features(reservoir, lags, np.zeros(PAPER.units), silent)
    return reservoir, Readout(features[WASHOUT:], targets[WASHOUT:], PAPER.penalty)


def from_scratch(features: np.ndarray, targets: np.ndarray) -> tuple[np.ndarray, int]:
    """The half-quadratic iteration as published: a new weighted ridge solve each time."""
    kernel, previous = np.ones_like(targets), -np.inf
    for iteration in range(PAPER.iterations + 1):  # noqa: B007
        scaled = features * np.sqrt(kernel)
        gram = scaled.T @ scaled + PAPER.penalty * np.eye(features.shape[1])
        weights = solve(gram, features.T @ (kernel * targets), assume_a="pos")
        kernel = np.exp(-0.5 * ((targets - features @ weights) / PAPER.width) ** 2)
        objective = 2 * PAPER.width**2 * kernel.sum() - PAPER.penalty * np.sum(weights**2)
        if objective - previous < PAPER.tolerance:
            break
        previous = objective
    return weights, iteration


def correntropy_row(name: str, values: np.ndarray) -> list[object]:
    """Both start from the reservoir's states, and both include the first ridge solve."""
    values = (values - values.min()) / np.ptp(values)
    _, first = fit_esn(lags_of(values)[:-1], values[1:, None])
    features, targets, fits = first.features, first.targets, {}
    double = features.astype(float)

    def ours() -> None:
        fits["ours"] = Readout(features, targets, PAPER.penalty).correntropy(PAPER.width)

    fast = best_seconds(ours, 2)
    slow = best_seconds(lambda: fits.update(scratch=from_scratch(double, targets)), 1)
    weights, iterations = fits["scratch"]
    difference = np.sqrt(np.mean((double @ (weights - fits["ours"].weights)) ** 2))
    counts = f"{len(fits['ours'].objective) - 1} / {iterations}"
    return [name, fast, slow, slow / fast, counts, f"{difference:.1e}"]


def speed(_: Path) -> None:
    values = simulated_heave(ROWS / 2, 2, noise=0.05)
    lags, targets = lags_of(values)[:-1], values[1:, None]
    reservoir, readout = fit_esn(lags, targets)
    peer = stock_esn().fit(lags, targets, warmup=WASHOUT)
    stream = load_predictor(study(values).model).stream()

    def our_steps() -> None:
        state = np.zeros(PAPER.units)
        for row in lags[:STEPS]:
            state = reservoir.step(state, row)
            np.concatenate([state, row]) @ readout.ridge

    peer_fit = best_seconds(lambda: stock_esn().fit(lags, targets, warmup=WASHOUT), 2)
    peer_steps = best_seconds(lambda: [peer.step(row) for row in lags[:STEPS]])
    timings = {
        "plain ESN fit, 20,000 rows": (best_seconds(lambda: fit_esn(lags, targets), 2), peer_fit),
        "2,000 single steps, 1,000 units": (best_seconds(our_steps), peer_steps),
        "2,000 single steps, saved model": (
            best_seconds(lambda: [stream.step(value) for value in values[:STEPS].tolist()]),
            peer_steps,
        ),
    }
    print_table(
        ["simulated sea", "Cutterhead (s)", "ReservoirPy (s)", "times as fast"],
        ([name, ours, theirs, theirs / ours] for name, (ours, theirs) in timings.items()),
    )
    cases = {"clean": values, "2% spikes": with_spikes(values)}
    print_table(
        [
            "corr-ESN",
            "Cutterhead (s)",
            "from scratch (s)",
            "times as fast",
            "iterations",
            "RMS difference",
        ],
        (correntropy_row(*case) for case in cases.items()),
    )


def memory(_: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, "hour.csv")
        write_sea(file, 3600, rate_hz=100)
        command = (*CUTTERHEAD, "study", "heave", file, "--workers", 1, "--set")
        runs = {
            name: measure(*command, f"protocol={name}", "--out", Path(scratch, name))
            for name in ("deployable", "published")
        }
    print_table(
        ["a simulated hour at 100 Hz", "seconds", "peak MB"],
        ([name, run.seconds, run.peak_mb] for name, run in runs.items()),
    )


def main() -> None:
    parts = {part.__name__: part for part in (accuracy, speed, memory)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", default=list(parts))
    args = parser.parse_args()
    with threadpool_limits(1):
        for name in args.parts:
            parts[name](args.data)


if __name__ == "__main__":
    main()
