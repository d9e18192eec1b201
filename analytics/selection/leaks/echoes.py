"""A quick look at all channels at once, for those whose moves echo a reference's."""

import numpy as np

from analytics.arrays import Array, Floats
from analytics.selection.leaks.residuals import LEAST_ROWS, moves

LONGEST_LAG = 1000
LONGEST_LEAD = 128
# An echo stands this many standard deviations above chance.
SIGMAS = 5
IN_STEP = 0.5


class Echoes:
    """`table` has a row for each channel, as has every answer."""

    def __init__(self, table: Floats) -> None:
        self.moves = moves(table).astype(np.float32)
        self.counts = np.count_nonzero(np.abs(self.moves) > 0, axis=1)
        self.shapes = _shapes(self.moves)
        self._size = 1 << (table.shape[1] - 1).bit_length()
        self._phases = _phases(self.shapes, self._size)
        reach = table.shape[1] // 4
        self._lags = np.arange(-min(LONGEST_LEAD, reach), min(LONGEST_LAG, reach) + 1)

    def lags(self, reference: int) -> list[list[int]]:
        """The lags, two at most, at which each channel echoes this one. The strongest is first."""
        echo = np.fft.irfft(self._phases * self._phases[reference].conj(), self._size)
        echo = np.abs(echo[:, self._lags]) * np.sqrt(self.moves.shape[1])
        in_step = np.abs(self.likeness(reference)) > IN_STEP
        found: list[list[int]] = [[] for _ in echo]
        for row in np.flatnonzero((echo.max(axis=1) > SIGMAS) | in_step):
            first = self._lags[echo[row].argmax()] if echo[row].max() > SIGMAS else 0
            # A moving average echoes again where a reading leaves its window.
            again = np.where(np.abs(self._lags - first) > 1, echo[row], 0)
            second = [self._lags[again.argmax()]] if again.max() > SIGMAS else []
            found[row] = [int(lag) for lag in (first, *second) if self.counts[row] >= LEAST_ROWS]
        return found

    def likeness(self, reference: int) -> Floats:
        """The correlation of each channel's moves with this one's."""
        likeness: Floats = self.shapes @ self.shapes[reference]
        return likeness

    def partners(self, channel: int, reference: int) -> list[int]:
        """The channels that best explain what the reference leaves of this channel's moves."""
        likeness = self.likeness(reference)
        partial = self.likeness(channel) - likeness[channel] * likeness
        strength = np.abs(partial) / np.sqrt(np.maximum(1 - likeness**2, 1e-6))
        # Of a product's two factors, the one that is less like the reference is the honest one.
        strength[np.abs(likeness) >= abs(likeness[channel])] = 0
        left = np.sqrt(max(1 - likeness[channel] ** 2, 0))
        return [int(row) for row in np.argsort(-strength)[:2] if strength[row] > 0.3 * left]


def _shapes(change: Floats) -> Floats:
    """Moves scaled to length one, with the largest tenth cut down and holes as no move."""
    change = np.where(np.isfinite(change), change, 0)
    ordered = np.sort(np.abs(change), axis=1)
    place = -1 - np.count_nonzero(ordered, axis=1, keepdims=True) // 10
    limit = np.take_along_axis(ordered, place, axis=1)
    change = np.clip(change / np.maximum(limit, 1e-30), -1, 1)
    change -= change.mean(axis=1, keepdims=True)
    shapes: Floats = change / np.maximum(np.linalg.norm(change, axis=1, keepdims=True), 1e-30)
    return shapes


def _phases(shapes: Floats, size: int) -> Array:
    """Every frequency counts alike, which sharpens an echo to a single lag."""
    spectrum = np.fft.rfft(shapes, size)
    phases: Array = spectrum * (1 / np.maximum(np.abs(spectrum), 1e-30))
    return phases
