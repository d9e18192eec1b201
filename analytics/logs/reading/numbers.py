"""A column's cells as numbers, with the decimal sign that the file is found to use."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from analytics.arrays import Floats, Indices, Mask
from analytics.logs.reading import cells
from analytics.logs.reading.options import ReadOptions
from analytics.logs.reading.report import FileReading, QuestionError
from analytics.logs.reading.table import Column, as_text

SIGNS = {"point": ".", "comma": ","}
_SIMPLE = r"^-?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"


def file_decimal(columns: Sequence[Column], delimiter: str | None) -> str | None:
    """`point` or `comma`, or None while no cell has settled it."""
    votes = Counter(map(_proved_sign, columns))
    if votes[","] or votes["."]:
        return "comma" if votes[","] > votes["."] else "point"
    unproved = "".join(cell for c in columns if c.kind == "number" for cell in c.filled)
    if "." in unproved and "," not in unproved:
        return "point"
    # Programs write semicolons because the comma is taken.
    return "comma" if delimiter == "semicolon" and "," in unproved else None


def _proved_sign(column: Column) -> str | None:
    if column.kind != "number":
        return None
    marked = (cell for cell in column.filled if "." in cell or "," in cell)
    numbers = (cells.tidy(cell.removesuffix(column.suffix)) for cell in marked)
    signs = (cells.decimal_sign(text) for text in numbers if cells.kind_of(text) == "number")
    return next(filter(None, signs), None)


@dataclass
class NumberReader:
    column: Column
    report: FileReading
    decimal: str | None
    # Whether words for on and off count as 1 and 0.
    states: bool

    @classmethod
    def of(cls, column: Column, report: FileReading, options: ReadOptions) -> NumberReader:
        """A column that proves another sign than the file's keeps its own."""
        own = None if options.decimal else _proved_sign(column)
        return cls(column, report, own or SIGNS.get(report.decimal or ""), column.two_state)

    def read(self, array: pa.Array, lines: Indices) -> tuple[Floats, Mask | None]:
        """The values, NaN where there is none, and which cells held something else."""
        if pa.types.is_floating(array.type):
            return array.to_numpy(zero_copy_only=False), None
        text = pc.ascii_trim_whitespace(as_text(array))
        text = pc.if_else(pc.equal(text, ""), None, text)
        simple = text
        if self.decimal == ",":
            simple = pc.replace_substring(pc.replace_substring(text, ".", "_"), ",", ".")
        with suppress(pa.ArrowInvalid):
            return simple.cast(pa.float64()).to_numpy(zero_copy_only=False), None
        is_simple = pc.match_substring_regex(simple, _SIMPLE)
        floats = pc.if_else(is_simple, simple, None).cast(pa.float64())
        values = floats.to_numpy(zero_copy_only=False, writable=True)
        odd = np.flatnonzero(~is_simple.fill_null(True).to_numpy(zero_copy_only=False))
        # The rest are few, or are the same few words many times over.
        distinct = text.take(odd).dictionary_encode()
        words, which = distinct.dictionary.to_pylist(), distinct.indices.to_numpy()
        firsts = lines[odd[np.unique(which, return_index=True)[1]]]
        parsed = [self._parse(word, line) for word, line in zip(words, firsts, strict=True)]
        values[odd] = np.array(parsed, dtype=float)[which]
        unreadable = np.zeros(len(values), dtype=bool)
        unreadable[odd] = np.array([value is None for value in parsed], dtype=bool)[which]
        return values, unreadable

    def _parse(self, word: str, line: int) -> float | None:
        text = cells.tidy(word.removesuffix(self.column.suffix))
        if text.lower() in cells.MISSING:
            return np.nan
        if self.states and text.lower() in cells.STATES:
            return cells.STATES[text.lower()]
        number = cells.parse_number(text, self.decimal or ".")
        if self.decimal is None and number is not None:
            if "," in text and cells.reads_either_way(text):
                raise QuestionError(
                    f'{self.report.name}, line {line}: nothing shows what the comma in "{text}" '
                    f'under "{self.column.name}" means.',
                    "decimal",
                    {"comma": text.replace(",", "."), "point": text.replace(",", "")},
                )
            self.decimal = cells.decimal_sign(text)
        return number
