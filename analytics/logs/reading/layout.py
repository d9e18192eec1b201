"""Where the header, the units and the data are, among the first rows of a file or a sheet."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

from analytics.errors import InputError
from analytics.logs.reading import headings
from analytics.logs.reading.cells import Kind, kind_of, split_unit
from analytics.logs.reading.report import FileReading, NotALogError, shortened
from analytics.logs.reading.table import PREVIEW_LINES, SAMPLE_ROWS, Column, columns_of

Row = Sequence[str]
HEAD_LINES = 1200
# Rows are told apart by their first cells, which keeps a wide file quick.
JUDGED_COLUMNS = 40
# Fewer rows of numbers than this, with labels and more numbers below, are part of a preamble.
SHORTEST_BODY = 10


@dataclass(frozen=True)
class Layout:
    """Positions among the rows, from 0."""

    header: int | None
    units: int | None
    body: int


def find_layout(rows: Sequence[Row], name: str, header_line: int | None) -> Layout:
    if header_line and header_line > len(rows):
        raise InputError(f"{name} has no line {header_line} to take the header from.")
    skipped = header_line or 0
    shape = _Shape(rows, skipped)
    start = shape.first_data_row(skipped)
    if start is None:
        content = "no rows of numbers" if any(map(any, rows)) else "nothing in it"
        raise NotALogError(f"{name} has {content}.")
    if header_line is None:
        header = shape.header_above(start)
        if header is None and _numbers_its_columns(rows[start : start + 2]):
            return Layout(start, None, start + 1)
    else:
        header = header_line - 1 if header_line else None
    if header is None:
        return Layout(None, None, start)
    between = range(header + 1, start)
    units = max(between, key=shape.unit_share, default=None)
    if units is not None and shape.unit_share(units) < 0.4:
        units = None
    # A row with values but no time is the body's, so that it is counted as unusable.
    body = next((at for at in between if at != units and shape.has_values(at)), start)
    return Layout(header, units if units is not None and units < body else None, body)


def lay_out(rows: Sequence[Row], layout: Layout, report: FileReading) -> list[Column]:
    """The columns that the layout finds; the report is told of it."""
    body = [row for row in rows[layout.body :] if any(row)][:SAMPLE_ROWS]
    names = [] if layout.header is None else list(rows[layout.header])
    units = [] if layout.units is None else [_bare(unit) for unit in rows[layout.units]]
    if names:
        names[0] = names[0].removeprefix("# ")
    lengths = Counter(map(len, body))
    # One overlong row is damage; several show a column that is seldom filled.
    width = max([len(names), *(n for n, rows in lengths.items() if rows > 0.2 * len(body))])
    width = width or max(lengths, default=0)
    if len(names) == width - 1 and _has_row_names(names, body):
        names, units = ["", *names], ["", *units]
    report.header_line = None if layout.header is None else layout.header + 1
    report.units_line = None if layout.units is None else layout.units + 1
    shown = rows[: min(layout.body, 5 * PREVIEW_LINES) + PREVIEW_LINES]
    report.head = [[shortened(cell) for cell in row[:JUDGED_COLUMNS]] for row in shown]
    table = [[*row[:width], *[""] * (width - len(row))] for row in (names, units, *body)]
    samples = [cells[2:] for cells in zip(*table, strict=True)]
    return columns_of(table[0], table[1], samples)


class _Shape:
    """Which columns hold numbers and stamps, and how each row compares with that."""

    def __init__(self, rows: Sequence[Row], skipped: int) -> None:
        self.rows = rows
        self.kinds = [[_kind(cell) for cell in row[:JUDGED_COLUMNS]] for row in rows]
        valued = [kinds for kinds in self.kinds[skipped:] if {"number", "stamp"} & set(kinds)]
        later = valued[len(valued) // 2 :] if len(valued) > 2 * SHORTEST_BODY else valued
        counts = [Counter(column) for column in zip_longest(*later)]
        self.stamps = [at for at, n in enumerate(counts) if 2 * n["stamp"] >= len(later)]
        self.numbers = [
            at
            for at, n in enumerate(counts)
            if n["number"] >= max(n["text"], len(later) / 20) and at not in self.stamps
        ]
        self.values = self.stamps + self.numbers

    def count(self, row: int, columns: Sequence[int], *wanted: Kind) -> int:
        kinds = self.kinds[row]
        return sum(kinds[at] in wanted for at in columns if at < len(kinds))

    def cells(self, row: int, columns: Sequence[int]) -> list[str]:
        cells = self.rows[row]
        return [cells[at] for at in columns if at < len(cells) and cells[at]]

    def has_values(self, row: int) -> bool:
        values = self.count(row, self.values, "number", "stamp")
        return values > self.count(row, self.values, "text") and not self.names_time(row)

    def names_time(self, row: int) -> bool:
        words = [at for at in self.values if self.count(row, [at], "text")]
        return any(map(headings.names_time, self.cells(row, words)))

    def is_data(self, row: int) -> bool:
        if not self.stamps:
            return self.has_values(row)
        whole = 2 * len(self.rows[row]) > max(self.values) + 1
        return whole and self.count(row, self.stamps, "stamp") > 0

    def is_full(self, row: int) -> bool:
        return self.count(row, self.values, "number", "stamp", "empty") == len(self.values)

    def is_labels(self, row: int) -> bool:
        columns = self.numbers or self.stamps
        share = len(self.cells(row, columns)) / len(columns)
        spans = share > 0.5 or (share == 0.5 and len(self.rows[row]) > max(columns))
        return spans and not self.is_data(row)

    def first_data_row(self, skipped: int) -> int | None:
        if not self.values:
            return None
        runs: list[list[int]] = [[]]
        labels: set[tuple[str, ...]] = set()
        best_naming = 0.0
        for row in range(skipped, len(self.rows)):
            if self.is_data(row):
                runs[-1].append(row)
                if len(runs[-1]) >= SHORTEST_BODY and (labels or self.is_full(row)):
                    return runs[-1][0]
            elif self.is_labels(row) and (cells := tuple(self.rows[row])) not in labels:
                labels.add(cells)
                # Below a header, only a row that is as good a header starts the table anew.
                if self.naming(row) >= best_naming:
                    best_naming = self.naming(row)
                    runs.append([])
        longest = max(runs, key=len)
        return longest[0] if longest else None

    def header_above(self, start: int) -> int | None:
        """Of rows that name the columns equally well the last, unless all could be units."""

        def merit(row: int) -> tuple[float, int]:
            return self.naming(row), -row if self.unit_share(row) == 1 else row

        best = max(filter(self.is_labels, range(start)), key=merit, default=None)
        return best if best is not None and self.count(best, self.values, "text") else None

    def naming(self, row: int) -> float:
        """How well a row would name the columns: by many distinct words that are no units."""
        words = [at for at in self.values if self.count(row, [at], "text")]
        names = {cell for cell in self.cells(row, words) if not headings.is_unit(cell)}
        distinct = len(set(self.cells(row, self.values)))
        timed = self.names_time(row) and self.unit_share(row) < 1
        return len(names) + distinct / 2 + timed * len(self.values) / 2

    def unit_share(self, row: int) -> float:
        cells = [] if self.has_values(row) else self.cells(row, self.numbers)
        return sum(map(headings.is_unit, cells)) / max(len(cells), 1)


def _kind(cell: str) -> Kind:
    kind = kind_of(cell)
    return "number" if kind == "text" and headings.is_unit(split_unit(cell)[1]) else kind


def _bare(unit: str) -> str:
    unit = unit[1:-1].strip() if unit[:1] + unit[-1:] in ("()", "[]") else unit
    return "" if kind_of(unit) == "empty" else unit


def _numbers_its_columns(rows: Sequence[Row]) -> bool:
    """A header such as 0,1,2 above rows that are not whole numbers."""
    counts = [[str(at + first) for at in range(len(rows[0]))] for first in (0, 1)]
    return len(rows[0]) > 2 and list(rows[0]) in counts and "." in "".join(rows[-1])


def _has_row_names(names: Row, body: Sequence[Row]) -> bool:
    """R numbers its rows in a first column that the header does not mention."""
    counted = all(row[0] == str(at) and row[-1] for at, row in enumerate(body, start=1))
    timed = bool(names) and headings.names_time(names[0])
    return counted and len(body) > 2 and (not timed or kind_of(body[0][1]) == "stamp")
