"""The ready-made report of the production of a day, a week or a month. It holds no other time."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from itertools import groupby, pairwise
from operator import itemgetter
from typing import Any

import pandas as pd

from analytics.errors import InputError
from analytics.logs.channels.facts import WORKED_OUT
from analytics.logs.clock import Clock
from analytics.production.accounts import between
from analytics.results import charts
from analytics.results.document import Part, Source, TextPart, copy_parts
from analytics.results.result import Result
from analytics.results.words import counted, number
from analytics.studies.production_report.hours import add_uses
from analytics.studies.production_report.volumes import KINDS, VOLUME_COLUMNS, made_up_of
from portal.dashboards.automatic import PRODUCTION, automatic_runs, clock_times
from portal.dashboards.models import DelayNote, Logbook
from portal.jobs.models import ACTIVE
from portal.reports.drafting import source_of_run
from portal.studies.models import Run

MOST_DAYS = 366
DASHES = "A dash is time with no figure, not zero."

Totals = dict[Any, Any]


@dataclass(frozen=True)
class Days:
    """Calendar days on the project's clock, both ends included."""

    first: date
    last: date

    @classmethod
    def of(cls, day: date, last_day: date | None) -> Days:
        last_day = last_day or day
        if last_day < day:
            raise InputError("The last day is before the first.")
        if (last_day - day).days >= MOST_DAYS:
            raise InputError(f"A report covers at most {MOST_DAYS} days.")
        return cls(day, last_day)

    def __str__(self) -> str:
        return f"on {self.first}" if self.single else f"from {self.first} to {self.last}"

    def __contains__(self, day: object) -> bool:
        return str(self.first) <= str(day) <= str(self.last)

    @property
    def single(self) -> bool:
        return self.first == self.last

    @property
    def midnights(self) -> list[datetime]:
        return list(pd.date_range(self.first, self.last + timedelta(1)).to_pydatetime())


def period_parts(books: Sequence[Logbook], days: Days) -> list[Part]:
    _require_studied(books, days)
    worked = [book for book in books if any(day in days for day in book.days["period"])]
    if not worked:
        raise InputError(f"No production was logged {days}.")
    parts: list[Part] = []
    totals: list[Totals] = []
    every_source: list[Source] = []
    for book in worked:
        hours, studied = book.table("hours"), _studies(book, days)
        sources = [source_of_run(*each) for each in studied.items()]
        total = _total(book, hours, days.midnights[0], days.midnights[-1], str(book.assignment))
        result = _vessel_result(book, hours, total, days)
        result.findings += _grounds(studied, days)
        parts += [TextPart(heading=str(book.assignment)), *copy_parts(result, sources)]
        totals.append(total)
        every_source += sources
    if len(worked) > 1:
        parts[:0] = copy_parts(_together(totals, days), every_source)
    return parts


def _require_studied(books: Sequence[Logbook], days: Days) -> None:
    """Or else the report would tell a client that the newest rows' time went unlogged."""
    counted_runs = Run.objects.filter(pk__in=[pk for book in books for pk in book.production_runs])
    waiting = automatic_runs().filter(
        kind=PRODUCTION,
        dataset__assignment__in=[book.pk for book in books],
        version__clock_kind="dates",
        job__state__in=ACTIVE,
    )
    for run in waiting.exclude(version__in=counted_runs.values("version")):
        first, last = clock_times(run.version)
        if first.date() <= days.last and days.first <= last.date():
            raise InputError(
                f'The production of "{run.dataset}" is still being worked out. '
                "Try again when that is done."
            )


def _studies(book: Logbook, days: Days) -> dict[Run, Result]:
    runs = Run.objects.filter(pk__in=book.production_runs).order_by("version__start", "pk")
    return {
        run: result
        for run, result in ((run, run.result()) for run in runs)
        if any(row["period"] in days for row in result.tables["days"])
    }


def _grounds(studied: dict[Run, Result], days: Days) -> list[str]:
    """The diameter and the densities that the volume rests on, dated if they changed."""
    dated = [
        (
            max(str(days.first), str(result.tables["days"][0]["period"])),
            _with_true_source(finding, run),
        )
        for run, result in studied.items()
        for finding in result.findings
        if finding.startswith(WORKED_OUT)
    ]
    changes = [next(same) for _, same in groupby(dated, key=itemgetter(1))]
    return [f"From {day}: {said}" if len(changes) > 1 else said for day, said in changes]


def _with_true_source(facts: str, run: Run) -> str:
    """A water density among an automatic run's options is from the vessel's logs, not a person."""
    if "water_density" not in run.options:
        return facts
    return facts.replace("t/m³ (given)", "t/m³ (as the gauge read clear water)", count=1)


def _total(book: Logbook, hours: pd.DataFrame, start: datetime, end: datetime, name: str) -> Totals:
    total = between(hours, start, end)
    unlogged = book.hours_between(start, end) - total.fillna(0)["logged_h"]
    return {"period": name, **total, "unlogged_h": max(0.0, unlogged)}


