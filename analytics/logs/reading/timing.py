"""Gives the rows of each table that was taken in their times, which makes it a Part."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from analytics.arrays import Floats, Indices
from analytics.errors import InputError
from analytics.logs.clock import Clock
from analytics.logs.reading import counted_time, headings
from analytics.logs.reading.clock_columns import sample_numbers
from analytics.logs.reading.date_order import DatedFile, settle_orders
from analytics.logs.reading.intake import Intake
from analytics.logs.reading.options import DateOrder, Limits
from analytics.logs.reading.part import Block, Part, Spool
from analytics.logs.reading.tags import Tags, gather_scans
from analytics.logs.reading.timeline import straighten
from analytics.logs.reading.zones import zone_of_offsets


def timed_parts(taken: Sequence[Intake | Part], spool: Spool, limits: Limits) -> list[Part]:
    dated = [item for item in taken if isinstance(item, Intake) and item.stamps.dated]
    stored = [(p.start, p.end) for p in taken if isinstance(p, Part) and p.clock.kind == "dates"]
    orders = dict(zip(dated, settle_orders([_dated(item) for item in dated], stored), strict=True))
    return [
        item if isinstance(item, Part) else _part(item, orders.get(item), spool, limits)
        for item in taken
    ]


def _dated(intake: Intake) -> DatedFile:
    hints = [
        time
        for clock in intake.clocks[1:]
        if clock.counted
        for value in sample_numbers(clock.columns[0], intake.report)[:1]
        for time in counted_time.instants_shown(value)
    ]
    lines = np.concatenate(intake.lines)
    return DatedFile(intake.stamps, intake.report, lines, intake.options.date_order, hints)


def _part(intake: Intake, order: DateOrder | None, spool: Spool, limits: Limits) -> Part:
    report, zone = intake.report, intake.options.time_zone
    part = Part(
        report, intake.channels, intake.blocks, np.empty(0), Clock(kind="dates", zone="UTC")
    )
    part.delays = intake.table.delays
    if not intake.channels:
        return part
    lines, usable = np.concatenate(intake.lines), np.concatenate(intake.usable)
    part.time, part.clock = _times(intake, order)
    if intake.clock and not intake.clock.counted and not intake.stamps.dated:
        part.cycle = intake.stamps.cycle
    if part.clock.kind == "rows":
        part.time = np.cumsum(usable, dtype=float)
    untimed = usable & ~np.isfinite(part.time)
    report.problem("left out, with no readable time", lines[untimed])
    part.time[untimed | ~usable] = np.nan
    if intake.tags:
        if not intake.tags.names:
            tags = intake.tags.tag.column.name
            raise InputError(f'{report.name}: no row names its channel under "{tags}".')
        limits.check_channels(len(intake.tags.names), report.name)
        part = _by_tag(part, intake.tags, lines, zone, spool)
    else:
        straighten(part, lines, zone)
    times = np.unique(part.time) if intake.tags else part.time
    report.rows = int(np.count_nonzero(~np.isnan(times)))
    if not report.rows:
        where = f' under "{report.time_column}"' if report.time_column else ""
        raise InputError(f"{report.name}, from line {lines[0]}: no row has a usable time{where}.")
    return part


def _times(intake: Intake, order: DateOrder | None) -> tuple[Floats, Clock]:
    clock = intake.clock
    if clock is None:
        return np.empty(0), Clock(kind="rows")
    says_utc = {"utc", "gmt"} & set(headings.plain(clock.heading).split())
    zone = intake.table.zone or ("UTC" if says_utc and "+" not in clock.heading else None)
    if clock.counted:
        counts = np.concatenate(intake.counts)
        unit = intake.options.time_unit or counted_time.unit_of(counts, clock.heading)
        intake.report.time_unit = unit
        time = counted_time.in_seconds(counts, unit)
        if unit not in ("epoch", "spreadsheet-date"):
            return time, Clock(kind="seconds")
        zone = "UTC" if unit == "epoch" else zone
    else:
        time = intake.stamps.times(order or "year-first")
        if order is None:
            intake.report.note(
                "The times have no dates, and count seconds from the first midnight."
            )
            return time, Clock(kind="seconds")
        if (offsets := intake.stamps.offsets()) is not None:
            # A stamp that has lost its offset is taken to have the usual one.
            time = time - np.nan_to_num(offsets, nan=float(np.nanmedian(offsets)))
            zone = intake.table.zone or zone_of_offsets(offsets)
    return np.round(time, 6, out=time), Clock(kind="dates", zone=zone)


def _by_tag(long: Part, tags: Tags, lines: Indices, zone: str | None, spool: Spool) -> Part:
    """Each tag is straightened by itself, for an export may list one tag after another."""
    report, markers = long.report, tags.markers()
    values = np.concatenate([block.load()[0] for block in long.blocks])
    invalid = tags.invalid() & ~markers
    values[invalid] = np.nan
    report.format += ", one row for each tag and time"
    report.problem("left out, a marker and not a reading", lines[markers & ~np.isnan(long.time)])
    report.problem("marked as invalid, and so missing", lines[invalid], tags.value.name)
    parts = []
    for channel, rows in tags.channels():
        if np.isnan(long.time[rows]).all():
            continue
        block = Block(slice(0, len(rows)), [channel.name], spool.keep(values[None, rows]))
        part = replace(long, channels=[channel], blocks=[block], time=long.time[rows])
        straighten(part, lines[rows], zone)
        parts.append(part)
    if not parts:
        return replace(long, time=np.empty(0))
    time = np.concatenate([part.time for part in parts])
    if (scans := gather_scans([part.time for part in parts])) is not None:
        report.note("The tags are stamped one by one; each round of them is one row.")
        time = np.where(np.isnan(time), np.nan, scans[np.searchsorted(scans, time, "right") - 1])
    ends = np.cumsum([len(part.time) for part in parts]).tolist()
    return replace(
        max(parts, key=lambda part: len(part.time)),
        channels=[part.channels[0] for part in parts],
        blocks=[
            replace(part.blocks[0], rows=slice(end - len(part.time), end))
            for part, end in zip(parts, ends, strict=True)
        ],
        time=time,
    )
