"""The words around a time of day: its date, in whichever order, its half of the day, its offset."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime

import numpy as np

from analytics.logs.clock import DAY, HOUR
from analytics.logs.reading.cells import tidy
from analytics.logs.reading.options import DateOrder

SPREADSHEET_DAYS_TO_1970 = 25569
_MONTHS = [
    re.compile(names)
    for names in (
        r"j[aä]n(uar[iy]?|ner)?",
        r"feb(ruar[iy]?)?",
        r"mar(ch)?|maart|mrt|märz?|mrz",
        r"apr(il)?",
        r"may|mei|mai",
        r"jun[ei]?",
        r"jul[iy]?",
        r"aug(ust(us)?)?",
        r"sep(t|tember)?",
        r"o[ck]t(ober)?",
        r"nov(ember)?",
        r"de[cz](ember)?",
    )
]
# Only the abbreviations that mean one thing the world over.
_ZONE_HOURS = {"z": 0, "utc": 0, "gmt": 0, "cet": 1, "mez": 1, "cest": 2, "mesz": 2}
_OFFSET = re.compile(r"(?:utc|gmt)?([+-])(\d\d?):?(\d\d)?(?!\S)")
_MORNING = re.compile(r"(?<![a-z])a\.?m\b\.?|上午")
_AFTERNOON = re.compile(r"(?<![a-z])p\.?m\b\.?|下午")


@dataclass(frozen=True)
class Surroundings:
    # The date's midnight in seconds since 1970, for each order in which it is a date.
    midnights: dict[DateOrder, float]
    dateless: bool
    # 0 or 12 hours on a twelve-hour clock, and seconds east of UTC; else NaN.
    half: float
    offset: float


def surroundings(before: str, after: str) -> Surroundings:
    before, after = tidy(before).lower(), tidy(after).lower()
    both = f"{before} {after}"
    half = 0 if _MORNING.search(both) else 12 * HOUR if _AFTERNOON.search(both) else np.nan
    before, after = (_AFTERNOON.sub("", _MORNING.sub("", t)).strip() for t in (before, after))
    offset = np.nan
    if found := _OFFSET.match(after):
        offset = int(found[1] + "1") * (int(found[2]) * HOUR + int(found[3] or 0) * 60)
        after = after[found.end() :]
    elif zone := next((word for word in after.split() if word in _ZONE_HOURS), None):
        offset, after = _ZONE_HOURS[zone] * HOUR, after.replace(zone, "")
    if abs(offset) > 14 * HOUR:
        return Surroundings({}, False, half, np.nan)
    text = f"{before} {after}".strip()
    return Surroundings(midnights(text), not text, half, offset)


def midnights(text: str) -> dict[DateOrder, float]:
    """A date that can be read in only one way is the same under every order."""
    numbers = re.findall(r"[0-9]+", text[:60])
    words = re.findall(r"[^\W\d]+", text[:60])
    months = [n for n, names in enumerate(_MONTHS, 1) if any(map(names.fullmatch, words))]
    if len(numbers) == 1 and len(digits := numbers[0]) == 8:
        numbers = [digits[:4], digits[4:6], digits[6:]]
    elif len(numbers) == 1 and len(digits) == 5 and not words:
        return _whatever_the_order((int(digits) - SPREADSHEET_DAYS_TO_1970) * float(DAY))
    if len(numbers) == 2 and months:
        day, year = numbers[::-1] if len(numbers[0]) == 4 else numbers
        return _whatever_the_order(_midnight(year, str(months[0]), day))
    if len(numbers) != 3:
        return {}
    first, second, third = numbers
    if len(first) == 4:
        return _whatever_the_order(_midnight(first, second, third))
    readings: dict[DateOrder, float | None] = {
        "day-first": _midnight(third, second, first),
        "month-first": _midnight(third, first, second),
        "year-first": _midnight(first, second, third),
    }
    return {order: time for order, time in readings.items() if time is not None}


def dates_in(name: str) -> Sequence[float]:
    """The year-first dates within a file's name."""
    found = re.findall(r"(?<!\d)(20\d\d)([-_.]?)(\d\d)\2(\d\d)", name)
    return [time for year, _, month, day in found if (time := _midnight(year, month, day))]


def iso_instant(text: str) -> float:
    """An ISO 8601 stamp in seconds since 1970, in UTC unless it says otherwise; else NaN."""
    try:
        stamp = datetime.fromisoformat(text)
    except ValueError:
        return np.nan
    return stamp.replace(tzinfo=stamp.tzinfo or UTC).timestamp()


def _whatever_the_order(time: float | None) -> dict[DateOrder, float]:
    return {} if time is None else {"day-first": time, "month-first": time, "year-first": time}


def _midnight(year: str, month: str, day: str) -> float | None:
    if len(year) not in (2, 4) or len(month) > 2 or len(day) > 2:
        return None
    century = 0 if len(year) == 4 else 2000 if int(year) < 70 else 1900
    try:
        written = date(century + int(year), int(month), int(day))
    except ValueError:
        return None
    return float((written - date(1970, 1, 1)).days * DAY)
