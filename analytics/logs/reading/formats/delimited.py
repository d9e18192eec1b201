"""Text with one row a line. Chunks are parsed side by side; only an untidy chunk is mended."""

import io
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa
from pyarrow import csv

from analytics.errors import InputError
from analytics.logs.reading import text
from analytics.logs.reading.ahead import map_ahead
from analytics.logs.reading.cells import kind_of
from analytics.logs.reading.formats import splitting
from analytics.logs.reading.formats.splitting import Mender, split
from analytics.logs.reading.layout import HEAD_LINES, Layout, find_layout, lay_out
from analytics.logs.reading.numbers import SIGNS, NumberReader, file_decimal
from analytics.logs.reading.report import FileReading
from analytics.logs.reading.sources import Source
from analytics.logs.reading.table import SAMPLE_ROWS, Batch, Column, Table

CHUNK_CHARACTERS = 2**22
HEAD_CHARACTERS = 2**17
_NULLS = ["", "NaN", "nan", "NAN", "NA", "N/A", "n/a", "#N/A", "null", "NULL", "None", "-"]

Chunk = tuple[str, int]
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
            rows = _with_spaced_headings(rows, lines)
        layout = find_layout(rows, source.name, options.header_line)
        report = FileReading(
            name=source.name, format="text", encoding=text.encoding_of(source), delimiter=delimiter
        )
        columns = lay_out(rows, layout, report)
        if delimiter == "comma" and not options.delimiter:
            _refuse_split_decimals(columns, lines[layout.body :], layout, source.name)
        report.decimal = options.decimal or file_decimal(columns, delimiter)
        parser = _Parser.of(columns, lines[layout.body :], report, source)
        chunks = _chunks("".join(raw[layout.body :]), layout.body + 1, stream, source.name)
        yield Table(report, columns, _batches(parser, chunks, report))


def _head(stream: io.TextIOWrapper, source: Source) -> list[str]:
    lines: list[str] = []
    size = 0
    fewest = SAMPLE_ROWS + (source.options.header_line or 0)
    while len(lines) < HEAD_LINES and (size < HEAD_CHARACTERS or len(lines) < fewest):
        line = text.read_line(stream, source.name)
        if not line or size > 4 * text.LONGEST_LINE * 8:
            return lines + [line] * bool(line)
        lines.append(line)
        size += len(line)
    return lines


def _with_spaced_headings(rows: list[list[str]], lines: Sequence[str]) -> list[list[str]]:
    """In text that is cut at spaces, a heading may hold spaces or stand over a date and a time."""
    body = max(rows[len(rows) // 2 :], key=len, default=[])
    kinds = [kind_of(cell) for cell in body]
    second_halves = [
        at
        for at in range(1, len(body))
        if kinds[at - 1] == "stamp" and (":" in body[at] or body[at].upper() in ("AM", "PM"))
    ]
    for at, (row, line) in enumerate(zip(rows, lines, strict=True)):
        if any(kind_of(cell) == "stamp" for cell in row) or all(
            kind_of(cell) != "text" for cell in row
        ):
            continue
        line = line.strip().removeprefix("# ").strip()
        ways = (
            re.split(r"\s{2,}|\t", line),
            re.split(r"\s+(?![(\[])", line),
            split(line, "spaces"),
        )
        for names in ways:
            if len(names) == len(body) - len(second_halves):
                for half in second_halves:
                    names.insert(half, "")
            if len(names) == len(body):
                rows[at] = [name.strip('"') for name in names]
                break
        else:
            rows[at] = [line]
    return rows


def _refuse_split_decimals(
    columns: Sequence[Column], body: Sequence[str], layout: Layout, name: str
) -> None:
    beyond = layout.header is not None and not columns[-1].named and columns[-1].kind == "number"
    numbers = "".join(cell for c in columns if c.kind == "number" for cell in c.filled)
    if beyond and not set(numbers) & set(".,"):
        raise InputError(
            f"{name}, line {layout.body + 1}: the rows have more cells than the header, as when "
            "a comma is both delimiter and decimal sign. Export it with semicolons, or name the "
            "delimiter."
        )


def _chunks(start: str, line: int, stream: io.TextIOWrapper, name: str) -> Iterator[Chunk]:
    """Whole lines, with the number of the first."""
    while chunk := start + stream.read(CHUNK_CHARACTERS) + text.read_line(stream, name):
        start = ""
        for _ in range(splitting.QUOTED_LINES):
            if '"' not in chunk or chunk.count('"') % 2 == 0:
                break
            chunk += text.read_line(stream, name)
        yield chunk, line
        line += chunk.count("\n")


def _batches(parser: "_Parser", chunks: Iterator[Chunk], report: FileReading) -> Iterator[Batch]:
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
    ) -> "_Parser":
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
        content, first = chunk
        if self.mender.delimiter != "spaces":
            with suppress(pa.ArrowInvalid):
                cells = self._cells(content, self.numeric)
                if len(cells[0]) == content.count("\n") + (not content.endswith("\n")):
                    return Batch(cells, np.arange(first, first + len(cells[0]))), []
        mended = self.mender.mend(content, first)
        if not mended.lines:
            return None, mended.refused
        parse = partial(self._cells, "\n".join(mended.lines) + "\n")
        try:
            cells = parse(self.numeric)
        except pa.ArrowInvalid:
            cells = parse([False] * len(self.numeric))
        return Batch(cells, np.array(mended.numbers)), mended.refused

    def _cells(self, content: str, numeric: Sequence[bool]) -> list[pa.Array]:
        data = content.encode()
        types = {str(at): pa.float64() if n else pa.string() for at, n in enumerate(numeric)}
        table = csv.read_csv(
            pa.BufferReader(data),
            csv.ReadOptions(column_names=list(types), use_threads=False, block_size=len(data) + 1),
            csv.ParseOptions(delimiter=self.mender.separator),
            csv.ConvertOptions(column_types=types, null_values=_NULLS, decimal_point=self.decimal),
        )
        return [c.chunk(0) if c.num_chunks == 1 else c.combine_chunks() for c in table.columns]
