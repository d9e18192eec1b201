"""One pass over a table: its numbers go to the spool, stamps are gathered, flaws counted."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import count

import numpy as np

from analytics.arrays import Floats, Indices, Mask
from analytics.logs.log import Channel
from analytics.logs.reading import headings
from analytics.logs.reading.clock_columns import ClockColumns, find_clocks
from analytics.logs.reading.data_rows import rows_of_data
from analytics.logs.reading.numbers import NumberReader
from analytics.logs.reading.options import ReadOptions
from analytics.logs.reading.part import Block, Spool, recycled
from analytics.logs.reading.report import FileReading, NotALogError
from analytics.logs.reading.stamps import Stamps
from analytics.logs.reading.table import Batch, Column, Table
from analytics.logs.reading.tags import Tags, find_tags
from analytics.logs.store import TIME

UNREADABLE = "not a number"
# A gauge that reads "Bad" most of the day is a channel; a remark that is once a number is not.
LEAST_NUMBER_SHARE = 0.05


@dataclass(eq=False)
class Intake:
    table: Table
    options: ReadOptions
    clocks: Sequence[ClockColumns]
    tags: Tags | None
    readers: list[NumberReader]
    stamps: Stamps = field(default_factory=Stamps)
    blocks: list[Block] = field(default_factory=list)
    channels: list[Channel] = field(default_factory=list)
    # For each batch: its lines, the numbers of a counted clock, and its rows that hold data.
    lines: list[Indices] = field(default_factory=list)
    counts: list[Floats] = field(default_factory=list)
    usable: list[Mask] = field(default_factory=list)
    # For each column: the cells that were numbers.
    numbers: Indices = field(default_factory=lambda: np.zeros(0, dtype=int))

    @property
    def report(self) -> FileReading:
        return self.table.report

    @property
    def clock(self) -> ClockColumns | None:
        return self.clocks[0] if self.clocks else None


def take_in(table: Table, options: ReadOptions, spool: Spool) -> Intake:
    report = table.report
    report.columns = [column.name for column in table.columns]
    clocks = find_clocks(table.columns, options, report)
    others = _without_clocks(table.columns, clocks, report)
    if clocks and _lists_events(others):
        raise _event_list(report)
    tags = find_tags(others, clocks[0].distinct, report.name) if clocks else None
    if tags:
        report.left_out |= {c.name: "not a reading" for c in others if c not in tags.columns}
        readers = [replace(NumberReader.of(tags.value, report, options), states=True)]
    else:
        readers = [NumberReader.of(column, report, options) for column in others]
    intake = Intake(
        table, options, clocks, tags, readers, numbers=np.zeros(len(readers), dtype=int)
    )
    for batch in table.batches:
        _take_batch(intake, batch, spool)
    intake.channels = _channels(intake)
    if not intake.channels and not table.delays:
        if clocks and "text" in report.left_out.values():
            raise _event_list(report)
        raise NotALogError(f"{report.name} has no sensor data: no column holds readings.")
    return intake


def _without_clocks(
    columns: Sequence[Column], clocks: Sequence[ClockColumns], report: FileReading
) -> list[Column]:
    used = clocks[0].columns if clocks else []
    report.time_column = used[0].name if used else None
    if len(used) > 1:
        report.note("The time is put together from " + ", ".join(f'"{c.name}"' for c in used) + ".")
    spare = {column for clock in clocks for column in clock.columns}
    headed = any(column.named for column in columns)
    others = []
    for column in (column for column in columns if column not in used):
        if column in spare or column.kind == "stamp":
            report.left_out[column.name] = "another clock" if used else "a clock that is not used"
        elif headed and _numbers_the_rows(column):
            report.left_out[column.name] = "a row number"
        else:
            others.append(column)
    for column in others:
        if column.name == TIME:  # the stored log's own first column has this name
            free = (f"{TIME} ({number})" for number in count(2))
            column.name = next(name for name in free if name not in report.columns)
    return others


def _numbers_the_rows(column: Column) -> bool:
    """The index that pandas and R save. A counter with a name of its own stays a channel."""
    if column.position or not headings.ROW_INDEX.fullmatch(headings.plain(column.name)):
        return False
    return all(map(str.isdigit, column.filled)) and len(column.filled) > 0.9 * len(column.sample)


def _lists_events(columns: Sequence[Column]) -> bool:
    words = [column for column in columns if column.kind == "text" and not column.two_state]
    numbers = [column for column in columns if column.kind == "number" or column.two_state]
    only_codes = all(headings.EVENT_NUMBER.search(headings.plain(c.name)) for c in numbers)
    ranked = any(headings.EVENT_RANK.fullmatch(headings.plain(c.name)) for c in columns)
    return (only_codes or ranked) and len(words) >= len(numbers) > 0


def _event_list(report: FileReading) -> NotALogError:
    return NotALogError(
        f"{report.name} is a list of alarms or events, with no sensor data: it holds only times, "
        "text, codes and durations. Export the logged channels instead."
    )


def _take_batch(intake: Intake, batch: Batch, spool: Spool) -> None:
    report, clock = intake.report, intake.clock
    values = recycled((len(intake.readers), len(batch.lines)))
    unreadable: dict[Column, Mask] = {}
    for row, reader in zip(values, intake.readers, strict=True):
        row[:], flawed = reader.read(batch.cells[reader.column.position], batch.lines)
        if flawed is not None and flawed.any():
            unreadable[reader.column] = flawed
    finite = np.isfinite(values)
    holes = np.flatnonzero(~finite)
    for at in np.unique(holes[np.isinf(values.flat[holes])] // len(batch.lines)):
        column = intake.readers[at].column
        unreadable[column] = np.isinf(values[at]) | unreadable.get(column, False)
    # Every NaN gets the same bits, as rows and logs are compared by their hashes.
    values.flat[holes] = np.nan
    usable = rows_of_data(
        intake.table, batch, clock, np.asarray(finite.any(axis=0)), unreadable.values()
    )
    intake.numbers += len(batch.lines) - np.bincount(
        holes // len(batch.lines), minlength=len(values)
    )
    for column, flawed in unreadable.items():
        if len(rows := np.flatnonzero(flawed & usable)):
            example = str(batch.cells[column.position][int(rows[0])].as_py())
            report.problem(UNREADABLE, batch.lines[rows], column.name, example)
    if clock and clock.counted:
        reader = NumberReader.of(clock.columns[0], report, intake.options)
        intake.counts.append(
            reader.read(batch.cells[reader.column.position], batch.lines)[0].copy()
        )
    elif clock:
        intake.stamps.add(clock.stamps(batch))
    first = intake.blocks[-1].rows.stop if intake.blocks else 0
    names = [reader.column.name for reader in intake.readers]
    intake.blocks.append(Block(slice(first, first + len(usable)), names, spool.keep(values)))
    intake.lines.append(batch.lines.astype(np.uint32))
    intake.usable.append(usable)
    if intake.tags:
        intake.tags.add(batch)


def _channels(intake: Intake) -> list[Channel]:
    """Only the whole of a column shows whether it is a channel."""
    report, channels = intake.report, []
    flaws = {p.column: p.count for p in report.problems if p.cause == UNREADABLE}
    for reader, numbers in zip(intake.readers, intake.numbers, strict=True):
        column, words = reader.column, flaws.get(reader.column.name, 0)
        if numbers < LEAST_NUMBER_SHARE * (numbers + words):
            report.left_out[column.name] = "text"
        elif numbers or column.named:
            channels.append(Channel(name=column.name, unit=column.unit or column.suffix))
            if column.two_state:
                report.note(f'"{column.name}" has words for on and off, which are read as 1 and 0.')
    report.problems = [p for p in report.problems if p.column not in report.left_out]
    return channels if intake.numbers.any() else []
