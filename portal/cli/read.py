"""`cutterhead read`: show what is understood of a log, and convert it."""

import argparse
import csv
import io
import tempfile
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.csv

from analytics.errors import InputError
from analytics.logs import store
from analytics.logs.ahead import map_ahead
from analytics.logs.channels.evidence import Suggestion
from analytics.logs.channels.understand import suggest
from analytics.logs.log import Log
from analytics.logs.reading.report import FileReading, Reading, shortened
from analytics.progress import Progress
from analytics.results.words import counted, duration, span
from portal.cli.log_arguments import (
    add_log_arguments,
    channel_corrections,
    read_log,
    refuse_to_overwrite,
)
from portal.cli.progress_bar import progress_bar, step
from portal.cli.terminal import say

WIDEST_NAME = 44


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", metavar="FILE", nargs="+", type=Path, help="the files of the log")
    parser.add_argument("--out", metavar="TABLE", type=Path, help="a .csv or .parquet to write")
    add_log_arguments(parser)


def run(args: argparse.Namespace) -> None:
    out: Path | None = args.out
    if out:
        _prepare(out, args.files)
    # Beside the output, so that it appears whole or not at all.
    with tempfile.TemporaryDirectory(prefix=".read-", dir=out and out.parent) as scratch:
        table = Path(scratch) / "log.parquet"
        reading = read_log(args.files, args, table)
        log = store.open_log(table)
        with step("Recognising the channels"):
            suggestions = suggest(log, channel_corrections(log, args))
        if out and out.suffix.lower() == ".csv":
            with progress_bar("Writing") as progress:
                table = _as_csv(log, table, progress)
        if out:
            table.replace(out)
    say("\n".join(_account(reading, log, suggestions)))
    if out:
        print(f"\nWrote {out}")


def _prepare(out: Path, files: Sequence[Path]) -> None:
    if out.suffix.lower() not in (".csv", ".parquet") or out.is_dir():
        raise InputError(f"{out}: --out takes the name of a .csv or a .parquet file.")
    refuse_to_overwrite(out, files)
    out.parent.mkdir(parents=True, exist_ok=True)


def _as_csv(log: Log, stored: Path, progress: Progress) -> Path:
    from analytics.results.tables import spreadsheet_text  # 20 ms that a Parquet file is spared

    header = io.StringIO()
    csv.writer(header, lineterminator="\n").writerow(
        map(spreadsheet_text, [store.TIME, *log.names])
    )
    options = pyarrow.csv.WriteOptions(include_header=False, quoting_style="none")
    labels, path = log.clock.labels(log.time), stored.with_suffix(".csv")

    def lines(rows: slice) -> pa.Buffer:
        columns = [labels[rows], *store.read_rows(stored, log.names, rows).values()]
        arrays = [pa.array(column, from_pandas=True) for column in columns]
        text = pa.BufferOutputStream()
        pyarrow.csv.write_csv(pa.table(arrays, [store.TIME, *log.names]), text, options)
        return text.getvalue()

    groups = store.row_groups(len(log), len(log.names))
    with path.open("wb") as file:
        file.write(header.getvalue().encode())
        for done, text in enumerate(map_ahead(lines, groups), 1):
            file.write(text)
            progress(done / len(groups))
    return path


def _account(reading: Reading, log: Log, suggestions: Sequence[Suggestion]) -> Iterator[str]:
    yield f"{counted(reading.rows, 'row')} of {counted(len(log.names), 'channel')}, {_when(log)}."
    if reading.delays:
        yield f"{counted(reading.delays, 'delay event')} reported."
    yield from reading.notes
    for file in reading.files:
        yield f"\n{shortened(file.name, 300)}: {_form(file)}."
        left_out = [f'Left out "{shortened(name)}": {why}.' for name, why in file.left_out.items()]
        for sentence in [*file.notes, *left_out, *(p.sentence for p in file.problems)]:
            yield f"  {shortened(sentence, 500)}"
    yield ""
    yield from _channel_table(reading, suggestions)
    if doubts := [suggestion for suggestion in suggestions if suggestion.question]:
        yield "\nTo confirm, or to correct with --unit CHANNEL=UNIT:"
        yield from (f'  "{shortened(doubt.channel.name)}": {doubt.question}' for doubt in doubts)


def _when(log: Log) -> str:
    if log.clock.kind == "rows":
        return "with no clock"
    start, end = log.clock.labels(log.time[[0, -1]])
    if len(log) == 1:
        return f"at {start}"
    unit = " s" if log.clock.kind == "seconds" else ""
    length = span(log.clock, log.time[-1] - log.time[0])
    gaps = counted(count, "gap") if (count := len(log.segments()) - 1) else "no gap"
    return f"from {start} to {end}{unit} ({length}), a row every {duration(log.step)}, with {gaps}"


def _form(file: FileReading) -> str:
    tabular = file.delimiter or file.sheet
    parts = [
        file.format,
        counted(file.rows, "row"),
        file.encoding,
        file.delimiter and f"delimiter {file.delimiter}",
        file.delimiter and file.decimal and f"decimal {file.decimal}",
        tabular and (f"header on line {file.header_line}" if file.header_line else "no header"),
        file.units_line and f"units on line {file.units_line}",
        file.time_column and f'time from "{shortened(file.time_column)}"',
        file.date_order,
        file.time_unit,
    ]
    return ", ".join(str(part) for part in parts if part)


def _channel_table(reading: Reading, suggestions: Sequence[Suggestion]) -> Iterator[str]:
    rows = [("Channel", "Unit", "Role", "Missing")]
    for read, suggestion in zip(reading.channels, suggestions, strict=True):
        channel, missing = suggestion.channel, f"{read.missing:,}" if read.missing else ""
        role = (channel.role or "") + (" (negative)" if channel.scale < 0 else "")
        rows.append((shortened(read.name, 200), shortened(channel.unit), role, missing))
    widths = [min(max(map(_width, column)), WIDEST_NAME) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (
            cell + " " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)
        )
        yield "  ".join(cells).rstrip()


def _width(text: str) -> int:
    """On a terminal, where a Chinese character takes two places."""
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in text)
