"""The ready-made report of one day's production. It holds that day and no other."""

from collections.abc import Sequence
from datetime import UTC, date, datetime, time, timedelta
from itertools import pairwise
from operator import itemgetter
from typing import Any

import pandas as pd

from analytics.errors import InputError
from analytics.production.accounts import between
from analytics.results import charts
from analytics.results.document import FindingsPart, Part, Source, TextPart, contents, copy_parts
from analytics.results.result import Result
from analytics.results.words import number
from analytics.studies.production_report.hours import USES
from analytics.studies.production_report.page import rows_of
from analytics.studies.production_report.volumes import KINDS, VOLUME_COLUMNS
from portal.dashboards.models import DelayNote, Logbook
from portal.reports.drafting import source_of_run
from portal.studies.models import Run


def day_parts(books: Sequence[Logbook], day: date) -> list[Part]:
    parts: list[Part] = []
    volumes: list[tuple[str, float | None]] = []
    every_source: list[Source] = []
    for book in books:
        if str(day) in book.days["period"]:
            runs = Run.objects.filter(pk__in=book.production_runs).order_by("pk")
            results = {run: run.result() for run in runs}
            sources = [
                source_of_run(run, result)
                for run, result in results.items()
                if any(row["period"] == str(day) for row in result.tables["days"])
            ]
            result = _day_result(book, day)
            volumes.append((str(book.assignment), result.headline.get("volume")))
            every_source += sources
            everything = {key for pieces in contents(result).values() for key in pieces}
            parts += [
                TextPart(heading=str(book.assignment)),
                *copy_parts(result, everything, sources),
            ]
    if not parts:
        raise InputError(f"No production was logged on {day}.")
    if len(volumes) > 1:
        parts.insert(0, FindingsPart(sources=every_source, findings=_together(volumes, day)))
    return parts


def _together(volumes: Sequence[tuple[str, float | None]], day: date) -> list[str]:
    total = number(sum(m3 or 0 for _, m3 in volumes), 0)
    each = (
        f"{vessel}: nothing could be metered." if m3 is None else f"{vessel}: {number(m3, 0)} m³."
        for vessel, m3 in volumes
    )
    return [f"On {day}, {total} m³ were metered on {len(volumes)} vessels.", *each]


def _day_result(book: Logbook, day: date) -> Result:
    (total,) = rows_of(_on(book.table("days"), day))
    total["unlogged_h"] = max(0.0, 24 - total["logged_h"])
    result = Result(title=str(day), findings=_findings(total, day))
    result.add_headline("volume", total["volume_m3"], "Volume", "m³")
    result.add_headline("dredging", total["dredging_h"], "Dredging time", "h")
    result.add_headline("swings", total["swings"], "Swings")

    hours = _on(book.table("hours"), day)
    series = {kind: hours[key] for key, kind in KINDS.items() if total[key] > 0}
    labels = [period[-5:] for period in hours["period"]]
    chart = charts.bars(labels, series, "Start of the hour", "Volume (m³)", stacked=True)
    result.add_figure("volume", "Volume per hour", chart)

    _add_shifts(result, hours, day, book.shift_starts)
    uses = [{"use": use, "hours": total[key]} for key, use in USES.items() if total[key]]
    result.add_table(
        "time", "Where the day's hours went", {"use": "Use", "hours": ("Time", "h")}, uses
    )
    _add_troubles(result, book, day)
    return result


def _add_shifts(result: Result, hours: pd.DataFrame, day: date, starts: list[str]) -> None:
    """Cut at midnight, so that they add up to the day."""
    edges = [datetime.combine(day, time.fromisoformat(at)) for at in sorted({"00:00", *starts})]
    rows = []
    for start, end in pairwise([*edges, edges[0] + timedelta(days=1)]):
        total = between(hours, start, end)
        unlogged = (end - start) / timedelta(hours=1) - total.fillna(0)["logged_h"]
        period = f"{start:%H:%M} to {end:%H:%M}"
        rows.append({"period": period, **total, "unlogged_h": max(0.0, unlogged)})
    note = "A dash is time with no figure, not zero."
    if any(edge.minute for edge in edges):
        note += " An hour in which the shift changes is shared out by time."
    result.add_table(
        "shifts", "Volume per shift", {"period": "Shift", **VOLUME_COLUMNS}, rows, note
    )


def _findings(total: dict[str, Any], day: date) -> list[str]:
    work = f"{number(total['dredging_h'], 1)} hours of dredging"
    if pd.isna(total["volume_m3"]):
        return [f"On {day} there were {work}, but no volume could be metered."]
    measured, corrected, filled = (number(total[key], 0) for key in KINDS)
    findings = [
        f"On {day}, {number(total['volume_m3'], 0)} m³ were metered in {work}.",
        f"{measured} m³ were measured, {corrected} m³ were corrected for the gauge's errors, and "
        f"{filled} m³ were estimated by a sensor.",
    ]
    if (unknown := total["unlogged_h"] + total["unmetered_h"]) >= 0.05:
        findings.append(
            f"Nothing is counted for {number(unknown, 1)} hours that were unlogged or unmetered."
        )
    return findings


def _add_troubles(result: Result, book: Logbook, day: date) -> None:
    start = datetime.combine(day, time(), tzinfo=UTC)
    notes = DelayNote.objects.filter(
        assignment=book.assignment, deleted_at=None, start__lt=start + timedelta(1), end__gt=start
    )
    rows = [
        *(
            {
                "from": f"{n.start:%Y-%m-%d %H:%M}",
                "until": f"{n.end:%Y-%m-%d %H:%M}",
                "what": n.text,
            }
            for n in notes
        ),
        *(
            {
                "from": fault["from"],
                "until": fault["until"],
                "what": f"Gauge fault: {fault['kind']}",
            }
            for fault in book.faults or []
            if fault["from"][:10] <= str(day) <= fault["until"][:10]
        ),
    ]
    if rows:
        columns = {"from": "From", "until": "Until", "what": "What"}
        result.add_table(
            "troubles", "Delays and gauge faults", columns, sorted(rows, key=itemgetter("from"))
        )


def _on(table: pd.DataFrame, day: date) -> pd.DataFrame:
    return table[table["period"].str.startswith(str(day))]
