"""Lines of delimited text as cells, and the mending of lines that a strict parser would refuse."""

import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from analytics.logs.reading.cells import kind_of

DELIMITERS = {"tab": "\t", "semicolon": ";", "pipe": "|", "comma": ",", "spaces": " "}
# A quoted cell may run over so many lines; a quote that stays open longer is a stray one.
QUOTED_LINES = 20
TOO_FEW = "left out, cut short or with too few cells"
TOO_MANY = "left out, with more cells than there are columns"
_WORD = re.compile(r'"[^"]*"|\S+')

Span = tuple[int, int]


def split(line: str, delimiter: str) -> list[str]:
    if delimiter == "spaces":
        return [word.strip('"') for word in _WORD.findall(line)] if '"' in line else line.split()
    cells = line.split(DELIMITERS[delimiter])
    if '"' in line and len(line) < csv.field_size_limit():
        cells = next(csv.reader([line], delimiter=DELIMITERS[delimiter], skipinitialspace=True))
    return [cell.strip() for cell in cells]


def find_delimiter(lines: Sequence[str]) -> str:
    """The one that cuts the last of these lines into the most numbers and times."""
    if _one_column_with_decimal_commas([line.strip() for line in lines if line.strip()]):
        return "semicolon"
    lines = [line[:2000] for line in lines if any(map(str.isdigit, line))][-30:]

    def value_share(delimiter: str) -> float:
        rows = [row for line in lines if len(row := _cut(line, delimiter)) > 1]
        kinds = [kind_of(cell) for row in rows for cell in row if cell]
        if 2 * len(rows) <= len(lines) or not kinds:
            return 0
        # Whatever begins like a date passes for one, even with the rest of the line behind it.
        stamps = sum(kind_of(cell) == "stamp" and len(cell) < 36 for row in rows for cell in row)
        return (kinds.count("number") + stamps * (delimiter != "spaces")) / len(kinds)

    shares = {delimiter: value_share(delimiter) for delimiter in DELIMITERS}
    # Commas and spaces also stand within cells; the others hardly ever do.
    rare = max(("tab", "semicolon", "pipe"), key=shares.__getitem__)
    if shares[rare] > shares["comma"] / 4:
        return rare
    return "spaces" if shares["spaces"] > shares["comma"] else "comma"


def _cut(line: str, delimiter: str) -> list[str]:
    """A tab before a stamp only keeps a spreadsheet from changing it."""
    return split(line.lstrip("\t"), delimiter)


def _one_column_with_decimal_commas(lines: Sequence[str]) -> bool:
    """As opposed to two columns of whole numbers, which would have two headings."""
    if not all(re.fullmatch(r"-?\d+(,\d+)?", line) for line in lines[1:]):
        return False
    headed = bool(lines) and "," not in lines[0] and kind_of(lines[0]) == "text"
    no_whole_number = any(re.search(r"-0,|,0\d", line) for line in lines)
    return (headed or no_whole_number) and any("," in line for line in lines[1:])


def join_quoted(lines: list[str], delimiter: str) -> list[str]:
    """Puts a cell that runs over several lines on the first, and leaves the others empty."""
    mark = re.escape(DELIMITERS[delimiter])
    opens = re.compile(rf'(?:^|{mark})"(?:[^"]|"")*$')
    closes = re.compile(rf'(?:[^"]|"")*"(?:{mark}|$)')
    for first, line in enumerate(lines):
        if line.count('"') % 2 == 0:
            continue
        for last in range(first + 1, min(first + QUOTED_LINES, len(lines))):
            if not opens.search(line) or ('"' in lines[last] and not closes.match(lines[last])):
                break
            line += " " + lines[last]
            if line.count('"') % 2 == 0:
                lines[first : last + 1] = [line] + [""] * (last - first)
                break
        if lines[first].count('"') % 2:
            lines[first] = lines[first].replace('"', "")
    return lines


def column_spans(lines: Sequence[str], width: int) -> list[Span]:
    """Where each column of aligned text stands; empty if the text is not aligned."""
    rows = [spans for line in lines if len(spans := _spans(line)) == width]
    spans = [(min(a for a, _ in c), max(b for _, b in c)) for c in zip(*rows, strict=True)]
    return spans if all(a[1] < b[0] for a, b in pairwise(spans)) else []


def _spans(line: str) -> list[Span]:
    return [word.span() for word in _WORD.finditer(line)]


@dataclass
class Mended:
    """Lines that all have the same number of cells, and the lines that could not be made to."""

    lines: list[str] = field(default_factory=list)
    numbers: list[int] = field(default_factory=list)
    refused: list[tuple[str, int, str]] = field(default_factory=list)


@dataclass(frozen=True)
class Mender:
    delimiter: str
    width: int
    # A row may stop after so many cells, as the columns beyond are often empty.
    fewest: int
    spans: Sequence[Span] = ()

    @property
    def separator(self) -> str:
        return "\t" if self.delimiter == "spaces" else DELIMITERS[self.delimiter]

    def mend(self, text: str, first_line: int) -> Mended:
        mended = Mended()
        lines = join_quoted(text.replace("\0", "").split("\n"), self.delimiter)
        for number, line in enumerate(lines, start=first_line):
            if not line.strip(" \t,;|\x1a"):
                continue
            whole = self.delimiter != "spaces" and line.count(self.separator) == self.width - 1
            if not whole or '"' in line:
                cells = self._cells(line)
                if len(cells) < self.fewest or any(cells[self.width :]):
                    cause = TOO_FEW if len(cells) < self.fewest else TOO_MANY
                    mended.refused.append((cause, number, line))
                    continue
                if '"' in line:
                    cells = ['"' + cell.replace('"', '""') + '"' for cell in cells]
                line = self.separator.join(cells[: self.width] + [""] * (self.width - len(cells)))
            mended.lines.append(line)
            mended.numbers.append(number)
        return mended

    def _cells(self, line: str) -> list[str]:
        cells = split(line, self.delimiter)
        if not self.spans or len(cells) >= self.width:
            return cells
        # In aligned text an empty cell shows only by where the others stand.
        placed = [""] * self.width
        for cell, (start, end) in zip(cells, _spans(line), strict=False):
            under = [at for at, (a, b) in enumerate(self.spans) if start < b and a < end]
            if len(under) != 1 or placed[under[0]]:
                return cells
            placed[under[0]] = cell
        return placed
