"""Text with one row a line. Chunks are parsed side by side; only an untidy chunk is mended."""

import io
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from pyarrow import csv

from analytics.errors import InputError
from analytics.logs.ahead import map_ahead
from analytics.logs.reading import text
from analytics.logs.reading.formats import splitting
from analytics.logs.reading.formats.spaced import with_spaced_headings
from analytics.logs.reading.formats.splitting import Mender, split
from analytics.logs.reading.layout import HEAD_LINES, Layout, find_layout, lay_out
from analytics.logs.reading.numbers import SIGNS, NumberReader, file_decimal
from analytics.logs.reading.report import FileReading
from analytics.logs.reading.sources import Source
from analytics.logs.reading.table import SAMPLE_ROWS, Batch, Column, Table

CHUNK_CHARACTERS = 2**22
# The start of a file is searched for its header: so much of it, or more for enough wide rows.
HEAD_CHARACTERS = 2**17
WIDEST_HEAD = 2**22
_NULLS = ["", "NaN", "nan", "NAN", "NA", "N/A", "n/a", "#N/A", "null", "NULL", "None", "-"]

# Text, and the numbers of its lines.
Chunk = tuple[str, range]
Refused = list[tuple[str, int, str]]


def recognises(source: Source) -> bool:
    return True


def read(source: Source) -> Iterator[Table]:
    options = source.options
    with text.open_text(source) as stream:
        raw = _head(stream, source)
        lines = [line.rstrip("\n").replace("\0", "") for line in raw]
        delimiter = options.delimiter or splitting.find_delimiter(lines)
        rows = [split(line, delimiter) for line in splitting.join_quoted(lines, delimiter)]
        source.workspace.limits.check_width(max(map(len, rows[-2:]), default=0), source.name)
        if delimiter == "spaces":
            rows = with_spaced_headings(rows, lines)
        layout = find_layout(rows, source.name, options.header_line)
        report = FileReading(
            name=source.name, format="text", encoding=text.encoding_of(source), delimiter=delimiter
        )
        columns = lay_out(rows, layout, report)
        if delimiter == "comma" and not options.delimiter:
            _refuse_split_decimals(columns, rows, layout, source.name)
        report.decimal = options.decimal or file_decimal(columns, delimiter)
        parser = _Parser.of(columns, lines[layout.body :], report, source)
        chunks = _chunks("".join(raw[layout.body :]), layout.body + 1, stream, source.name)
        yield Table(report, columns, _batches(parser, chunks, report))


def _head(stream: io.TextIOWrapper, source: Source) -> list[str]:
    lines: list[str] = []
    size = 0
    fewest = SAMPLE_ROWS + (source.options.header_line or 0)
    while len(lines) < HEAD_LINES and size < (HEAD_CHARACTERS if lines[fewest:] else WIDEST_HEAD):
        line = text.read_line(stream, source.name)
        if not line:
            break
        lines.append(line)
        size += len(line)
    return lines


def _refuse_split_decimals(
    columns: Sequence[Column], rows: Sequence[list[str]], layout: Layout, name: str
) -> None:
    above = layout.body - 1 if layout.header is None else layout.header
    headings = len(rows[above]) if above >= 0 else 0
    beyond = 1 < headings < len(columns) <= 2 * headings and columns[-1].kind == "number"
    numbers = "".join(cell for c in columns if c.kind == "number" for cell in c.filled)
    if beyond and not columns[-1].named and not set(numbers) & set(".,"):
        raise InputError(
            f"{name}, line {layout.body + 1}: the rows have more cells than the header, as when "
            "a comma is both delimiter and decimal sign. Export it with semicolons; or, if these "
            "are whole numbers, set the delimiter to comma."
        )


def _chunks(start: str, line: int, stream: io.TextIOWrapper, name: str) -> Iterator[Chunk]:
    while chunk := start + stream.read(CHUNK_CHARACTERS) + text.read_line(stream, name):
        start = ""
        for _ in range(splitting.QUOTED_LINES):
            if '"' not in chunk or chunk.count('"') % 2 == 0:
                break
            chunk += text.read_line(stream, name)
        lines = range(line, line + chunk.count("\n") + (not chunk.endswith("\n")))
        yield chunk, lines
        line = lines.stop


def _batches(parser: _Parser, chunks: Iterator[Chunk], report: FileReading) -> Iterator[Batch]:
    for batch, refused in map_ahead(parser.parse, chunks):
        for cause, line, example in refused:
            report.problem(cause, [line], example=example)
        if batch:
            yield batch


@dataclass(frozen=True)
class _Parser:
    mender: Mender
    decimal: str
    # Which columns are expected to hold nothing but plain numbers.
    numeric: Sequence[bool]

    @classmethod
    def of(
        cls, columns: Sequence[Column], body: Sequence[str], report: FileReading, source: Source
    ) -> _Parser:
        delimiter, decimal = report.delimiter or "", SIGNS[report.decimal or "point"]
        # The last row may be the one that is cut short, so it is no witness.
        usual = [c for c in columns if c.sample[:-1].count("") <= len(c.sample) // 20 and c.filled]
        fewest = usual[-1].position + 1 if usual else 1
        spans = []
        if delimiter == "spaces":
            fewest, spans = len(columns), splitting.column_spans(body[:SAMPLE_ROWS], len(columns))
        numeric = [
            column.kind in ("number", "empty")
            and not column.suffix
            and NumberReader.of(column, report, source.options).decimal in (decimal, None)
            for column in columns
        ]
        return cls(Mender(delimiter, len(columns), fewest, spans), decimal, numeric)

    def parse(self, chunk: Chunk) -> tuple[Batch | None, Refused]:
        content, lines = chunk
        if self.mender.delimiter != "spaces" and "\0" not in content:
            with suppress(pa.ArrowInvalid):
                cells = self._cells(content.encode())
                if len(cells[0]) == len(lines):
                    return Batch(cells, np.arange(lines.start, lines.stop)), []
        mended = self.mender.mend(content, lines.start)
        if not mended.lines:
            return None, mended.refused
        cells = self._cells("\n".join([*mended.lines, ""]).encode())
        return Batch(cells, np.array(mended.numbers)), mended.refused

    def _cells(self, data: bytes) -> list[pa.Array]:
        with suppress(pa.ArrowInvalid):
            return self._typed(data, self.numeric)
        cells = self._typed(data, [False] * len(self.numeric))
        for at in np.flatnonzero(self.numeric) if self.decimal == "." else []:
            with suppress(pa.ArrowInvalid):
                cells[at] = cells[at].cast(pa.float64())
        return cells

    def _typed(self, data: bytes, numeric: Sequence[bool]) -> list[pa.Array]:
        types = {str(at): pa.float64() if n else pa.string() for at, n in enumerate(numeric)}
        table = csv.read_csv(
            pa.BufferReader(data),
            csv.ReadOptions(column_names=list(types), use_threads=False, block_size=len(data) + 1),
            csv.ParseOptions(delimiter=self.mender.separator),
            csv.ConvertOptions(
                column_types=types,
                null_values=_NULLS,
                strings_can_be_null=True,
                decimal_point=self.decimal,
            ),
        )
        return [c.chunk(0) if c.num_chunks == 1 else c.combine_chunks() for c in table.columns]
