"""Tables as CSV and xlsx, in which users' text stays text."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import pandas as pd
import pyarrow as pa
import pyarrow.csv
import xlsxwriter

from analytics.results.result import Cell, Label, Result
from analytics.results.words import titled

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
SHEET_NAME_LENGTH = 31


@dataclass(frozen=True)
class Table:
    """A table as it is shown: its visible columns only, with what it must be labelled."""

    title: str
    note: str
    cautions: Sequence[str]
    columns: Sequence[Label]
    rows: Sequence[Sequence[Cell]]

    @property
    def headings(self) -> list[str]:
        return [titled(column.text, column.unit) for column in self.columns]


def table_of(result: Result, name: str) -> Table:
    layout = result.table_layouts[name]
    rows = [[row.get(key) for key in layout.columns] for row in result.tables[name]]
    return Table(layout.title, layout.note, result.cautions, list(layout.columns.values()), rows)


def spreadsheet_text(text: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running the text as a formula."""
    return f"'{text}" if text.startswith(FORMULA_STARTS) else text


def table_csv(table: Table) -> bytes:
    """With a byte order mark, without which Excel misreads Chinese and m³."""
    caution = [", ".join(table.cautions)] if table.cautions else []
    lines: list[list[Cell]] = [
        [*table.headings, *(["Caution"] if caution else [])],
        *([*r, *caution] for r in table.rows),
    ]
    text = io.StringIO()
    csv.writer(text).writerows(
        [spreadsheet_text(cell) if isinstance(cell, str) else cell for cell in line]
        for line in lines
    )
    return text.getvalue().encode("utf-8-sig")


def frame_csv(frame: pd.DataFrame) -> bytes:
    """A long table of times, numbers and the product's own words."""
    table = pa.Table.from_pandas(frame.rename(columns=spreadsheet_text), preserve_index=False)
    buffer = io.BytesIO()
    pyarrow.csv.write_csv(table, buffer)
    return buffer.getvalue()


def workbook(tables: Iterable[Table]) -> bytes:
    """One sheet to a table."""
    buffer = io.BytesIO()
    options = {"in_memory": True, "strings_to_formulas": False, "strings_to_urls": False}
    with xlsxwriter.Workbook(buffer, options) as book:
        bold = book.add_format({"bold": True})
        for position, table in enumerate(tables, 1):
            name = re.sub(r"[\[\]:*?/\\'\x00-\x1f]", " ", f"{position} {table.title}")
            sheet = book.add_worksheet(name[:SHEET_NAME_LENGTH].strip())
            # Left to itself, `write` takes "{=...}" for an array formula.
            sheet.add_write_handler(str, type(sheet).write_string)
            sheet.write_row(0, 0, [" · ".join([table.title, *table.cautions])], bold)
            sheet.write_row(1, 0, [table.note])
            sheet.write_row(2, 0, table.headings, bold)
            for line, row in enumerate(table.rows, 3):
                sheet.write_row(line, 0, row)
            for column, cells in enumerate(zip(table.headings, *table.rows, strict=True)):
                longest = max(len(cell) for cell in cells if isinstance(cell, str))
                sheet.set_column(column, column, min(60, max(12, longest + 2)))
            sheet.freeze_panes(3, 0)
    return buffer.getvalue()
