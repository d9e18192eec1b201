"""Metered against surveyed volume, and progress towards the contract's."""

import math
from collections.abc import Callable

import numpy as np

from analytics.logs.clock import DAY
from analytics.production.contract import LEAST_COVERAGE, Outlook, outlook, survey_difference
from analytics.results.words import number
from analytics.studies.production_report.options import parse_entries, surveyed_volume
from analytics.studies.production_report.page import Page, rows_of

# From this many days on, whole days rather than shifts show how much the pace varies.
FEWEST_DAYS = 5


def add_surveys(page: Page) -> None:
    surveys = parse_entries(page.options.surveys)
    if not surveys:
        page.wants["Metered against surveyed volume"] = "The volume between two surveys."
        return
    times = [[page.calendar.time_of(at) for at in (each.start, each.end)] for each in surveys]
    rows = rows_of(page.stretches(*np.transpose(times)))
    for row, survey in zip(rows, surveys, strict=True):
        row["surveyed_m3"] = surveyed_volume(survey)
        row["coverage"] = 100 * row["metered_h"] / row["hours"]
        row["difference"] = survey_difference(
            row["surveyed_m3"], row["volume_m3"], row["metered_h"], row["hours"]
        )
    if compared := [row for row in rows if row["difference"] is not None]:
        metered, surveyed = (sum(r[key] for r in compared) for key in ("volume_m3", "surveyed_m3"))
        difference = 100 * (metered / surveyed - 1)
        page.result.add_headline("survey_difference", difference, "Metered over surveyed", "%")
        coverage = min(row["coverage"] for row in compared)
        way = "less" if difference < 0 else "more"
        page.say(
            f"The pipeline metered {number(metered, 0)} m³ where the surveys found "
            f"{number(surveyed, 0)} m³: {abs(difference):.1f}% {way}."
            + (f" Only {coverage:.0f}% of that time was metered." if coverage < 98 else "")
        )
    else:
        page.say("The log covers too little of the surveyed time to be compared with a survey.")
    page.result.add_table(
        "surveys",
        "Metered against surveyed volume",
        {
            "period": "From",
            "until": "Until",
            "surveyed_m3": ("Surveyed", "m³"),
            "volume_m3": ("Metered", "m³"),
            "filled_m3": ("Of which estimated", "m³"),
            "coverage": ("Time metered", "%"),
            "difference": ("Difference", "%"),
        },
        rows,
        f"Compared where at least {LEAST_COVERAGE:.0%} of the time was metered. Spill, siltation "
        "and a wrong soil density all part the two.",
    )


def add_progress(page: Page) -> None:
    contract, total = page.options.contract_volume, page.total
    if not contract or math.isnan(total["volume_m3"]):
        page.wants["Progress and a finish date"] = (
            "Metered volumes and the option contract_volume. In the portal, the project's "
            "overview shows it over all logs."
        )
        return
    done = page.options.dredged_before + total["volume_m3"]
    periods = page.days if len(page.days) >= FEWEST_DAYS else page.shifts
    ahead = outlook(periods["volume_m3"], periods["metered_h"], total["hours"], contract - done)
    name, end = page.calendar.name, page.calendar.end
    dates = finish_dates(ahead, lambda days: name(end + days * DAY).rpartition(" ")[0])
    page.say(progress_sentence(done, contract, ahead, dates))
    if ahead and dates:
        page.result.add_headline("days_to_finish", ahead.days, "To finish", "days")
    page.result.add_headline("progress", 100 * done / contract, "Of the contract", "%")
    row = {"contract_m3": contract, "done_m3": done, "remaining_m3": max(0.0, contract - done)}
    page.result.add_table(
        "progress",
        "Progress against the contract",
        {
            "contract_m3": ("Contract", "m³"),
            "done_m3": ("Dredged", "m³"),
            "remaining_m3": ("To go", "m³"),
            "finish": "Finish",
            "soonest": "At the soonest",
            "latest": "At the latest",
        },
        [row | dates],
        "From this log and the volume given as dredged before it. The range is an 80% interval "
        "from how the pace has varied so far; it cannot foresee other soil or a breakdown.",
    )


def finish_dates(ahead: Outlook | None, date_in: Callable[[float], str]) -> dict[str, str]:
    """`date_in` names the day that lies so many days ahead."""
    if ahead is None:
        return {}
    left = {"finish": ahead.days, "soonest": ahead.soonest, "latest": ahead.latest}
    return {key: date_in(days) for key, days in left.items() if days}


def progress_sentence(
    done: float, contract: float, ahead: Outlook | None, dates: dict[str, str]
) -> str:
    told = f"{100 * done / contract:.1f}% of the contract's {number(contract, 0)} m³ is done."
    if not ahead or not dates:
        return told
    span = f" (likely {dates['soonest']} to {dates['latest']})" if "latest" in dates else ""
    pace = number(ahead.daily_volume, 0)
    return f"{told} At {pace} m³ a day the work ends on {dates['finish']}{span}."
