"""Cubic metres by day, shift, hour and swing."""

import math
from collections.abc import Mapping

import numpy as np
import pandas as pd

from analytics.results import charts
from analytics.results.result import Columns
from analytics.results.words import counted, duration, listed, number
from analytics.studies.production_report.page import Page, rows_of

KINDS = {"measured_m3": "Measured", "corrected_m3": "Corrected", "filled_m3": "Sensor estimate"}
VOLUME_COLUMNS: Columns = {
    "volume_m3": ("Volume", "m³"),
    **{key: (name, "m³") for key, name in KINDS.items()},
    "dredging_h": ("Dredging", "h"),
    "unlogged_h": ("Unlogged", "h"),
}
SHIFT_COLUMNS: Columns = {"swings": "Swings", "per_swing": ("Per swing", "m³")}
MOST_BARS = 100
# Shifts are compared if the first share of them was metered; failing two such, the second.
WHOLE_SHIFT, PART_SHIFT = 0.9, 0.4


def add_volumes(page: Page, faults: int) -> None:
    total, result = page.total, page.result
    page.say(_verdict(page))
    result.add_headline("volume_m3", total["volume_m3"], "Volume", "m³")
    result.add_headline("rate", total["rate"], "Rate while dredging", "m³/h")
    result.add_headline("gauge_faults", faults)
    for key in (*KINDS, "excluded_m3", "logged_h", "unlogged_h", "unmetered_h"):
        result.add_headline(key, total[key])
    if math.isfinite(total["volume_m3"]):
        _add_sources(page, faults)
        _add_chart(page)
    else:
        page.wants["Cubic metres"] = _volume_needs(page)
    note = "A dash is time with no figure, not zero. Unlogged hours include those beyond the log."
    _add_table(page, "days", "Volume per day", "Day", page.days, note)
    _add_table(page, "shifts", "Volume per shift", "Shift from", page.shifts)


def add_hourly_table(page: Page) -> None:
    _add_table(page, "hours", "Volume per hour", "Hour from", page.hours)


def add_swings(page: Page) -> None:
    if math.isnan(page.total["swings"]):
        page.wants["Swings"] = "A channel of swing angle, heading or carriage travel."
        return
    count = int(page.total["swings"])
    page.result.add_headline("swings", count, "Swings")
    page.result.add_headline("per_swing", page.total["per_swing"], "Per swing", "m³")
    ends = page.log.time[page.ledger.swing_ends > 0]
    swings = page.ledger.totals(ends[:-1], ends[1:])
    whole = swings["hours"] - swings["metered_h"] < 0.01
    volumes = swings["volume_m3"].where(whole)
    if volumes.count() < 2:
        return
    low, usual, high = (number(volume) for volume in volumes.quantile([0.1, 0.5, 0.9]))
    page.say(f"A swing typically gave {usual} m³, and eight in ten gave {low} to {high} m³.")
    chart = charts.lines(np.arange(2, count + 1), {"Swing": volumes}, "Swing", "Volume (m³)")
    page.result.add_figure("swings", "Volume of each swing", chart, "Wholly metered swings only.")


def add_shift_comparison(page: Page) -> None:
    shifts = page.shifts.assign(pace=lambda table: table["volume_m3"] / table["metered_h"])
    metered = shifts["metered_h"] / shifts["hours"]
    least = WHOLE_SHIFT if (metered >= WHOLE_SHIFT).sum() >= 2 else PART_SHIFT
    ranked = shifts[metered >= least].sort_values("pace", ascending=False)
    if len(ranked) < 2:
        page.wants["Best and worst shift"] = f"Two shifts, each at least {least:.0%} metered."
        return
    best, worst = rows_of(ranked.iloc[[0, -1]])
    told = [
        f"from {shift['period']}, averaged {number(shift['pace'], 0)} m³ an hour, dredging "
        f"{shift['dredging_h'] / shift['logged_h']:.0%} of the time"
        + (f" at {number(shift['rate'], 0)} m³/h" if math.isfinite(shift["rate"]) else "")
        for shift in (best, worst)
    ]
    page.say(f"The best shift, {told[0]}; the worst, {told[1]}.")
    columns: Columns = {
        "rank": "Shift",
        "period": "From",
        "volume_m3": ("Volume", "m³"),
        "metered_h": ("Metered", "h"),
        "dredging_h": ("Dredging", "h"),
        "rate": ("Rate", "m³/h"),
        "concentration": ("Concentration", "%"),
        "flow": ("Flow", "m³/h"),
    }
    rows = [best | {"rank": "Best"}, worst | {"rank": "Worst"}]
    note = "By volume per metered hour. Rate, concentration and flow are those while dredging."
    title = "Best and worst shift"
    page.result.add_table("best_and_worst", title, columns | SHIFT_COLUMNS, rows, note)


