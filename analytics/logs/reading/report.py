"""What the reader understood, what it could not use, and what it has to ask."""

from collections.abc import Sequence

from pydantic import BaseModel

from analytics.arrays import Indices
from analytics.errors import InputError
from analytics.logs.clock import Clock

# How many line numbers a problem keeps.
LINES_KEPT = 10


class NotALogError(InputError):
    """The file holds no readings. In an archive or a workbook it is passed over."""


class QuestionError(InputError):
    """The file can be read in several ways. Setting `option` to one of `choices` settles it."""

    def __init__(self, question: str, option: str, choices: dict[str, str]) -> None:
        super().__init__(question, option, choices)
        self.question = question
        # A field of ReadOptions, and its possible values with what each would mean.
        self.option = option
        self.choices = choices

    def __str__(self) -> str:
        flag = "--" + self.option.replace("_", "-")
        ways = " or ".join(f"{flag} {value} ({means})" for value, means in self.choices.items())
        return f"{self.question} Choose {ways}."


class Problem(BaseModel):
    """Cells of one column, or whole rows, that could not be used for one cause."""

    cause: str
    column: str | None = None
    count: int = 0
    # The first few.
    lines: list[int] = []
    example: str = ""

    @property
    def sentence(self) -> str:
        noun = ("row" if self.column is None else "cell") + ("" if self.count == 1 else "s")
        place = "" if self.column is None else f' of "{self.column}"'
        example = f', such as "{self.example}"' if self.example else ""
        lines = ", ".join(map(str, self.lines)) + (", …" if self.count > len(self.lines) else "")
        word = "line" if self.count == 1 else "lines"
        return f"{self.count:,} {noun}{place}: {self.cause}{example} ({word} {lines})."


class FileReading(BaseModel):
    """The fields that are named like a ReadOptions field hold the value that was used."""

    name: str
    format: str = ""
    sheet: str | None = None
    sheets: list[str] = []
    encoding: str | None = None
    delimiter: str | None = None
    decimal: str | None = None
    header_line: int | None = None
    units_line: int | None = None
    time_column: str | None = None
    date_order: str | None = None
    time_unit: str | None = None
    # Every column's name, and the first lines as cells from line 1, for a preview.
    columns: list[str] = []
    head: list[list[str]] = []
    rows: int = 0
    # Columns that did not become channels, and why.
    left_out: dict[str, str] = {}
    problems: list[Problem] = []
    notes: list[str] = []

    def note(self, sentence: str) -> None:
        if sentence not in self.notes:
            self.notes.append(sentence)

    def problem(
        self,
        cause: str,
        lines: Indices | Sequence[int],
        column: str | None = None,
        example: str = "",
    ) -> None:
        if not len(lines):
            return
        known = next((p for p in self.problems if (p.cause, p.column) == (cause, column)), None)
        if known is None:
            known = Problem(cause=cause, column=column, example=shortened(example))
            self.problems.append(known)
        known.count += len(lines)
        known.lines = sorted({*known.lines, *map(int, lines[:LINES_KEPT])})[:LINES_KEPT]


class ChannelReading(BaseModel):
    name: str
    # As a units row or the format gave it; a unit within the name is understood later.
    unit: str = ""
    missing: int = 0


class Reading(BaseModel):
    version: int = 1
    files: list[FileReading]
    clock: Clock
    rows: int
    start: float
    end: float
    channels: list[ChannelReading]
    delays: int = 0
    # What joining the files did.
    notes: list[str] = []
    data_hash: str


def shortened(text: str, length: int = 60) -> str:
    """A cell as a message may quote it: short, and with nothing that a terminal would obey."""
    shown = "".join(c if c.isprintable() else " " for c in text[:length]).strip()
    return shown + "…" * (len(text) > length)
