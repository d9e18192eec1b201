"""The charts of the sensor's page and the live page."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from analytics.results import charts
from analytics.results.result import Figure
from analytics.results.words import channel_title, titled
from portal.sensors.models import Score, SensorVersion
from portal.sensors.watch import Watch

MOST_VERSIONS_SHOWN = 5


def error_figure(scores: Sequence[Score], active: SensorVersion) -> Figure | None:
    """Of the versions that estimate what the active one does, and of logs with dates."""
    by_version: dict[int, dict[str, Any]] = defaultdict(dict)
    for score in scores:
        if (score.sensor.target, score.unit) == (active.target, active.error_unit):
            for day in score.figures.get("days", []):
                days = by_version[score.sensor.number]
                # Where logs overlap, the one that has most of a day speaks for it.
                if day["day"] and day["rows"] > days.get(day["day"], {"rows": 0})["rows"]:
                    days[day["day"]] = day
    numbers = sorted(filter(by_version.get, by_version), key=lambda n: (n != active.number, -n))
    series = {f"Version {n}": by_version[n] for n in numbers[:MOST_VERSIONS_SHOWN]}
    dates = sorted({date for days in series.values() for date in days})
    if not dates:
        return None
    errors = {
        name: [days[date]["mae"] if date in days else np.nan for date in dates]
        for name, days in series.items()
    }
    chart = charts.in_sequence(
        charts.bars(dates, errors, "Day", titled("Mean error", active.error_unit))
    )
    charts.add_level(chart, active.mae, f"Version {active.number} when it was built")
    if len(dates) < 8:
        chart.layout["bargap"] = 1 - len(dates) / 10
    chart.layout["showlegend"] = True
    note = "Against the healthy gauge, on rows that the version did not learn from."
    return Figure(title="Error by day", note=note, chart=chart)


def live_figures(watch: Watch) -> dict[str, Figure]:
    sensor, estimates = watch.sensor, watch.estimates
    series = {"Gauge": watch.gauge, "Sensor": estimates.estimate}
    band = ("90% interval", estimates.lower, estimates.upper)
    title = channel_title(sensor.target, sensor.unit)
    chart = charts.time_lines(watch.clock, watch.time, series, title, band=band)
    figures = {"gauge": Figure(title="Gauge against sensor", chart=chart)}
    if np.isfinite(watch.velocity).any():
        flow = {"Measured": watch.velocity}
        chart = charts.time_lines(watch.clock, watch.time, flow, "Flow velocity (m/s)")
        chart.layout["height"] = 240
        if watch.deposit:
            charts.add_level(chart, watch.deposit, "Deposit velocity")
        figures["flow"] = Figure(title="Flow velocity", chart=chart)
    return figures
