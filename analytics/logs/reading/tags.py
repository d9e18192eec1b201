"""Long exports, with one row for each tag and time."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from analytics.arrays import Floats, Indices, Mask
from analytics.errors import InputError
from analytics.logs.log import Channel
from analytics.logs.reading import headings
from analytics.logs.reading.cells import tidy
from analytics.logs.reading.table import Batch, Column, as_text
from analytics.logs.store import TIME

# WinCC marks the start and end of logging with tags such as $RT_OFF$.
_MARKER = re.compile(r"\$.*\$|")
_INVALID = re.compile(r"(?i)0|false|no")
_BAD = re.compile(r"(?i)(bad|invalid|false|error|schlecht|坏|无效).*")
# OPC's quality is bad below 64 and good from 128 or 192. Other systems write 0 for good.
_OPC_BAD, _OPC_GOOD = 64, 128


@dataclass
class _Words:
    """A column of few distinct cells, as codes."""

    column: Column
    codes: dict[str, int] = field(default_factory=dict)
    batches: list[Indices] = field(default_factory=list)

    def add(self, batch: Batch) -> None:
        cells = pc.utf8_trim_whitespace(as_text(batch.cells[self.column.position]))
        encoded: pa.DictionaryArray = cells.dictionary_encode()
        words = encoded.dictionary.to_pylist()
        codes = np.array([self.codes.setdefault(w, len(self.codes)) for w in words], dtype=np.int32)
        self.batches.append(codes[encoded.indices.to_numpy()])

    @property
    def rows(self) -> Indices:
        return np.concatenate(self.batches)


@dataclass
class Tags:
    value: Column
    tag: _Words
    quality: _Words | None
    unit: _Words | None

    @property
    def columns(self) -> list[Column]:
        return [self.value, *(words.column for words in self._words)]

    @property
    def _words(self) -> list[_Words]:
        return [words for words in (self.tag, self.quality, self.unit) if words]

    @property
    def names(self) -> list[str]:
        return [name for name in self.tag.codes if not _MARKER.fullmatch(name)]

    def add(self, batch: Batch) -> None:
        for words in self._words:
            words.add(batch)

    def markers(self) -> Mask:
        return np.array([bool(_MARKER.fullmatch(name)) for name in self.tag.codes])[self.tag.rows]

    def invalid(self) -> Mask:
        if self.quality is None:
            return np.zeros(len(self.tag.rows), dtype=bool)
        words = [tidy(word) for word in self.quality.codes]
        numbers = np.array([int(w) if re.fullmatch("[0-9]{1,3}", w) else np.nan for w in words])
        bad = np.array([bool(_BAD.fullmatch(word)) for word in words])
        if headings.VALIDITY.fullmatch(headings.plain(self.quality.column.name)):
            bad |= [bool(_INVALID.fullmatch(word)) for word in words]
        elif np.any(numbers >= _OPC_GOOD):
            bad |= numbers < _OPC_BAD
        return np.asarray(bad[self.quality.rows])

    def channels(self) -> Iterator[tuple[Channel, Indices]]:
        """Each tag, with its rows in the file's order."""
        tags = self.tag.rows
        rows = np.split(np.argsort(tags, kind="stable"), np.cumsum(np.bincount(tags))[:-1])
        units, unit_rows = (list(self.unit.codes), self.unit.rows) if self.unit else ([], tags)
        for name in self.names:
            own = rows[self.tag.codes[name]]
            unit = units[unit_rows[own[0]]] if units else ""
            yield Channel(name=f"{name} (tag)" if name == TIME else name, unit=unit), own


def find_tags(columns: Sequence[Column], distinct_times: int, name: str) -> Tags | None:
    """Known by its headings, or by one column of numbers beside names that share their times."""

    def headed(*patterns: re.Pattern[str]) -> Column | None:
        found = (c for p in patterns for c in columns if p.fullmatch(headings.plain(c.name)))
        return next(found, None)

    quality, unit = headed(headings.VALIDITY, headings.QUALITY), headed(headings.UNITS)
    rest = [column for column in columns if column not in (quality, unit)]
    numbers = [column for column in rest if column.kind == "number"]
    tag, value = headed(headings.TAG), headed(headings.VALUE)
    if tag and value:
        # One name beside several live columns is the vessel's, not a tag.
        if len(tag.filled) == 1 and any(len(c.filled) > 1 for c in numbers if c is not value):
            return None
    else:
        tag = tag or next((c for c in rest if c.kind == "text" and c is not value), None)
        if not (tag and numbers and _names_share_times(tag, distinct_times)):
            return None
        if value is None and len(numbers) > 1 and numbers[0].named:
            raise InputError(
                f'{name} has a row for each "{tag.name}" and time, with several columns of numbers.'
                ' Name the one to read "Value", or export one column for each channel.'
            )
        value = value or numbers[0]
    return Tags(value, _Words(tag), *(_Words(c) if c else None for c in (quality, unit)))


def _names_share_times(tag: Column, distinct_times: int) -> bool:
    """Tags take turns, where a status stays the same from row to row."""
    turns = sum(a != b for a, b in zip(tag.sample, tag.sample[1:], strict=False))
    return distinct_times < 0.6 * len(tag.sample) and turns > 0.8 * (len(tag.sample) - 1)


def gather_scans(times: Sequence[Floats]) -> Floats | None:
    """For tags that are stamped one by one as they are polled: the times at which scans start.

    A scan ends before any tag comes again, and is shorter than the quickest tag's usual step.
    None if the tags share their stamps anyway.
    """
    times = [np.sort(time[~np.isnan(time)]) for time in times]
    stamps = np.unique(np.concatenate(times))
    steps = [np.median(np.diff(time)) for time in times if len(time) > 2]
    if not steps or max(map(len, times)) > 0.75 * len(stamps):
        return None
    ends = np.searchsorted(stamps, stamps + 0.9 * min(steps))
    for time in times:
        at = np.searchsorted(stamps, time)
        ends[at[:-1]] = np.minimum(ends[at[:-1]], at[1:])
    ends = np.minimum.accumulate(ends[::-1])[::-1]
    starts = [0]
    while (following := max(ends[starts[-1]], starts[-1] + 1)) < len(stamps):
        starts.append(following)
    return stamps[starts]
