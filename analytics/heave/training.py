"""Trains the candidates on an evenly spaced record, and recommends one."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from analytics.arrays import Floats, Indices
from analytics.errors import InputError
from analytics.heave.autoregression import (
    calming,
    fit_autoregression,
    level_gain,
    level_gauge,
    windows,
)
from analytics.heave.echo import INPUT_LAGS, Examples, fit_echo
from analytics.heave.fallback import fit_fallbacks
from analytics.heave.forecaster import Forecaster
from analytics.heave.repair import (
    FEWEST_ROWS,
    FIRST_ORDER,
    Mended,
    centre_of,
    learn_guard,
    whole_windows,
)
from analytics.heave.sea import in_long_holes, robust_spread
from analytics.progress import Progress, part, silent
from analytics.series import run_lengths

LINEAR = "Tuned AR"
CANDIDATES = (LINEAR, "ESN", "corr-ESN", "Blend")
SAMPLES_PER_PERIOD = 32
LONGEST_STRIDE = 128
LONGEST_ORDER = 256
LARGEST_WINDOW = 384
MOST_EXAMPLES = 30_000
COVERAGE = 0.9
# A reservoir is recommended only if it beats the autoregression by more than chance would.
WORTHWHILE = 0.99
# In standard deviations of the autoregression's error.
LARGEST_CORRECTION = 2.0
# An offset is new if it is this many times the largest in training.
LEVEL_MARGIN = 1.5
# A lead between two samples is learnt from a polynomial through this many on either side.
REACH = 3


@dataclass(frozen=True)
class Trained:
    """The forecaster's outputs are each of CANDIDATES in turn, at every lead."""

    forecaster: Forecaster
    recommended: str
    # By candidate, in the target's unit: the validation score, and the interval at each lead.
    scores: dict[str, float]
    half_widths: dict[str, Floats]
    settings: dict[str, float]
    # Training readings of the target that were refused as spikes or as frozen.
    refused: int

    def alone(self, candidate: str, leads: int) -> Forecaster:
        """One candidate, at the first so many leads."""
        whole = self.forecaster
        first = CANDIDATES.index(candidate) * len(self.half_widths[candidate])
        outputs = slice(first, first + leads)
        one = replace(
            whole,
            linear=whole.linear[outputs],
            correction_limit=whole.correction_limit[outputs],
            fallbacks=replace(whole.fallbacks, weights=whole.fallbacks.weights[:, outputs]),
        )
        if candidate == LINEAR or whole.correction is None:
            return replace(one, reservoir=None, correction=None)
        return replace(one, correction=whole.correction[outputs])


def stride_for(period: float, shortest_lead: float) -> int:
    return int(np.clip(min(period / SAMPLES_PER_PERIOD, shortest_lead), 1, LONGEST_STRIDE))


def longest_pause(period: float, leads: Floats) -> int:
    return int(max(3 * period, float(leads.max()) + REACH + 1))


