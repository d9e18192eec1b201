"""What the production study is told of the vessel, the project and the surveys."""

import re
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Any

from pydantic import AfterValidator, Field

from analytics.studies.options import StudyOptions, TimeZone

MOST_ENTRIES = 2000
_DATE = r"\d{4}-\d\d-\d\d"


@dataclass(frozen=True)
class Entry:
    """What the engineer says of a stretch of time."""

    start: datetime
    end: datetime
    text: str

    def __str__(self) -> str:
        """As it is written in an option."""
        return f"{self.start.isoformat()} / {self.end.isoformat()} = {' '.join(self.text.split())}"


def parse_entries(written: str) -> list[Entry]:
    """`FROM / TO = TEXT`, one to a line or separated by semicolons."""
    lines = re.split(rf"\n|;(?= ?{_DATE}[^/=;]{{0,25}}/)", written)
    entries = [_entry(line.strip()) for line in lines if line.strip()]
    if len(entries) > MOST_ENTRIES:
        raise ValueError(f"there are more than {MOST_ENTRIES} entries")
    return entries


def surveyed_volume(entry: Entry) -> float:
    if not re.fullmatch(r"\d{1,10}(\.\d+)?", entry.text) or not float(entry.text):
        raise ValueError(f'"{entry.text}" is not a volume: write m³ as a plain number, as 38000')
    return float(entry.text)


def _entry(line: str) -> Entry:
    times, _, text = line.partition("=")
    try:
        start, end = (datetime.fromisoformat(time.strip()) for time in times.split("/"))
        in_order = start < end
        if start.year < 1970 or end.year > 2200:
            raise ValueError
    except ValueError, TypeError:
        raise ValueError(f'write "{line}" as 2026-06-01 06:00 / 2026-06-01 18:00 = ...') from None
    if not in_order:
        raise ValueError(f'"{line}" does not end after it starts')
    return Entry(start, end, text.strip(" ;"))


def _notes(written: str) -> str:
    parse_entries(written)
    return written


def _surveys(written: str) -> str:
    for entry in parse_entries(written):
        surveyed_volume(entry)
    return written


def _shift_starts(written: str) -> str:
    try:
        times = {datetime.strptime(time.strip(), "%H:%M") for time in written.split(",")}
    except ValueError:
        raise ValueError("write the times at which shifts start as 06:00,18:00") from None
    return ",".join(f"{time:%H:%M}" for time in sorted(times))


def _optional(title: str, most: float, description: str = "") -> Any:
    return Field(None, gt=0, le=most, title=title, description=description)


def _entries(title: str, description: str) -> Any:
    extra: dict[str, Any] = {"multiline": True}
    return Field(
        "", max_length=400_000, title=title, description=description, json_schema_extra=extra
    )


class ProductionOptions(StudyOptions):
    time_zone: TimeZone = Field(
        "",
        description="Of days and shifts. A log that names no zone is taken to be in it already.",
    )
    shift_starts: Annotated[str, AfterValidator(_shift_starts)] = Field(
        "06:00,18:00", max_length=160, title="Shifts start at"
    )
    max_cutter_power: float | None = _optional("Cutter power limit (kW)", 50_000)
    max_swing_speed: float | None = _optional("Swing speed limit (m/min)", 200)
    max_vacuum: float | None = _optional("Vacuum limit (kPa)", 150)
    max_pump_power: float | None = _optional("Pump power limit (kW)", 50_000, "Of one pump.")
    grain_size: float | None = _optional(
        "Grain size (mm)", 500, "The median, for deposit velocity."
    )
    step_length: float | None = _optional("Step (m)", 10, "Otherwise from the carriage's travel.")
    cut_thickness: float | None = _optional("Cut thickness (m)", 20, "Otherwise from the log.")
    contract_volume: float | None = _optional("Contract volume (m³)", 1e11)
    dredged_before: float = Field(
        0,
        ge=0,
        le=1e11,
        title="Dredged before (m³)",
        description="Of the contract, before this log.",
    )
    surveys: Annotated[str, AfterValidator(_surveys)] = _entries(
        "Surveys",
        "The m³ removed between two surveys, as 2026-06-01 06:00 / 2026-06-03 06:00 = 78000. "
        "One to a line, or separated by semicolons.",
    )
    delay_notes: Annotated[str, AfterValidator(_notes)] = _entries(
        "Notes on delays",
        "As 2026-06-01 10:00 / 2026-06-01 11:30 = Changing teeth. "
        "One to a line, or separated by semicolons.",
    )
