"""Whether 03/04/2026 is in March or in April: settled by evidence, or else asked."""

import re
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from typing import get_args

import numpy as np

from analytics.arrays import Floats, Indices
from analytics.logs.clock import DAY, HOUR
from analytics.logs.reading.dates import dates_in
from analytics.logs.reading.options import DateOrder
from analytics.logs.reading.report import FileReading, QuestionError, shortened
from analytics.logs.reading.stamps import Stamps

ORDERS: tuple[DateOrder, ...] = get_args(DateOrder)

Span = tuple[float, float]


@dataclass(eq=False)
class DatedFile:
    stamps: Stamps
    report: FileReading
    lines: Indices
    given: DateOrder | None
    # Times that the file's other clocks show.
    hints: Sequence[float]

    @cached_property
    def orders(self) -> list[DateOrder]:
        """Those that the file itself leaves open; all three if they read alike."""
        midnights = {order: self.stamps.midnights(order) for order in ORDERS}
        if np.array_equal(midnights["day-first"], midnights["year-first"], equal_nan=True) and (
            np.array_equal(midnights["day-first"], midnights["month-first"], equal_nan=True)
        ):
            return list(ORDERS)
        if self.given:
            return [self.given]
        rows = np.bincount(self.stamps.codes, minlength=len(self.stamps.keys))
        valid = {order: rows[~np.isnan(days)].sum() for order, days in midnights.items()}
        orders = [order for order in ORDERS if valid[order] == max(valid.values())]
        latest = {order: np.nanmax(midnights[order]) for order in orders}
        # 13/04/26 could be in 2013, and 26/04/13 too; a log is recent, but not from the future.
        if "year-first" in orders[1:] and not (
            latest[orders[0]] <= latest["year-first"] < time.time() + DAY
        ):
            orders.remove("year-first")
        # Nobody writes the month first with points.
        if "day-first" in orders and re.search(r"\d\.\d+\.\d", "".join(self.stamps.keys)):
            return ["day-first"]
        days = np.array([*self.hints, *dates_in(self.report.name)]) // DAY * DAY
        return [order for order in orders if np.isin(midnights[order], days).any()] or orders

    def spans(self, order: DateOrder) -> list[Span]:
        """The first and last time of each date."""
        first, last = self._extremes
        midnights = self.stamps.midnights(order)
        spans = zip(midnights + first, midnights + last, strict=True)
        return [span for span in spans if np.isfinite(span).all()]

    def is_open(self, orders: Iterable[DateOrder]) -> bool:
        return len({self.stamps.midnights(order).tobytes() for order in orders}) > 1

    @cached_property
    def _extremes(self) -> tuple[Floats, Floats]:
        first, last = np.full((2, len(self.stamps.keys)), np.nan)
        np.fmin.at(first, self.stamps.codes, self.stamps.seconds)
        np.fmax.at(last, self.stamps.codes, self.stamps.seconds)
        return first, last


def settle_orders(files: Sequence[DatedFile], stored: Sequence[Span]) -> list[DateOrder]:
    """The files of one log are taken to write their dates alike, unless one shows otherwise."""
    undecided = [file for file in files if file.is_open(file.orders)]
    agreed = list(ORDERS)
    for file in [*undecided, *files]:
        agreed = [order for order in agreed if order in file.orders] or agreed
    if undecided and len(agreed) > 1:
        links = {order: _links(files, stored, order) for order in agreed}
        agreed = [order for order in agreed if links[order] == max(links.values())]
    settled = []
    for file in files:
        orders = [order for order in agreed if order in file.orders] or file.orders
        if file.is_open(orders):
            raise _question(file, orders)
        if file.is_open(ORDERS):
            file.report.date_order = orders[0]
        settled.append(orders[0])
    return settled


def _links(files: Sequence[DatedFile], stored: Sequence[Span], order: DateOrder) -> int:
    """How often one day runs on into the next: through midnight, or on three days in a row."""
    spans = sorted([*stored, *(span for file in files for span in file.spans(order))])
    starts, ends = np.array(spans).T
    follows = starts[1:] // DAY - ends[:-1] // DAY == 1
    # Dates without a time of day may just as well be a month apart.
    follows &= (starts[1:] < ends[1:]) | (starts[1:] % DAY > 0) | (ends[:-1] % DAY > 0)
    through_midnight = follows & (starts[1:] - ends[:-1] <= HOUR)
    return int(through_midnight.sum() + (follows[1:] & follows[:-1]).sum())


def _question(file: DatedFile, orders: Sequence[DateOrder]) -> QuestionError:
    readings = np.array([file.stamps.midnights(order) for order in orders])
    key = int(np.argmax(np.ptp(readings, axis=0) > 0))
    line = file.lines[np.argmax(file.stamps.codes == key)]
    days = [date(1970, 1, 1) + timedelta(seconds=s) for s in np.nan_to_num(readings[:, key])]
    written = shortened(list(file.stamps.keys)[key])
    return QuestionError(
        f'{file.report.name}, line {line}: nothing settles which date "{written}" is.',
        "date_order",
        {order: f"{day.day} {day:%B %Y}" for order, day in zip(orders, days, strict=True)},
    )
