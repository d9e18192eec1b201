"""Production so far, of one vessel or a project's, as a Result for the one renderer."""

import math
from collections.abc import Sequence
from datetime import date, timedelta

import pandas as pd

from analytics.production.accounts import ADDITIVE
from analytics.production.contract import outlook
from analytics.results import charts, palette
from analytics.results.result import Chart, Result
from analytics.results.words import counted, listed, number
from analytics.studies.production_report.contract import finish_dates, progress_sentence
from analytics.studies.production_report.hours import USES
from analytics.studies.production_report.volumes import KINDS, made_up_of
from portal.dashboards.models import Logbook
from portal.dashboards.standing import Standing, dredging_share

FEWEST_BARS, MOST_BARS = 7, 60
LONGEST_PAUSE = 3
FORECASTS = {
    "finish": ("Likely", palette.BLUE, "dash"),
    "soonest": ("Soonest", palette.GREY, "dot"),
    "latest": ("Latest", palette.GREY, "dot"),
}


def progress_result(vessels: Sequence[Standing], contract: float | None = None) -> Result | None:
    """None while there is no metered volume."""
    working = [vessel for vessel in vessels if vessel.figures]
    days = _all_days(working) if working else None
    if days is None or days["volume_m3"].isna().all():
        return None
    total, last = days[ADDITIVE].sum(), days.iloc[-1]
    result = Result(title="Production")
    result.findings.append(
        f"{number(total['volume_m3'], 0)} m³ were metered on "
        f"{counted(int(days['volume_m3'].count()), 'day')}, up to {days.index[-1]}."
    )
    result.add_headline("volume", total["volume_m3"], "Volume so far", "m³")
    result.add_headline("last_day", last["volume_m3"], f"On {days.index[-1]}", "m³")
    result.add_headline("dredging", dredging_share(total), "Logged time spent dredging", "%")
    if total["corrected_m3"] + total["filled_m3"] >= 1:
        result.findings.append(made_up_of(dict(total)))
    if total["unmetered_h"] >= 0.1:
        result.findings.append(
            f"For {number(total['unmetered_h'], 1)} hours the pumps ran with nothing to meter by. "
            "What was dredged then is not counted."
        )
    if left_out := [f'"{log}"' for vessel in vessels for log in vessel.left_out]:
        result.findings.append(
            f"Nothing is counted from {listed(left_out)}: a log needs dates, and a production "
            "study that has not failed or been cancelled or deleted. See the project's runs."
        )
    charted = _without_long_pauses(days).tail(MOST_BARS)
    _add_volume_chart(result, charted, working)
    if contract:
        _add_contract(result, days, contract)
    elif len(working) == 1:
        _add_hours_chart(result, charted, working[0].book)
    return result


def _all_days(vessels: Sequence[Standing]) -> pd.DataFrame:
    """Every day from the first to the last. `covered_h` is the most that any vessel metered."""
    by_day = pd.concat(vessel.days for vessel in vessels).groupby("period")
    days = by_day[ADDITIVE].sum(min_count=1).assign(covered_h=by_day["metered_h"].max())
    return days.reindex(pd.date_range(days.index[0], days.index[-1]).strftime("%Y-%m-%d"))


def _without_long_pauses(days: pd.DataFrame) -> pd.DataFrame:
    """A pause keeps its first few days, so that a lay-up is not charted, or foreseen again."""
    logged = days["logged_h"] > 0
    return days[logged.groupby(logged.cumsum()).cumcount() <= LONGEST_PAUSE]


def _add_volume_chart(result: Result, days: pd.DataFrame, vessels: Sequence[Standing]) -> None:
    names = [str(vessel.assignment) for vessel in vessels]
    if 1 < len(set(names)) == len(names) <= len(palette.SERIES):
        volumes = (vessel.days.set_index("period")["volume_m3"] for vessel in vessels)
        series = {name: v.reindex(days.index) for name, v in zip(names, volumes, strict=True)}
    else:
        series = {kind: days[key] for key, kind in KINDS.items() if days[key].sum()}
    chart = _daily_bars(days, series, "Volume (m³)")
    note = "A day with no bar was not metered. Long pauses are cut short."
    result.add_figure("volume", "Volume per day", chart, note, half=True)


def _add_hours_chart(result: Result, days: pd.DataFrame, book: Logbook) -> None:
    lengths = [book.hours_between(day, day + timedelta(1)) for day in pd.to_datetime(days.index)]
    hours = days.assign(unlogged_h=(lengths - days["logged_h"].fillna(0)).clip(lower=0))
    series = {use: hours[key] for key, use in USES.items() if hours[key].sum() > 0}
    chart = _daily_bars(days, series, "Hours")
    result.add_figure(
        "hours", "Where the hours went", chart, "Every hour of each day shown.", half=True
    )


def _daily_bars(days: pd.DataFrame, series: charts.Series, title: str) -> Chart:
    chart = charts.in_sequence(charts.bars(list(days.index), series, "Day", title, stacked=True))
    # Room for a week, so that the first days do not fill the chart with one block.
    chart.layout["xaxis"]["range"] = [-0.5, max(len(days), FEWEST_BARS) - 0.5]
    return chart


def _add_contract(result: Result, days: pd.DataFrame, contract: float) -> None:
    done = days["volume_m3"].sum()
    result.add_headline("progress", 100 * done / contract, "Of the contract", "%")
    # The first and the last day were only begun, so their other hours are not missing.
    ends = days["covered_h"].iloc[[0, -1][: len(days)]].fillna(0)
    elapsed = 24 * (len(_without_long_pauses(days)) - len(ends)) + ends.sum()
    ahead = outlook(days["volume_m3"], days["covered_h"].fillna(0), elapsed, contract - done)
    last = date.fromisoformat(days.index[-1])
    finishes = finish_dates(ahead, lambda left: str(last + timedelta(math.ceil(left))))
    result.findings[0] += f" {progress_sentence(done, contract, ahead, finishes)}"
    note = (
        "The range is an 80% interval from how the daily pace has varied. It foresees no lay-up."
        if "latest" in finishes
        else "A range needs two metered days."
    )
    chart = _progress_chart(days["volume_m3"].fillna(0).cumsum(), contract, finishes)
    result.add_figure("progress", "Progress against the contract", chart, note, half=True)


def _progress_chart(so_far: pd.Series[float], contract: float, finishes: dict[str, str]) -> Chart:
    def line(name: str, x: list[str], y: list[float], colour: str, dash: str) -> dict[str, object]:
        style = {"color": colour, "dash": dash, "width": 2}
        mode = "lines+markers" if dash == "solid" and len(x) < 30 else "lines"
        return {
            "type": "scatter",
            "mode": mode,
            "name": name,
            "x": x,
            "y": charts.numbers(y),
            "line": style,
        }

    today, done = so_far.index[-1], so_far.iloc[-1]
    traces = [line("Dredged", list(so_far.index), list(so_far), palette.BLUE, "solid")]
    for key, finish in finishes.items():
        name, colour, dash = FORECASTS[key]
        traces.append(line(name, [today, finish], [done, contract], colour, dash))
    layout = charts.axes("Day", "Volume (m³)")
    layout["xaxis"]["type"] = "date"
    layout["yaxis"]["range"] = [0, 1.05 * max(contract, done)]
    return Chart(data=traces, layout=layout)
