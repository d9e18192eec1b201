"""Reads windows out of a table of inputs. Only the batch in hand is ever copied."""

from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np

from analytics.arrays import Floats, Indices
from analytics.series import thinned

# Numbers in one batch of windows: few enough to stay in the processor's cache.
BATCH_NUMBERS = 2**18
# Standard deviations beyond which an input says nothing more, and would only throw a model off.
INPUT_LIMIT = 12.0


class Windows:
    """Standardised inputs, in which a missing reading counts as the training mean.

    `pace` says at each row how many rows here make one of the log that a model learnt from.
    """

    def __init__(
        self,
        inputs: Floats,
        segments: Sequence[slice],
        centre: Floats,
        spread: Floats,
        pace: Floats | None = None,
    ) -> None:
        self._inputs, self._pace = inputs, pace
        self._starts = np.array([segment.start for segment in segments])
        self._centre, self._spread = centre, spread
        self.channels: int = inputs.shape[1]

    def segment_start(self, rows: Indices) -> Indices:
        return self._starts[np.searchsorted(self._starts, rows, side="right") - 1]

    def at(self, rows: Indices, offsets: Indices) -> Floats:
        """Shaped (rows, offsets, channels). A segment's first row stands in for any before it."""
        if self._pace is not None:
            offsets = np.rint(offsets * self._pace[rows, None]).astype(int)
        wanted = np.maximum(rows[:, None] + offsets, self.segment_start(rows)[:, None])
        values = self._inputs[np.minimum(wanted, len(self._inputs) - 1)]
        values -= self._centre
        values /= self._spread
        values[np.isnan(values)] = 0
        return np.asarray(values.clip(-INPUT_LIMIT, INPUT_LIMIT, out=values), dtype=np.float32)

    def flat(self, rows: Indices, offsets: Indices) -> Floats:
        """Each window as one row of features."""
        return self.at(rows, offsets).reshape(len(rows), len(offsets) * self.channels)


def batches(rows: Indices, numbers_per_row: int) -> Iterator[Indices]:
    size = max(256, BATCH_NUMBERS // numbers_per_row)
    return (rows[start : start + size] for start in range(0, len(rows), size))


@cache
def spaced_offsets(window: int, count: int) -> Indices:
    """Up to `count` rows of a window, oldest first, closer together towards the present.

    It is asked at every training step, so it is cached. Callers must not write to it.
    """
    if count >= window:
        return np.arange(1 - window, 1)
    lags = np.rint(np.geomspace(1, window, max(count, 1))).astype(int) - 1
    return np.asarray(-np.maximum(lags, np.arange(len(lags)))[::-1])


def centre_and_spread(table: Floats, rows: Indices) -> tuple[Floats, Floats]:
    """Each column's mean and standard deviation over `rows`; 0 and 1 where there is none."""
    sample = table[thinned(rows, 2**22 // table.shape[1])].astype(float)
    known = np.isfinite(sample)
    count = np.maximum(known.sum(axis=0), 1)
    centre = sample.sum(axis=0, where=known) / count
    spread = np.sqrt(np.square(sample - centre).sum(axis=0, where=known) / count)
    return centre, np.where(spread > 1e-9 * np.abs(centre), spread, 1.0)
