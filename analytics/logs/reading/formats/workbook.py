"""xlsx and xls. The sheet with the most numbers is read, with any that has the same columns."""

import re
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from itertools import islice
from typing import IO, Any

import numpy as np
import pyarrow as pa
from python_calamine import CalamineWorkbook

from analytics.errors import InputError
from analytics.logs.reading.cells import reads_either_way
from analytics.logs.reading.layout import find_layout, lay_out
from analytics.logs.reading.numbers import file_decimal
from analytics.logs.reading.report import FileReading, NotALogError
from analytics.logs.reading.sources import Source, refusing_damage
from analytics.logs.reading.table import BATCH_CELLS, SAMPLE_ROWS, Batch, Column, Table

_XLS = b"\xd0\xcf\x11\xe0"
_DIMENSION = re.compile(rb'<(?:\w+:)?dimension ref="(?:\w+:)?([A-Z]{1,3})(\d{1,9})"')
_FILLED_CELL = re.compile(rb' r="([A-Z]{1,9})(\d{1,12})"[^<>/]{0,200}>')
# The most XML that a cell is thought to need.
_CELL_BYTES = 100


@dataclass(frozen=True)
class _Sheet:
    report: FileReading
    columns: Sequence[Column]
    body: int
    numbers: int
    cells: Any

    @property
    def names(self) -> set[str]:
        return {column.name for column in self.columns if column.kind == "number"}


def recognises(source: Source) -> bool:
    return source.head.startswith(_XLS) or source.is_xlsx


def read(source: Source) -> Iterator[Table]:
    if source.is_xlsx:
        _check_size(source)
    sheets, names = _data_sheets(source)
    main = max(sheets, key=lambda sheet: sheet.numbers)
    chosen = [sheet for sheet in sheets if 2 * len(sheet.names & main.names) > len(main.names)]
    chosen = chosen or [main]
    if passed := [name for name in names if all(s.report.sheet != name for s in chosen)]:
        main.report.note("Sheets not read: " + ", ".join(f'"{name}"' for name in passed) + ".")
    for sheet in chosen:
        yield Table(sheet.report, sheet.columns, _batches(sheet))


def _data_sheets(source: Source) -> tuple[list[_Sheet], list[str]]:
    with source.on_disk.open("rb") as stream, _refusing_damage(source.name):
        book = CalamineWorkbook.from_filelike(stream)
    names, wanted = book.sheet_names, source.options.sheet
    if wanted and wanted not in names:
        listed = ", ".join(f'"{name}"' for name in names)
        raise InputError(f'{source.name} has no sheet "{wanted}". Its sheets are {listed}.')
    sheets = []
    for name in [wanted] if wanted else names:
        with _refusing_damage(source.name):
            cells = book.get_sheet_by_name(name, load_merged_cells=False)
        report = FileReading(
            name=f'{source.name}, sheet "{name}"' if len(names) > 1 else source.name,
            format="workbook",
            sheet=name,
            sheets=names,
        )
        try:
            sheets.append(_laid_out(cells, report, source))
        except NotALogError:
            continue
    if not sheets:
        where = f'on sheet "{wanted}"' if wanted else "on any sheet"
        raise NotALogError(f"{source.name} has no rows of numbers {where}.")
    return sheets, names


def _laid_out(cells: Any, report: FileReading, source: Source) -> _Sheet:
    source.workspace.limits.check_width(cells.width, report.name)
    header_line = source.options.header_line
    head = islice(_rows(cells, report.name), 2 * SAMPLE_ROWS + (header_line or 0))
    rows = [[_text(cell) for cell in row] for row in head]
    layout = find_layout(rows, report.name, header_line)
    columns = lay_out(rows, layout, report)
    report.decimal = source.options.decimal or file_decimal(columns, None)
    numbers = cells.height * sum(column.kind == "number" for column in columns)
    return _Sheet(report, columns, layout.body, numbers, cells)


def _rows(cells: Any, name: str) -> Iterator[list[Any]]:
    with _refusing_damage(name):
        if cells.height:
            yield from cells.iter_rows()


def _batches(sheet: _Sheet) -> Iterator[Batch]:
    rows = islice(_rows(sheet.cells, sheet.report.name), sheet.body, None)
    first = sheet.body + 1
    while some := list(islice(rows, BATCH_CELLS // len(sheet.columns))):
        cells = [_array(column) for column in zip(*some, strict=True)]
        yield Batch(cells, np.arange(first, first + len(some)))
        first += len(some)


def _array(cells: Sequence[Any]) -> pa.Array:
    if set(map(type, cells)) <= {float, int}:
        return pa.array(np.array(cells, dtype=float))
    return pa.array([_unmistakable(cell) for cell in cells], pa.string())


def _unmistakable(cell: Any) -> str:
    """A true number stays one among text cells, whatever decimal sign those are written with."""
    text = _text(cell)
    return text + "0" if isinstance(cell, float) and reads_either_way(text) else text


def _text(cell: Any) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(cell.total_seconds(), 60)
        return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}"
    return str(cell).strip()


@contextmanager
def _refusing_damage(name: str) -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        # A panic in calamine is no Exception, and its class cannot be imported.
        if not isinstance(error, Exception) and type(error).__name__ != "PanicException":
            raise
        cause = "has a password" if "password" in str(error).lower() else "is damaged"
        raise InputError(f"{name} is no workbook, or one that {cause}.") from None


def _check_size(source: Source) -> None:
    """Calamine sets aside the whole rectangle up to the farthest cell, so look before it does."""
    limit = source.workspace.limits.workbook_cells
    refusal = f"past the limit of {limit:,} cells in a workbook"
    size = sum(member.file_size for member in source.members)
    source.workspace.allow(source, size, source.name)
    if size > max(limit * _CELL_BYTES, 2**26):
        raise InputError(f"{source.name} is {refusal}. Save it as CSV.")
    total = 0
    with refusing_damage(source.name), zipfile.ZipFile(source.on_disk) as archive:
        for member in source.members:
            if re.fullmatch(r"xl/worksheets/[^/]+\.xml", member.filename):
                with archive.open(member) as stream:
                    columns, rows = _extent(stream, limit)
                total += columns * rows
                if total > limit:
                    raise InputError(
                        f"{source.name} reaches to row {rows:,} and column {columns:,}, {refusal}. "
                        "Delete any stray cell, or save it as CSV."
                    )


def _extent(stream: IO[bytes], limit: int) -> tuple[int, int]:
    """A sheet's columns and rows. Its stated size may include cells that are only formatted."""
    xml = stream.read(2**16)
    stated = _DIMENSION.search(xml)
    if stated and 1 < _column_number(stated[1]) * int(stated[2]) <= limit:
        return _column_number(stated[1]), int(stated[2])
    columns = rows = 0
    while len(xml) > 300 and columns * rows <= limit:
        if found := _FILLED_CELL.findall(xml):
            letters, numbers = map(set, zip(*found, strict=True))
            columns = max(columns, *map(_column_number, letters))
            rows = max(rows, *map(int, numbers))
        xml = xml[-300:] + stream.read(2**22)
    return columns, rows


def _column_number(letters: bytes) -> int:
    return int(sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters))))
