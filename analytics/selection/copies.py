"""Tells a channel that is computed from a reference from one that merely follows it.

A computed channel repeats the reference's every twitch, noise included, so its row-to-row moves
are explained almost wholly. An honest sensor has noise of its own, however well it correlates.
"""

import numpy as np

from analytics.arrays import Floats, Mask

LONGEST_LAG = 128
LEAST_ROWS = 40
# A computed channel leaves less than this share of the size of its usual move unexplained.
UNEXPLAINED = 0.12
# Rounding hides the single moves of a total or a slow average, but not those over this many rows.
LONG_STRIDE = 16


def moves(values: Floats) -> Floats:
    """Row-to-row changes, with spikes cut down and holes as no change."""
    change = np.nan_to_num(np.diff(values, prepend=np.nan))
    sizes = np.abs(change[change != 0])
    limit = np.quantile(sizes, 0.9) if len(sizes) else 0
    clipped: Floats = np.clip(change, -limit, limit)
    return clipped


class Reference:
    def __init__(self, values: Floats) -> None:
        self.values = values
        self._longest = min(LONGEST_LAG, len(values) // 8)
        self._size = 1 << (len(values) + 2 * self._longest).bit_length()
        self._spectrum = np.fft.rfft(moves(values), self._size).conj()

    def relation(self, channel: Floats, flow: Floats | None = None) -> str:
        """How the channel is computed from this reference, or from it times `flow`; else ""."""
        lags = self._lags(channel) if np.count_nonzero(moves(channel)) >= LEAST_ROWS else []
        if not lags:
            return ""
        own = [np.ones(len(channel)), _earlier(channel, 1)]
        near = sorted({lag + step for lag in lags for step in (-1, 0, 1)})
        terms = [_earlier(self.values, lag) for lag in near]
        change = channel - own[1]
        rising = np.count_nonzero(change > 0) > 5 * np.count_nonzero(change < 0)
        kind = "a running total" if rising else "a copy, perhaps rescaled, delayed or smoothed,"
        if _explains(change, own, terms, None) or self._is_function(channel, lags):
            return kind
        rounding = np.diff(np.unique(channel[np.isfinite(channel)])).min() / 2
        own, terms = [_summed(t) for t in own], [_summed(t) for t in terms]
        if _explains(_summed(change), own, terms, np.inf if rising else rounding):
            return kind
        if flow is not None and not rising:
            baseline = [np.ones(len(channel)), _earlier(channel, 1), flow, _earlier(flow, 1)]
            products = [self.values * flow, _earlier(self.values * flow, 1)]
            if _explains(change, baseline, products, None):
                return "the product with flow"
        elif flow is not None:
            baseline = [own[0], _summed(flow)]
            products = [_summed(_earlier(self.values * flow, lag)) for lag in (0, 1)]
            if _explains(_summed(change), baseline, products, np.inf):
                return kind
        return ""

    def _lags(self, channel: Floats) -> list[int]:
        """The few lags at which the channel's moves echo the reference's, if any do."""
        lags = np.arange(-self._longest, self._longest + 1)
        found: list[int] = []
        for series in (moves(channel), moves(np.diff(channel, prepend=np.nan))):
            product = np.fft.rfft(series - series.mean(), self._size) * self._spectrum
            # Whitening sharpens an echo to a single lag.
            echo = np.abs(np.fft.irfft(product / (np.abs(product) + 1e-300), self._size)[lags])
            strongest = np.argsort(-echo)[:2]
            found += lags[strongest[echo[strongest] > 5 / np.sqrt(self._size)]].tolist()
        return found

    def _is_function(self, channel: Floats, lags: list[int]) -> bool:
        """Whether each new value keeps the reference's order: a curved scale, or a held sample."""
        source = _earlier(self.values, lags[0])
        rows = np.flatnonzero(np.isfinite(source) & (np.abs(np.diff(channel, prepend=np.nan)) > 0))
        if len(rows) < LEAST_ROWS:
            return False
        by_source = np.sort(channel[rows])[np.argsort(np.argsort(source[rows]))]
        mirrored = np.sort(channel[rows])[np.argsort(np.argsort(-source[rows]))]
        usual = _size(np.diff(channel[rows]))
        return any(_size(channel[rows] - f) < UNEXPLAINED * usual for f in (by_source, mirrored))


def _earlier(values: Floats, lag: int) -> Floats:
    moved = np.roll(values, lag)
    moved[slice(0, lag) if lag >= 0 else slice(lag, None)] = np.nan
    return moved


def _summed(values: Floats) -> Floats:
    return np.convolve(values, np.ones(LONG_STRIDE), mode="valid")


def _size(values: Floats) -> float:
    return float(np.quantile(np.abs(values), 0.7))


def _explains(
    change: Floats, baseline: list[Floats], terms: list[Floats], most_left: float | None
) -> bool:
    """Whether `terms` explain nearly all of the change that the baseline does not."""
    design = np.column_stack([*baseline, *terms])
    rows: Mask = np.isfinite(design).all(axis=1) & (np.abs(change) > 0)
    if rows.sum() < max(LEAST_ROWS, 5 * design.shape[1]):
        return False
    design, change = design[rows], change[rows]
    design[:, 1:] -= np.median(design[:, 1:], axis=0)
    before, after = _left(design[:, : len(baseline)], change), _left(design, change)
    telling = before > 1e-6 * _size(change)
    return telling and after < UNEXPLAINED * before and (most_left is None or after <= most_left)


def _left(design: Floats, change: Floats) -> float:
    """The usual residual of a fit that disregards its worst rows: spikes, gaps and resets."""
    size = np.abs(design)
    scaled = design / (size.mean(axis=0) + 1e-300)
    residual = change - np.median(change)
    kept = (size <= np.quantile(size, 0.99, axis=0)).all(axis=1)
    for _ in range(4):
        kept &= np.abs(residual) <= np.quantile(np.abs(residual), 0.85)
        part = scaled[kept]
        weights = np.linalg.lstsq(part.T @ part, part.T @ change[kept], rcond=1e-13)[0]
        residual = change - scaled @ weights
        kept = np.ones(len(change), dtype=bool)
    return _size(residual)
