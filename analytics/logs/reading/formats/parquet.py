"""Parquet: a log that Cutterhead stored, which is taken as it is, or anyone's table."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from zoneinfo import available_timezones

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from analytics.arrays import Floats
from analytics.errors import InputError
from analytics.logs import store
from analytics.logs.reading.part import Block, Part
from analytics.logs.reading.report import FileReading
from analytics.logs.reading.sources import Source
from analytics.logs.reading.table import BATCH_CELLS, Batch, Table, peek


def recognises(source: Source) -> bool:
    return source.head.startswith(b"PAR1")


def read(source: Source) -> Iterator[Table | Part]:
    path = source.on_disk
    report = FileReading(name=source.name, format="Parquet", decimal="point")
    with _refusing_damage(source.name):
        footer = pq.read_metadata(path)
        schema = footer.schema.to_arrow_schema()
        description = store.describe(path)
    source.workspace.limits.check_width(len(schema), source.name)
    if description:
        yield _stored(path, description, report)
        return
    source.workspace.allow(source, 8 * footer.num_rows * len(schema), source.name)
    # pandas saves an unnamed index last; in text it comes first, without a heading.
    order = sorted(range(len(schema)), key=lambda at: not _is_index(schema.names[at]))
    names = [_heading(schema.field(at)) for at in order]
    zones = {field.type.tz for field in schema if pa.types.is_timestamp(field.type)}
    zone = zones.pop() if len(zones) == 1 and zones <= available_timezones() else None
    batches = _batches(path, source.name, order)
    yield Table(report, *peek(report, names, [""] * len(names), batches), zone)


def _is_index(name: str) -> bool:
    return name.startswith("__index_level_")


def _heading(column: pa.Field) -> str:
    if not _is_index(column.name):
        return str(column.name)
    return "Elapsed time" if pa.types.is_duration(column.type) else ""


@contextmanager
def _refusing_damage(name: str) -> Iterator[None]:
    try:
        yield
    except pa.ArrowException, OSError, ValueError, LookupError:
        raise InputError(f"{name} is a Parquet file that is damaged or cut short.") from None


def _batches(path: Path, name: str, order: list[int]) -> Iterator[Batch]:
    first = 1
    with _refusing_damage(name), pq.ParquetFile(path, pre_buffer=False) as file:
        for batch in file.iter_batches(BATCH_CELLS // max(len(order), 1)):
            batch.validate(full=True)
            lines = np.arange(first, first + len(batch))
            yield Batch([_simple(batch.column(at)) for at in order], lines)
            first += len(batch)


def _simple(cells: pa.Array) -> pa.Array:
    kind = cells.type
    if pa.types.is_timestamp(kind):
        return cells.cast(pa.timestamp("us", kind.tz and "UTC"), safe=False)
    if pa.types.is_duration(kind):
        ticks = cells.cast(pa.duration("us"), safe=False).cast(pa.int64())
        return pa.array(ticks.to_numpy(zero_copy_only=False) / 1e6)
    if pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_boolean(kind):
        return cells.cast(pa.float64(), safe=False)
    try:
        return cells.cast(pa.string())
    except pa.ArrowException:
        return pa.repeat("(not a number)", len(cells))


def _stored(path: Path, description: store.Description, report: FileReading) -> Part:
    names = [channel.name for channel in description.channels]

    def load(rows: slice) -> Floats:
        with _refusing_damage(report.name):
            return np.array(list(store.read_rows(path, names, rows).values()))

    with _refusing_damage(report.name):
        time = store.open_log(path).time
    groups = store.row_groups(len(time), len(names))
    report.format, report.rows, report.columns = "stored log", len(time), [store.TIME, *names]
    return Part(
        report=report,
        channels=list(description.channels),
        blocks=[Block(rows, names, partial(load, rows)) for rows in groups],
        time=time,
        clock=description.clock,
        delays=description.delays,
        undated_files=description.undated_files,
        clock_changes=description.clock_changes,
    )
