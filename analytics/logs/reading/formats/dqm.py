"""The JSON of the US Army Corps of Engineers' Dredging Quality Management program."""

import json
import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from analytics.errors import InputError
from analytics.logs.log import Period
from analytics.logs.reading import text
from analytics.logs.reading.dates import iso_instant
from analytics.logs.reading.options import size_text
from analytics.logs.reading.report import FileReading, NotALogError
from analytics.logs.reading.sources import Source
from analytics.logs.reading.table import BATCH_CELLS, Batch, Table, peek

# The vacuum is absent on purpose: vessels differ in the unit that they send it in.
UNITS = {
    "vert_correction": "ft",
    "ch_latitude": "deg",
    "ch_longitude": "deg",
    "ch_depth": "ft",
    "ch_heading": "deg",
    "slurry_velocity": "ft/s",
    "slurry_density": "SG",
    "pump_rpm": "rpm",
    "outlet_psi": "psi",
}
# Numbers stay text, as many are in the file anyway, and are parsed with all other cells.
_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str, strict=False)
_DOCUMENT_ON_A_LATER_LINE = re.compile(r'\n\{ ?"DQM_Data".*\}\s*(?:\n|$)')
_SPACE = re.compile(r"[\s,]*")

Event = tuple[int, dict[str, Any]]


def recognises(source: Source) -> bool:
    return bool(re.search(r'^\s*(\[\s*)?\{\s*"|"DQM_Data"\s*:', text.head_text(source)))


def read(source: Source) -> Iterator[Table]:
    report = FileReading(name=source.name, format="DQM JSON", decimal="point")
    events: dict[str, list[Event]] = {}
    for line, document in _documents(_content(source), report):
        for kind, fields in _events(document):
            events.setdefault(kind, []).append((line, fields))
    delays = _delays(events.pop("non_eff_event", []), report)
    work = events.pop("work_event", [])
    if not work and not delays:
        raise NotALogError(f"{source.name} is JSON, but has no DQM work_event or non_eff_event.")
    for kind, others in events.items():
        report.note(f"Messages of the kind {kind} are not read ({len(others):,} here).")
    filled = (name for _, fields in work for name, value in fields.items() if _clean(value))
    names = list(dict.fromkeys(["msg_time", *filled]))
    source.workspace.limits.check_width(len(names), source.name)
    if not work:
        yield Table(report, [], iter([]), "UTC", delays)
        return
    units = [UNITS.get(name, "") for name in names]
    yield Table(report, *peek(report, names, units, _batches(work, names)), "UTC", delays)


def _content(source: Source) -> str:
    limit = source.workspace.limits.json_bytes
    with text.open_text(source) as stream:
        content = stream.read(limit + 1)
    if len(content) > limit:
        raise InputError(f"{source.name} is past the limit of {size_text(limit)} for a JSON file.")
    return content


def _documents(content: str, report: FileReading) -> Iterator[tuple[int, Any]]:
    """One document, or one after another as a vessel sends them, each with its first line."""
    if not _DOCUMENT_ON_A_LATER_LINE.search(content):
        try:
            yield from _decoded(content, report.name)
        except json.JSONDecodeError as error:
            place = f"{report.name}, line {error.lineno}, column {error.colno}"
            raise InputError(f"{place}: the JSON is broken ({error.msg}).") from None
        return
    for number, line in enumerate(content.split("\n"), start=1):
        try:
            yield from ((number, document) for _, document in _decoded(line, report.name))
        except json.JSONDecodeError:
            report.problem("left out, broken JSON", [number], example=line)


def _decoded(content: str, name: str) -> Iterator[tuple[int, Any]]:
    at, line, counted = 0, 1, 0
    while (space := _SPACE.match(content, at)) and (at := space.end()) < len(content):
        line, counted = line + content.count("\n", counted, at), at
        try:
            document, at = _DECODER.raw_decode(content, at)
        except RecursionError:
            raise InputError(f"{name}: the JSON is past the limit of nesting.") from None
        yield line, document


def _events(document: Any) -> Iterator[tuple[str, dict[str, Any]]]:
    """Every object that has a time of its own, by the key that it stands under."""
    waiting = [("", document)]
    while waiting:
        key, value = waiting.pop()
        if isinstance(value, list):
            waiting.extend((key, item) for item in reversed(value))
        elif isinstance(value, dict):
            fields = {_clean(name).lower(): item for name, item in value.items()}
            if key == "work_event" or {"msg_time", "msg_start_time"} & fields.keys():
                yield key or "work_event", fields
            else:
                waiting.extend(reversed(fields.items()))


def _batches(work: list[Event], names: list[str]) -> Iterator[Batch]:
    size = BATCH_CELLS // len(names)
    for first in range(0, len(work), size):
        some = work[first : first + size]
        cells = [pa.array([_clean(fields.get(name)) for _, fields in some]) for name in names]
        yield Batch(cells, np.array([line for line, _ in some]))


def _delays(events: list[Event], report: FileReading) -> tuple[Period, ...]:
    delays = []
    for line, fields in events:
        start, end = (iso_instant(_clean(fields.get(f"msg_{at}_time"))) for at in ("start", "end"))
        if not start <= end:
            report.problem("left out, a delay without a start and a later end", [line])
            continue
        code, note = _clean(fields.get("function_code")), _clean(fields.get("comment"))
        delays.append(Period(start=start, end=end, code=code, note=note))
    return tuple(delays)


def _clean(value: Any) -> str:
    """JSON can spell half a character, which no file or database would take."""
    if isinstance(value, list | dict):
        return "(not a number)"
    return "" if value is None else str(value).strip().encode(errors="replace").decode()
