"""Stamps written as text. Each is a time of day within words that seldom change, so the times are
parsed in bulk and each distinct date once, when the whole file has shown the order of its dates."""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from analytics.arrays import Floats, Indices
from analytics.logs.clock import DAY, HOUR
from analytics.logs.reading.cells import COMPACT_STAMP
from analytics.logs.reading.dates import Surroundings, surroundings
from analytics.logs.reading.options import DateOrder

_TIME_OF_DAY = (
    r"(?s)^(?P<before>|.*?[^\d:])(?P<hours>\d{1,4}):(?P<minutes>[0-5]?\d(?:[.,]\d+)?)"
    r"(?::(?P<seconds>(?:[0-5]?\d|60)(?:[.,]\d+|:\d{3})?))?(?P<after>|[^\d:].*)$"
)
# As pandas and Python write a duration: "2 days 06:00:00".
_ELAPSED_DAYS = r"(?s)^(?:(?P<days>\d{1,5}) days?,? )?(?P<rest>.*)$"
# Parts a stamp's surroundings; no stamp holds it.
_CUT = "\x1f"
# The surroundings of seconds that already count from 1970.
_WALL_CLOCK, _UTC = f"1970-01-01{_CUT}", f"1970-01-01{_CUT}Z"


@dataclass(eq=False)
class Stamps:
    keys: dict[str, int] = field(default_factory=dict)
    _codes: list[Indices] = field(default_factory=list)
    _seconds: list[Floats] = field(default_factory=list)
    # What a time without a date wraps at: a spreadsheet may have left only 59:59.9.
    cycle: float | None = DAY

    def add(self, cells: pa.Array) -> None:
        if not pa.types.is_timestamp(cells.type):
            cells = pc.utf8_trim(cells, " \t'\"=\ufeff")
            with suppress(pa.ArrowInvalid):
                cells = cells.cast(pa.timestamp("us"))
        if pa.types.is_timestamp(cells.type):
            ticks = cells.cast(pa.timestamp("us", cells.type.tz)).cast(pa.int64())
            key = self._code(_UTC if cells.type.tz else _WALL_CLOCK)
            self._codes.append(np.full(len(cells), key, dtype=np.int32))
            self._seconds.append(ticks.to_numpy(zero_copy_only=False) / 1e6)
        else:
            self._add_text(cells)

    def _add_text(self, cells: pa.Array) -> None:
        if not pc.any(pc.match_substring(cells, ":")).as_py():
            cells = pc.replace_substring_regex(cells, COMPACT_STAMP, r"\1 \2:\3:\4")
            cells = pc.replace_substring_regex(cells, r"( \d+)\.(\d\d)\.(\d\d)$", r"\1:\2:\3")
            cells = pc.replace_substring_regex(cells, r"(\d)[时点](\d+)分(\d+)秒", r"\1:\2:\3")
        days: Floats | float = 0.0
        if pc.any(pc.match_substring(cells, " day")).as_py():
            counted, cells = pc.extract_regex(cells, _ELAPSED_DAYS).flatten()
            days = _numbers(counted)
            self.cycle = None if days.any() else self.cycle
        found = pc.extract_regex(cells, _TIME_OF_DAY)
        before, *clock, after = found.flatten()
        hours, minutes, seconds = map(_numbers, clock)
        if np.any(minutes % 1 > 0):
            hours, minutes, seconds, self.cycle = 0 * hours, hours, minutes, HOUR
        # A cell without a time of day is a date at midnight, as spreadsheets write it, or unusable.
        whole = pc.binary_join_element_wise(pc.if_else(pc.equal(cells, ""), "?", cells), "", _CUT)
        keys = pc.binary_join_element_wise(before, after, _CUT).fill_null(whole).dictionary_encode()
        codes = np.array([self._code(key) for key in keys.dictionary.to_pylist()], dtype=np.int32)
        self._codes.append(codes[keys.indices.to_numpy()])
        self._seconds.append(days * DAY + hours * HOUR + minutes * 60 + seconds)

    def _code(self, key: str) -> int:
        return self.keys.setdefault(key, len(self.keys))

    @cached_property
    def codes(self) -> Indices:
        codes, self._codes = np.concatenate(self._codes), []
        return codes

    @cached_property
    def words(self) -> list[Surroundings]:
        return [surroundings(*key.split(_CUT, 1)) for key in self.keys]

    @cached_property
    def seconds(self) -> Floats:
        """Since the midnight of each row's date."""
        seconds, self._seconds = np.concatenate(self._seconds), []
        halves = np.array([words.half for words in self.words])
        if not np.isnan(halves).all():
            half = halves[self.codes]
            seconds = np.where(
                np.isnan(half) | (seconds >= 13 * HOUR), seconds, seconds % (DAY / 2) + half
            )
        return seconds

    @property
    def dated(self) -> bool:
        return any(words.midnights for words in self.words)

    def midnights(self, order: DateOrder) -> Floats:
        """For each key; NaN where it is no date in this order."""
        return np.array([words.midnights.get(order, np.nan) for words in self.words])

    def times(self, order: DateOrder) -> Floats:
        """As the stamps read, before any offset. A row without a date has the one above it."""
        dateless = np.array([words.dateless for words in self.words])[self.codes]
        if not self.dated:
            return np.where(dateless, self.seconds, np.nan)
        codes = self.codes
        if dateless.any():
            codes = codes[np.maximum.accumulate(np.where(dateless, 0, np.arange(len(codes))))]
        times: Floats = self.midnights(order)[codes]
        times += self.seconds
        return times

    def offsets(self) -> Floats | None:
        """Each row's seconds east of UTC, if the stamps give them."""
        offsets = np.array([words.offset for words in self.words])
        return None if np.isnan(offsets).all() else offsets[self.codes]


def _numbers(cells: pa.Array) -> Floats:
    for sign in ",:":
        cells = pc.replace_substring(cells, sign, ".")
    numbers = pc.if_else(pc.equal(cells, ""), None, cells).cast(pa.float64())
    return np.asarray(numbers.fill_null(0).to_numpy())
