"""Splits that follow time. Neighbouring rows are near copies, so a gap parts every two sets."""

from collections.abc import Iterable
from itertools import pairwise

import numpy as np
from pydantic import BaseModel, ConfigDict

from analytics.arrays import Indices
from analytics.errors import InputError

VALIDATION_SHARE = 0.15
FEWEST_ROWS = 10

# The first row, and the row after the last.
Span = tuple[int, int]


class Split(BaseModel):
    """Models learn from `train`, choices are made on `validation`, and `test` is only scored."""

    model_config = ConfigDict(frozen=True)

    train: tuple[Span, ...]
    validation: Span = (0, 0)
    test: Span = (0, 0)

    @property
    def train_rows(self) -> Indices:
        return rows_of(self.train)

    @property
    def validation_rows(self) -> Indices:
        return np.arange(*self.validation)

    @property
    def test_rows(self) -> Indices:
        return np.arange(*self.test)

    @property
    def seen(self) -> tuple[Span, ...]:
        """Training and validation together, with the gap between them."""
        *earlier, (start, stop) = self.train
        return (*earlier, (start, max(stop, self.validation[1])))

    @property
    def seen_rows(self) -> Indices:
        return rows_of(self.seen)


def rows_of(spans: Iterable[Span]) -> Indices:
    return np.concatenate([np.arange(*span) for span in spans])


def time_split(rows: int, train_fraction: float, gap: int) -> Split:
    """Hold out the rows after the first `train_fraction`. The gaps come out of the first part."""
    cut = round(rows * train_fraction)
    return split_around([(0, cut - gap)], (cut, rows), gap)


def rolling_folds(rows: int, folds: int, gap: int) -> list[Split]:
    """Rolling origin: each block but the first is tested on a model of all that came before."""
    blocks = _blocks(rows, folds + 1)[1:]
    return [split_around([(0, start - gap)], (start, stop), gap) for start, stop in blocks]


def blocked_folds(rows: int, folds: int, gap: int) -> list[Split]:
    """Each block is tested on a model of all the others, later ones included."""
    return [
        split_around([(0, start - gap), (stop + gap, rows)], (start, stop), gap)
        for start, stop in _blocks(rows, folds)
    ]


def split_around(seen: Iterable[Span], test: Span, gap: int) -> Split:
    """Keep the end of the last of the `seen` spans for validation, and train on the rest."""
    spans = [(start, stop) for start, stop in seen if stop > start] or [(0, 0)]
    count = len(rows_of(spans))
    start, stop = spans.pop()
    cut = stop - max(FEWEST_ROWS, min(round(VALIDATION_SHARE * count), (stop - start) // 2))
    spans.append((start, cut - gap))
    if cut - gap <= start or len(rows_of(spans)) < 2 * FEWEST_ROWS or test[1] - test[0] < 2:
        raise InputError(
            f"The log is too short: with gaps of {gap} rows between training, validation and "
            "held-out rows, too few are left. Use a longer log, a shorter window or fewer folds."
        )
    return Split(train=tuple(spans), validation=(cut, stop), test=test)


def _blocks(rows: int, count: int) -> list[Span]:
    return list(pairwise(rows * index // count for index in range(count + 1)))
