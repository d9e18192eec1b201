"""What the engineer may tell the reader, and the limits that it works within."""

from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from analytics.errors import InputError
from analytics.logs.clock import known_zone

DateOrder = Literal["day-first", "month-first", "year-first"]
TimeUnit = Literal[
    "seconds", "milliseconds", "minutes", "hours", "days", "epoch", "spreadsheet-date"
]
NO_CLOCK = "none"
SPARE_COLUMNS = 50
_SIZES = (("GB", 10**9), ("MB", 10**6), ("kB", 10**3), ("bytes", 1))


class ReadOptions(BaseModel):
    """Corrections. One that is left empty is worked out from the file."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    sheet: str | None = Field(
        None, max_length=100, title="Sheet", description="The sheet of a workbook to read."
    )
    encoding: Literal["utf_8", "utf_16", "utf_16_le", "gb18030", "cp1252"] | None = Field(
        None, title="Encoding", description="How the file's text is stored; GBK is gb18030."
    )
    delimiter: Literal["comma", "semicolon", "tab", "pipe", "spaces"] | None = Field(
        None, title="Delimiter", description="What stands between two cells."
    )
    decimal: Literal["point", "comma"] | None = Field(
        None, title="Decimal sign", description="One and a half is 1.5 (point) or 1,5 (comma)."
    )
    header_line: int | None = Field(
        None,
        ge=0,
        le=1000,
        title="Header line",
        description="The line that names the columns, or 0 if there is none.",
    )
    time_column: str | None = Field(
        None,
        max_length=500,
        title="Time column",
        description=f'The column that holds the time, or "{NO_CLOCK}" to number the rows.',
    )
    date_order: DateOrder | None = Field(
        None, title="Date order", description="03/04/2026 is 3 April (day-first) or 4 March."
    )
    time_unit: TimeUnit | None = Field(
        None, title="Time unit", description="What a plain number in the time column counts."
    )
    time_zone: Annotated[str, AfterValidator(known_zone)] | None = Field(
        None,
        max_length=64,
        title="Time zone",
        description="Where the vessel's clock was set, such as Europe/Amsterdam.",
    )


class Limits(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    file_bytes: int = 5 * 10**9
    # Of all the files of one reading, once they are out of their archives.
    unpacked_bytes: int = 20 * 10**9
    channels: int = 2000
    # A sheet and a JSON document are held in memory whole.
    workbook_cells: int = 30_000_000
    json_bytes: int = 200 * 10**6
    archive_files: int = 10_000

    def check_width(self, columns: int, name: str) -> None:
        """Refuses early what cannot be within the limit, even if some columns are clocks."""
        if columns > self.channels + SPARE_COLUMNS:
            self.check_channels(columns - 1, name)

    def check_channels(self, count: int, name: str) -> None:
        if count > self.channels:
            raise InputError(
                f"{name} has {count:,} channels, past the limit of {self.channels:,} channels. "
                "Export fewer."
            )


def size_text(size: int) -> str:
    unit, factor = next((u, f) for u, f in _SIZES if size >= f or f == 1)
    return f"{size / factor:.3g} {unit}"
