"""Tells the rows of data from what else stands among them."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from analytics.arrays import Mask
from analytics.errors import InputError
from analytics.logs.reading import headings
from analytics.logs.reading.clock_columns import ClockColumns
from analytics.logs.reading.table import Batch, Table, as_text, heading_of


def rows_of_data(
    table: Table, batch: Batch, clock: ClockColumns | None, valued: Mask, unreadable: Iterable[Mask]
) -> Mask:
    """False for an empty row, a repeated header, a summary and a remark, which are reported."""
    first = table.columns[0]
    witness = clock.columns[0] if clock else first
    header = summary = np.zeros(len(valued), dtype=bool)
    if pa.types.is_string(batch.cells[0].type) and not (clock and first.kind == "text"):
        summary = _mask(pc.match_substring_regex(batch.cells[0], headings.SUMMARY))
        if first.kind == "text" and summary[: len(summary) // 2].any():
            summary = header  # among other words, "Max" so high up is a state
    if pa.types.is_string(batch.cells[witness.position].type):
        header = _mask(pc.equal(batch.cells[witness.position], witness.name))
        _refuse_moved_columns(table, batch, header)
    empty = ~valued
    # A row with a time and no values is a moment at which every sensor was silent.
    for column in clock.columns if clock and empty.any() else []:
        stamps = pc.utf8_trim_whitespace(as_text(batch.cells[column.position]))
        empty &= _mask(pc.equal(stamps, ""))
    footer = _dated_footer(batch, valued) & ~empty
    remark = (footer | empty & np.any(list(unreadable), axis=0)) & ~header & ~summary
    table.report.problem("left out, a summary", batch.lines[summary & ~header])
    table.report.problem("left out, the header again", batch.lines[header])
    table.report.problem("left out, text without numbers", batch.lines[remark])
    return ~(summary | header | empty | footer)


def _dated_footer(batch: Batch, valued: Mask) -> Mask:
    """Rows beneath the last reading that speak of the file, whatever time they carry."""
    footer = np.zeros(len(valued), dtype=bool)
    first = len(np.trim_zeros(valued, "b"))
    for cells in batch.cells if first < len(valued) else []:
        if pa.types.is_string(cells.type):
            footer[first:] |= _mask(pc.match_substring_regex(cells[first:], headings.FOOTER))
    return footer


def _refuse_moved_columns(table: Table, batch: Batch, header: Mask) -> None:
    """Under a second header that differs from the first, values would go to the wrong channels."""
    rows = np.flatnonzero(header)
    if not len(rows) or not table.report.header_line:
        return
    for column, cells in zip(table.columns, batch.cells, strict=True):
        if column.named and pa.types.is_string(cells.type):
            for row, cell in zip(rows, cells.take(rows).to_pylist(), strict=True):
                # A name that was used twice has been given a number.
                if cell and heading_of(cell) not in (column.name, column.name.rpartition(" (")[0]):
                    raise InputError(
                        f"{table.report.name}, line {batch.lines[row]}: a second header names "
                        "other columns than the first. Split the file there, and give both parts."
                    )


def _mask(flags: pa.Array) -> Mask:
    return np.asarray(flags.fill_null(False).to_numpy(zero_copy_only=False))
