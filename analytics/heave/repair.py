"""Learns a guard from a record that may itself have spikes and dropouts, and mends the record."""

from dataclasses import dataclass

import numpy as np

from analytics.arrays import Floats, Mask
from analytics.errors import InputError
from analytics.heave.autoregression import calming, fit_autoregression, levels, windows
from analytics.heave.guard import Guard, GuardModel
from analytics.heave.sea import robust_spread
from analytics.progress import Progress
from analytics.series import interpolated, run_lengths

# Until there is a model to judge by, readings beyond this many standard deviations are set aside.
SUSPECT = 3.5
FIRST_ORDER = 16
LEVEL_SHIFT = 0.05
MOST_ROWS = 20_000
FEWEST_ROWS = 40
# No reading is trusted to better than this variance, which keeps the filter's sums well posed.
NOISE_FLOOR = 1e-10


@dataclass(frozen=True)
class Mended:
    """Rows × channels. A replaced value draws on later rows, so it is for training only."""

    values: Floats
    admitted: Mask
    # Admitted, or filled in about as well as one step can be forecast.
    sure: Mask


def learn_guard(series: Floats, order: int, progress: Progress) -> tuple[GuardModel, Mended]:
    """Fit and mend in turn: each better model finds smaller spikes and fills holes better."""
    recent = series[np.isfinite(series[:, 0]).nonzero()[0][-MOST_ROWS:][0] :]
    mended, frozen_after = _first_guess(recent), _frozen_after(recent)
    for trial_order in (min(order, FIRST_ORDER), min(order, 2 * FIRST_ORDER)):
        mended = mend(_fit(mended, trial_order, frozen_after), recent, progress)
        if mended.admitted.all():
            break
    model = _fit(mended, order, frozen_after)
    if mended.admitted.all() and len(recent) == len(series):
        return model, mended
    return model, mend(model, series, progress)


def mend(model: GuardModel, series: Floats, progress: Progress) -> Mended:
    """Run the guard, and keep each value as it stands when it leaves the window."""
    guard = Guard(model)
    count, channels = series.shape
    order = len(guard.window) // channels
    values = np.vstack([np.zeros((order, channels)), series])
    sure = np.ones(values.shape, dtype=bool)
    admitted = np.zeros(values.shape, dtype=bool)
    last_refusal = -order
    for row, sample in enumerate(series.tolist()):
        if row % 2000 == 0:
            progress(row / count)
        guard.step(sample)
        admitted[row + order] = guard.admitted
        if not all(guard.admitted):
            last_refusal = row
        if row - last_refusal < order:
            rows = slice(row + 1, row + 1 + order)
            window = guard.window.reshape(order, channels)[::-1]
            np.copyto(values[rows], window, where=~admitted[rows])
            sure[rows] = admitted[rows] | ~guard.doubtful()[::-1]
    return Mended(values[order:], admitted[order:], sure[order:])


def whole_windows(mended: Mended, order: int) -> Mask:
    """The rows whose last `order` samples are sure, or as many as three rows in four can show."""
    sure = np.asarray(mended.sure.all(axis=1))
    rows = np.arange(len(sure))
    run = rows - np.maximum.accumulate(np.where(sure, -1, rows))
    return np.asarray(run >= min(order, np.quantile(run[sure], 0.25) if sure.any() else 1))


def centre_of(values: Floats) -> float:
    """The mean level without spikes. Long windows amplify an error in it, so the ends taper off."""
    plausible = np.abs(values - np.nanmedian(values)) < SUSPECT * robust_spread(values)
    filled = interpolated(np.where(plausible, values, np.nan))
    return float(np.average(filled, weights=np.hanning(len(values))))


def _frozen_after(series: Floats) -> int:
    """More repeats of one value than a coarse resolution or a slow sensor explains."""
    usual = max(np.quantile(run_lengths(column[np.isfinite(column)]), 0.99) for column in series.T)
    return round(3 * usual) - 1


def _first_guess(series: Floats) -> Mended:
    plausible = np.abs(series) < SUSPECT
    filled = [interpolated(column) for column in np.where(plausible, series, np.nan).T]
    return Mended(np.column_stack(filled), plausible, plausible)


def _fit(mended: Mended, order: int, frozen_after: int) -> GuardModel:
    channels = mended.values.shape[1]
    observed = mended.admitted[1:].all(axis=1)
    rows = np.flatnonzero(observed & whole_windows(mended, order)[:-1])
    if len(rows) < FEWEST_ROWS:
        raise InputError(
            f"Only {len(rows)} training rows have a sound reading of every channel used. "
            "Use a longer record, or leave out the inputs that are mostly missing or frozen."
        )
    lagged = windows(mended.values, order, rows)
    calm = calming(lagged)
    lagged, following = lagged * calm, mended.values[rows + 1] * calm
    # Rows at shifted levels teach it that a change of draught or list is not a spike.
    shifts = np.random.default_rng(0).normal(0, LEVEL_SHIFT, following.shape)
    level = levels(lagged.shape[1], channels)
    fitted = fit_autoregression(lagged + shifts @ level, following + shifts, channels)
    errors = fitted.validation_errors(lagged, following)
    # Spikes that have not been found yet must not widen the gate that is to find them.
    limit = 3 * np.quantile(np.abs(errors), 0.9, axis=0)
    errors = errors.clip(-limit, limit)
    noise = errors.T @ errors / len(rows) + NOISE_FLOOR * np.eye(channels)
    prior = lagged.T @ lagged / len(rows) + level.T @ level
    return GuardModel(_stable(fitted.weights.T), noise, prior, frozen_after)


def _stable(transition: Floats) -> Floats:
    """Damp the model if need be, so that what fills a long dropout cannot grow."""
    channels, size = transition.shape
    companion = np.vstack([transition, np.eye(size - channels, size)])
    radius = max(1.0, np.abs(np.linalg.eigvals(companion)).max())
    return np.ascontiguousarray(transition / radius ** (1 + np.arange(size) // channels))