def train(
    record: Floats,
    leads: Floats,
    judged: int,
    period: float,
    seed: int = 0,
    progress: Progress = silent,
) -> Trained:
    """`record` is samples × channels, target first, NaN where missing.

    `leads` and `period` are in samples. Models are compared at the first `judged` leads.
    """
    stride = stride_for(period, float(leads.min()))
    record = record[-MOST_EXAMPLES * stride :]
    centre = np.array([centre_of(column) for column in record.T])
    spread = np.array([robust_spread(column) for column in record.T])
    series = (record - centre) / spread
    channels, steps = series.shape[1], period / stride
    order = _longest_order(series, period, stride)

    fine_guard, fine = None, None
    if stride > 1:
        fine_order = max(stride, FIRST_ORDER)
        fine_guard, fine = learn_guard(series, fine_order, part(progress, 0, 0.3))
        means = sliding_window_view(np.where(fine.sure, fine.values, np.nan), stride, axis=0)
        series = means[::stride].mean(axis=2)
    guard, mended = learn_guard(series, order, part(progress, 0.3, 0.5))
    samples = fine or mended
    examples = _examples(mended, samples, leads, judged, order, stride)

    linear = fit_autoregression(examples.lagged, examples.targets, channels)
    echo = fit_echo(examples, linear, steps, seed, part(progress, 0.6, 1))
    validated = len(echo.errors["ESN"])
    errors = {LINEAR: linear.validation_errors(examples.lagged, examples.targets)[-validated:]}
    errors = _with_blend(errors | echo.errors)
    readouts = _with_blend({LINEAR: np.zeros_like(echo.readouts["ESN"])} | echo.readouts)
    scores = {name: float(examples.score(errors[name]) * spread[0]) for name in CANDIDATES}
    best = min(CANDIDATES, key=lambda name: scores[name] * (WORTHWHILE if name == LINEAR else 1))
    misses = {name: np.abs(errors[name] / examples.calm[-validated:]) for name in CANDIDATES}

    gauge = level_gauge(examples.lagged, channels)
    levelled = linear.weights.T + level_gain(linear.weights.T, channels) @ gauge
    fallbacks = fit_fallbacks(examples.lagged, examples.targets, levelled, channels, judged)
    forecaster = Forecaster(
        centre=centre,
        spread=spread,
        stride=stride,
        fine_guard=fine_guard,
        guard=guard,
        linear=np.vstack([linear.weights.T] * len(CANDIDATES)),
        level_gauge=gauge,
        level_limit=LEVEL_MARGIN * np.abs(examples.lagged @ gauge.T).max(axis=0),
        fallbacks=replace(fallbacks, weights=np.tile(fallbacks.weights, (1, len(CANDIDATES), 1))),
        reservoir=echo.reservoir,
        correction=np.vstack([readouts[name].T for name in CANDIDATES]),
        correction_limit=np.tile(LARGEST_CORRECTION * errors[LINEAR].std(axis=0), len(CANDIDATES)),
        settling=round(2 * steps),
        longest_pause=longest_pause(period, leads),
    )
    return Trained(
        forecaster,
        recommended=best,
        scores=scores,
        half_widths={
            name: np.quantile(miss, COVERAGE, axis=0) * spread[0] for name, miss in misses.items()
        },
        settings={"order": linear.order, "linear_penalty": linear.penalty} | echo.settings,
        refused=int(np.sum(np.isfinite(record[:, 0]) & ~samples.admitted[:, 0])),
    )


def values_ahead(values: Floats, rows: Indices, lead: float) -> Floats:
    """The series `lead` samples after each row; NaN past its ends."""
    whole, fraction = int(lead), lead % 1
    nodes = np.arange(1 - REACH, REACH + 1) if fraction else np.array([0])
    lagrange = [np.prod((fraction - nodes[nodes != n]) / (n - nodes[nodes != n])) for n in nodes]
    padded = np.pad(values, (REACH, whole + REACH), constant_values=np.nan)
    return np.asarray(padded[rows[:, None] + REACH + whole + nodes] @ lagrange)


def _longest_order(series: Floats, period: float, stride: int) -> int:
    """A long window costs each run its first rows, and gives a short record too many weights."""
    pauses = in_long_holes(series[:, 0], 2 * period)
    samples, runs = int((~pauses).sum()) // stride, (len(run_lengths(pauses)) + 1) // 2
    affordable = min(LARGEST_WINDOW, samples // 6) // series.shape[1]
    return max(INPUT_LAGS, min(LONGEST_ORDER, samples // 14, samples // runs // 4, affordable))


def _with_blend(by_model: dict[str, Floats]) -> dict[str, Floats]:
    return by_model | {"Blend": (by_model[LINEAR] + by_model["corr-ESN"]) / 2}


def _examples(
    mended: Mended, samples: Mended, leads: Floats, judged: int, order: int, stride: int
) -> Examples:
    """The rows whose recent past and whose targets are known."""
    rows = np.flatnonzero(whole_windows(mended, order) & mended.admitted[:, 0])
    target = np.where(samples.sure[:, 0], samples.values[:, 0], np.nan)
    newest = rows * stride + stride - 1
    targets = np.column_stack([values_ahead(target, newest, lead) for lead in leads])
    known = np.isfinite(targets).all(axis=1)
    if known.sum() < FEWEST_ROWS:
        raise InputError(
            f"Only {known.sum()} training rows have an unbroken past and a reading at every "
            "horizon. Use a longer record, one with fewer gaps, or shorter horizons."
        )
    lagged = windows(mended.values, order, rows[known])
    calm = calming(lagged)
    return Examples(mended.values, rows[known], calm, lagged * calm, targets[known] * calm, judged)