def _together(vessels: list[Totals], days: Days) -> Result:
    total = dict(pd.DataFrame(vessels).drop(columns="period").sum(min_count=1))
    result = Result(title="All vessels", findings=_findings(total, days, len(vessels)))
    rows = [*vessels, total | {"period": "Total"}]
    result.add_table("vessels", "Volume per vessel", {"period": "Vessel", **VOLUME_COLUMNS}, rows)
    return result


def _vessel_result(book: Logbook, hours: pd.DataFrame, total: Totals, days: Days) -> Result:
    result = Result(title=total["period"], findings=_findings(total, days, 1))
    result.add_headline("volume", total["volume_m3"], "Volume", "m³")
    result.add_headline("dredging", total["dredging_h"], "Dredging time", "h")
    result.add_headline("unlogged", total["unlogged_h"], "Unlogged time", "h")
    if pd.notna(total["swings"]):
        result.add_headline("swings", round(total["swings"]), "Swings")

    if days.single:
        on_day = hours[hours["period"].str.startswith(str(days.first))]
        names = on_day["period"].str[-5:]
        names = names.mask(names.duplicated(), names + " again")
        _add_chart(result, on_day.assign(period=names), "hour")
        per, rows = "shift", _shifts(book, hours, days.first)
    else:
        per = "day"
        rows = [_total(book, hours, a, b, str(a.date())) for a, b in pairwise(days.midnights)]
        _add_chart(result, pd.DataFrame(rows), per)
        rows = _with_blank_days_merged(rows)
    note = DASHES
    if book.zone:
        note += f" Times are {Clock(kind='dates', zone=book.zone).zone_name} time."
    length = book.hours_between(days.midnights[0], days.midnights[-1])
    if length % 24:
        note += f" The clocks changed, so there were {length:g} hours in all."
    if days.single and any(not start.endswith(":00") for start in book.shift_starts):
        note += " An hour in which the shift changes is shared out by time."
    columns = {"period": per.capitalize(), **VOLUME_COLUMNS}
    rows.append(total | {"period": "Total"})
    result.add_table("volumes", f"Volume per {per}", columns, rows, note)

    add_uses(result, "Where the hours went", total)
    _add_troubles(result, book, days)
    return result


def _add_chart(result: Result, table: pd.DataFrame, per: str) -> None:
    if series := {kind: table[key] for key, kind in KINDS.items() if table[key].sum() > 0}:
        chart = charts.bars(
            list(table["period"]), series, per.capitalize(), "Volume (m³)", stacked=True
        )
        result.add_figure("volume", f"Volume per {per}", charts.in_sequence(chart))


def _with_blank_days_merged(days: list[Totals]) -> list[Totals]:
    rows = []
    for blank, run in groupby(days, key=lambda day: pd.isna(day["logged_h"])):
        first, *rest = run
        if blank and rest:
            period = f"{first['period']} to {rest[-1]['period']}"
            unlogged = sum(day["unlogged_h"] for day in (first, *rest))
            rows.append({"period": period, "unlogged_h": unlogged})
        else:
            rows += [first, *rest]
    return rows


def _shifts(book: Logbook, hours: pd.DataFrame, day: date) -> list[Totals]:
    """Cut at midnight, so that they add up to the day."""
    starts = sorted({"00:00", *book.shift_starts})
    edges = [datetime.combine(day, time.fromisoformat(at)) for at in starts]
    return [
        _total(book, hours, start, end, f"{start:%H:%M} to {end:%H:%M}")
        for start, end in pairwise([*edges, edges[0] + timedelta(days=1)])
    ]


def _findings(total: Totals, days: Days, vessels: int) -> list[str]:
    when, work = str(days).capitalize(), f"{number(total['dredging_h'], 1)} hours of dredging"
    if vessels > 1:
        work += f" by {counted(vessels, 'vessel')}"
    if pd.isna(total["volume_m3"]):
        return [f"{when} there were {work}, but no volume could be metered."]
    findings = [f"{when}, {number(total['volume_m3'], 0)} m³ were metered in {work}."]
    findings.append(made_up_of(total))
    uncounted = {"unlogged_h": "unlogged", "unmetered_h": "unmetered", "excluded_h": "ruled out"}
    return findings + [
        f"Nothing is counted for {number(total[key], 1)} hours that were {why}."
        for key, why in uncounted.items()
        if total[key] >= 0.05
    ]


def _add_troubles(result: Result, book: Logbook, days: Days) -> None:
    start, *_, end = (midnight.replace(tzinfo=UTC) for midnight in days.midnights)
    notes = DelayNote.objects.filter(
        assignment=book.assignment, deleted_at=None, start__lt=end, end__gt=start
    )
    rows = [
        {"from": f"{n.start:%Y-%m-%d %H:%M}", "until": f"{n.end:%Y-%m-%d %H:%M}", "what": n.text}
        for n in notes
    ]
    rows += [
        fault | {"what": f"Gauge fault: {fault['kind']}"}
        for fault in book.faults or []
        if fault["from"][:10] <= str(days.last) and str(days.first) <= fault["until"][:10]
    ]
    if rows:
        columns = {"from": "From", "until": "Until", "what": "What"}
        rows.sort(key=itemgetter("from"))
        result.add_table("troubles", "Delays and gauge faults", columns, rows)
