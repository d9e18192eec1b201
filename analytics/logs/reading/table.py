"""What every format gives: named columns, and their cells in batches."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import pyarrow as pa
import pyarrow.compute as pc

from analytics.arrays import Indices
from analytics.logs.log import Period
from analytics.logs.reading.cells import STATES, Kind, kind_of, split_unit, tidy
from analytics.logs.reading.headings import is_unit
from analytics.logs.reading.report import FileReading, NotALogError

# A column's kind is judged from so many rows; later ones may still make it a channel.
SAMPLE_ROWS = 100
PREVIEW_LINES = 20
BATCH_CELLS = 1_000_000


@dataclass(eq=False)
class Column:
    position: int
    name: str
    unit: str
    sample: Sequence[str]
    # False when the file gave it no heading.
    named: bool = True

    @cached_property
    def filled(self) -> list[str]:
        """The sample's distinct cells, without the missing ones."""
        return [cell for cell in dict.fromkeys(self.sample) if kind_of(cell) != "empty"]

    @cached_property
    def suffix(self) -> str:
        """The unit that is typed beside most of its numbers."""
        units = Counter(split_unit(cell)[1] for cell in self.filled if kind_of(cell) == "text")
        for unit, cells in units.items():
            # One cell alone may be a damaged number.
            if 2 * cells > len(self.filled) and (cells > 1 or is_unit(unit)):
                return unit
        return ""

    @cached_property
    def kind(self) -> Kind:
        if self.suffix:
            return "number"
        kinds = Counter(map(kind_of, self.filled))
        order: tuple[Kind, ...] = ("stamp", "number", "text")
        return max(order, key=lambda kind: kinds[kind]) if kinds else "empty"

    @cached_property
    def two_state(self) -> bool:
        return self.kind == "text" and all(tidy(cell).lower() in STATES for cell in self.filled)


@dataclass(frozen=True)
class Batch:
    """For each column an array of floats, text or timestamps; for each row its line."""

    cells: Sequence[pa.Array]
    lines: Indices


@dataclass(frozen=True)
class Table:
    report: FileReading
    columns: Sequence[Column]
    batches: Iterator[Batch]
    # The zone of its stamps, where the format fixes one.
    zone: str | None = None
    delays: tuple[Period, ...] = ()


def columns_of(
    names: Sequence[str], units: Sequence[str], samples: Iterable[Sequence[str]]
) -> list[Column]:
    """Gives each column a name of its own: `column 3` for none, `Speed (2)` for a second one."""
    columns: dict[str, Column] = {}
    uses: Counter[str] = Counter()
    for position, (cell, unit, sample) in enumerate(zip(names, units, samples, strict=True)):
        heading = heading_of(cell)
        name = first = heading or f"column {position + 1}"
        while name in columns:
            uses[first] += 1
            name = f"{first} ({uses[first] + 1})"
        columns[name] = Column(position, name, unit, sample, named=bool(heading))
    return list(columns.values())


def heading_of(cell: str) -> str:
    # PostgreSQL holds no text with a NUL in it.
    one_line = cell.replace("\n", " ").replace("\0", "")
    heading = unicodedata.normalize("NFC", one_line.strip("\ufeff").strip())
    # The apostrophe that keeps a spreadsheet from taking a heading for a formula.
    return heading[1:] if heading[:2] in ("'=", "'+", "'-", "'@") else heading


def peek(
    report: FileReading, names: Sequence[str], units: Sequence[str], batches: Iterator[Batch]
) -> tuple[list[Column], Iterator[Batch]]:
    """The columns of a format that names them itself, sampled from its first batch."""
    first = next(batches, None)
    if first is None:
        raise NotALogError(f"{report.name} has no rows of data.")
    samples = [as_text(cells[:SAMPLE_ROWS]).to_pylist() for cells in first.cells]
    report.head = [list(names), *map(list, zip(*samples, strict=True))][:PREVIEW_LINES]
    return columns_of(names, units, samples), chain([first], batches)


def as_text(cells: pa.Array) -> pa.Array:
    if pa.types.is_floating(cells.type):
        # Long whole numbers, such as 20260302120000, must not turn into exponents.
        whole = pc.all(pc.and_(pc.equal(pc.floor(cells), cells), pc.less(pc.abs(cells), 2.0**53)))
        cells = cells.cast(pa.int64()) if whole.as_py() else cells
    return cells.cast(pa.string()).fill_null("")