def made_up_of(total: Mapping[str, float]) -> str:
    measured, corrected, filled = (number(total[key], 0) for key in KINDS)
    return (
        f"Of the volume, {measured} m³ were measured, {corrected} m³ corrected for the gauge's "
        f"errors or gaps, and {filled} m³ estimated by a sensor.{_margin(total)}"
    )


def _margin(total: Mapping[str, float]) -> str:
    margin, without = (total.get(f"filled_{key}_m3", 0) for key in ("margin", "without_margin"))
    unknown = f"No margin is known for {number(without, 0)} m³ of the estimate"
    if margin >= 0.5:
        subject = f"{unknown}; the rest" if without >= 0.5 else "That estimate"
        return f" {subject} is good to about ±{number(margin, 0)} m³."
    return f" {unknown}." if without >= 0.5 else ""


def _verdict(page: Page) -> str:
    total = page.total
    logged = duration(round(3600 * total["logged_h"]))
    work = f"{number(total['dredging_h'], 1)} hours of dredging"
    if math.isfinite(total["swings"]):
        work += f" and {counted(int(total['swings']), 'swing')}"
    if math.isnan(total["volume_m3"]):
        needs = _volume_needs(page)
        return f"In {logged} logged there were {work}. A volume needs {needs[0].lower()}{needs[1:]}"
    least = "At least " if total["unmetered_h"] > 0.01 * total["logged_h"] else ""
    return (
        f"{least}{number(total['volume_m3'], 0)} m³ were dredged in {logged} logged, with {work}."
    )


def _volume_needs(page: Page) -> str:
    if not page.log.with_role("flow_velocity") and not page.log.with_role("flow"):
        return "A channel of flow or flow velocity."
    if not page.log.with_role("flow"):
        return "The pipe diameter (the option pipe_diameter, in m)."
    return "Readings of a density gauge and a flow meter, or a sensor trained on this vessel."


def _add_sources(page: Page, faults: int) -> None:
    total = page.total
    if faults:
        found = f"The gauge had {counted(faults, 'fault')}, which the gauge check lists."
        page.say(f"{found} {made_up_of(total)}")
    if total["unmetered_h"] > 1 / 60:
        page.say(
            f"For {duration(3600 * total['unmetered_h'])} the pumps ran with no density or no "
            "flow to go by. What was dredged then is not in the volume."
        )
    if total["unlogged_h"] > 1 / 60:
        unlogged = duration(3600 * total["unlogged_h"])
        page.say(f"The log has gaps of {unlogged} in all, for which nothing is counted.")
    if total["excluded_h"]:
        page.say(
            f"The periods that were ruled out hold {duration(3600 * total['excluded_h'])} and, "
            f"by the gauge, {number(total['excluded_m3'], 0)} m³. Neither is in the totals."
        )


def _add_chart(page: Page) -> None:
    choices = (("hour", page.hours), ("shift", page.shifts), ("day", page.days))
    name, table = next((each for each in choices if len(each[1]) <= MOST_BARS), choices[-1])
    series = {kind: table[key] for key, kind in KINDS.items() if page.total[key]}
    chart = charts.bars(list(table["period"]), series, "", "Volume (m³)", stacked=True)
    # Dates read better on a time axis than as a hundred categories.
    if page.calendar.clock.kind == "dates":
        chart.layout["xaxis"]["type"] = "date"
    chart.layout["xaxis"]["title"] = {"text": f"Start of the {name}"}
    short = list(table["period"][table["hours"] - table["metered_h"] > 0.05 * table["hours"]])
    note = f"Not wholly logged or metered: {listed(short, 4)}." if short else ""
    page.result.add_figure("volume", f"Volume per {name}", chart, note)


def _add_table(
    page: Page, name: str, title: str, heading: str, table: pd.DataFrame, note: str = ""
) -> None:
    columns: Columns = {"period": heading, **VOLUME_COLUMNS}
    if page.total["unmetered_h"] > 1 / 60:
        columns["unmetered_h"] = ("Unmetered", "h")
    if page.total["excluded_h"]:
        columns["excluded_m3"] = ("Ruled out", "m³")
    page.result.add_table(name, title, columns | SHIFT_COLUMNS, rows_of(table), note)
