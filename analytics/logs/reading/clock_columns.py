"""Which of a table's columns give the time, when there may be none or several."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from analytics.arrays import Floats
from analytics.errors import InputError
from analytics.logs.reading import counted_time, headings
from analytics.logs.reading.cells import COMPACT_STAMP, kind_of, parse_number, tidy
from analytics.logs.reading.numbers import SIGNS
from analytics.logs.reading.options import NO_CLOCK, ReadOptions
from analytics.logs.reading.report import FileReading, shortened
from analytics.logs.reading.table import Batch, Column, as_text

STILL_ROWS = 20
_BARE_TIME = re.compile(r"(?i)(上午|下午)? ?\d+:[\d:.,]+ ?([ap]\.?m\.?|z|utc|[+-][\d:]+)?")


class Tells(IntEnum):
    DAYS = 1
    ELAPSED = 2
    TIME_OF_DAY = 3
    INSTANTS = 4


@dataclass(frozen=True)
class ClockColumns:
    columns: Sequence[Column]
    tells: Tells
    # A plain number, as opposed to a stamp.
    counted: bool = False
    # Whether the last column holds the milliseconds of the stamp.
    millis: bool = False

    @property
    def heading(self) -> str:
        return " ".join(f"{c.name} {c.unit}".strip() for c in self.columns)

    @property
    def distinct(self) -> int:
        """In its sample. Of two clocks the finer one has more."""
        return len(set(zip(*(column.sample for column in self.columns), strict=True)))

    def stamps(self, batch: Batch) -> pa.Array:
        if self.millis:
            seconds = replace(self, columns=self.columns[:-1], millis=False).stamps(batch)
            millis = pc.utf8_lpad(as_text(batch.cells[self.columns[-1].position]), 3, "0")
            return pc.binary_join_element_wise(as_text(seconds), millis, ".")
        cells = [batch.cells[column.position] for column in self.columns]
        if len(cells) == 1:
            return cells[0] if pa.types.is_timestamp(cells[0].type) else as_text(cells[0])
        texts = [as_text(part) for part in cells]
        if len(texts) >= 5:
            day = pc.binary_join_element_wise(*texts[:3], "-")
            texts = [day, pc.binary_join_element_wise(*texts[3:], ":")]
        else:
            # A spreadsheet gives a date its midnight.
            texts[0] = pc.replace_substring_regex(texts[0], r"[ T]0?0:00(:00)?(\.0+)?$", "")
        return pc.binary_join_element_wise(*texts, " ")


def find_clocks(
    columns: Sequence[Column], options: ReadOptions, report: FileReading
) -> list[ClockColumns]:
    """Every clock in the table, the one to use first."""
    wanted = options.time_column
    if wanted and wanted.lower() == NO_CLOCK:
        return []
    stamped = [_with_millis(clock, columns) for clock in _stamped(columns)]
    clocks = [*stamped, *_in_parts(columns), *_counted(columns, report)]
    clocks.sort(key=_merit, reverse=True)
    if wanted:
        return [_named(wanted, columns, clocks, report), *clocks]
    if not clocks:
        _refuse_unreadable_time(columns, report)
    return clocks


def sample_numbers(column: Column, report: FileReading) -> Floats:
    decimal = SIGNS[report.decimal or "point"]
    cells = (tidy(cell.removesuffix(column.suffix)) for cell in column.sample)
    numbers = np.array([parse_number(cell, decimal) for cell in cells], dtype=float)
    return np.asarray(numbers[np.isfinite(numbers)])


def _merit(clock: ClockColumns) -> tuple[bool, int, int, bool, int]:
    rows = len(clock.columns[0].sample)
    ticks = 0 if clock.distinct == 1 else 1 if clock.distinct < 0.9 * rows else 2
    named = headings.names_time(clock.columns[0].name)
    # A clock that stands still in the sample may only be a slow one, if it is called the time.
    return bool(ticks) or named, clock.tells, ticks, named, -clock.columns[0].position


def _stamped(columns: Sequence[Column]) -> Iterator[ClockColumns]:
    days, times = [], []
    for column in columns:
        stamps = [tidy(cell) for cell in column.filled if kind_of(cell) == "stamp"]
        if column.kind != "stamp":
            if _is_day_number(column):
                days.append(column)
        elif 2 * sum(bool(_BARE_TIME.fullmatch(cell)) for cell in stamps) > len(stamps):
            times.append(column)
        elif any(re.search(rf":\d*[1-9]|[1-9]0?:|分|{COMPACT_STAMP}", cell) for cell in stamps):
            yield ClockColumns([column], Tells.INSTANTS)
        else:
            days.append(column)
    halves = [c for c in columns if c.filled and {f.upper() for f in c.filled} <= {"AM", "PM"}]
    for column in times:
        parts = [column, *(half for half in halves if half.position == column.position + 1)]
        if days:
            day = min(days, key=lambda day: abs(day.position + 0.5 - column.position))
            yield ClockColumns([day, *parts], Tells.INSTANTS)
        else:
            yield ClockColumns(parts, Tells.TIME_OF_DAY)
    for column in [] if times else days:
        # Midnight to the second is a full stamp that has not ticked yet.
        yield ClockColumns([column], Tells.INSTANTS if ":" in column.filled[0] else Tells.DAYS)


def _with_millis(clock: ClockColumns, columns: Sequence[Column]) -> ClockColumns:
    last = clock.columns[-1]
    for column in columns[last.position + 1 : last.position + 2]:
        if (
            headings.MILLISECONDS.fullmatch(column.name)
            and all(re.fullmatch(r"[0-9]{1,3}", cell) for cell in column.filled)
            and all(re.search(r":\d\d:\d\d$", cell) for cell in last.filled[:3])
        ):
            return replace(clock, columns=[*clock.columns, column], millis=True)
    return clock


def _is_day_number(column: Column) -> bool:
    if column.kind != "number" or not headings.MENTIONS_DATE.search(headings.plain(column.name)):
        return False
    return all(re.fullmatch(r"(19|20)\d{6}|[345]\d{4}", cell) for cell in column.filled[:3])


def _in_parts(columns: Sequence[Column]) -> Iterator[ClockColumns]:
    """Year, month, day, hour, minute and perhaps second, each in its own column."""
    left = {column: headings.plain(column.name) for column in columns if column.kind == "number"}
    parts = []
    for names in headings.DATE_PARTS:
        part = next((column for column, name in left.items() if names.fullmatch(name)), None)
        if part is None:
            break
        parts.append(part)
        del left[part]
    if len(parts) >= 5:
        yield ClockColumns(parts, Tells.INSTANTS)


def _counted(columns: Sequence[Column], report: FileReading) -> Iterator[ClockColumns]:
    for column in columns:
        if column.kind != "number" or _is_day_number(column):
            continue
        heading = f"{column.name} {column.unit}"
        certain = headings.names_time(column.name)
        words, stated = headings.time_heading(heading)
        # Without a word for time, an hour or a minute is only a part of a date.
        likely = bool(headings.PERHAPS_TIME.fullmatch(words)) and (
            bool(words) or stated in ("seconds", "milliseconds")
        )
        possible = headings.MENTIONS_TIME.search(heading) or not (column.named or column.position)
        if not (certain or likely or possible):
            continue
        values = sample_numbers(column, report)
        dated = counted_time.unit_of(values, heading) in ("epoch", "spreadsheet-date")
        # A "Sample time" that never changes is a setting.
        certain = certain and (dated or len(column.filled) > 1 or len(values) < STILL_ROWS)
        if certain or ((likely or dated) and _runs_one_way(values, steadily=likely)):
            yield ClockColumns([column], Tells.INSTANTS if dated else Tells.ELAPSED, counted=True)


def _runs_one_way(values: Floats, steadily: bool) -> bool:
    steps = np.diff(values)
    if len(steps) < 2 or not steps.any():
        return False
    if steadily:
        usual = np.median(steps)
        return bool(usual and np.mean(np.abs(steps - usual) <= 0.25 * abs(usual)) > 0.7)
    return bool(max(np.mean(steps >= 0), np.mean(steps <= 0)) > 0.9)


def _named(
    wanted: str, columns: Sequence[Column], clocks: Sequence[ClockColumns], report: FileReading
) -> ClockColumns:
    column = next((c for c in columns if c.name == wanted.strip()), None)
    if column is None:
        names = ", ".join(f'"{shortened(c.name)}"' for c in columns[:8])
        raise InputError(f'{report.name} has no column "{wanted}". Its first are {names}.')
    own = ClockColumns([column], Tells.ELAPSED, counted=column.kind == "number")
    return next((clock for clock in clocks if column in clock.columns), own)


def _refuse_unreadable_time(columns: Sequence[Column], report: FileReading) -> None:
    for column in columns:
        if column.kind == "text" and headings.names_time(column.name):
            raise InputError(
                f'{report.name}: "{shortened(column.filled[0])}" under "{column.name}" is not a '
                f"time that can be read. Write it like 2026-03-02 14:30:00, or set the time "
                f'column to "{NO_CLOCK}" to number the rows.'
            )
