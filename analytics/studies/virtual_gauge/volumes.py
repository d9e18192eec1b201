"""The sensor's error as an engineer meets it: by working state, and in cubic metres a shift."""

from itertools import pairwise
from typing import Any

import numpy as np

from analytics.arrays import Floats
from analytics.logs.channels.roles import is_dredger
from analytics.logs.facts import Facts
from analytics.production.calendar import calendar_of
from analytics.production.hindsight import reviewed_states
from analytics.production.signals import row_seconds
from analytics.production.states import State
from analytics.results.result import Columns, Result
from analytics.results.words import error_unit, number
from analytics.sensor.agreement import mixture_for
from analytics.studies.virtual_gauge.trial import Trial


def add_volumes(result: Result, trial: Trial, facts: Facts, zone: str, shift_starts: str) -> None:
    """Both count only the held-out rows on which the gauge was healthy."""
    if not trial.is_tested or not is_dredger(trial.log) or trial.log.clock.kind == "rows":
        return
    mixture = mixture_for(trial.target, trial.log, facts)
    gauge = mixture.gauge if mixture else None
    _add_states(result, trial, gauge.concentration(gauge.density) if gauge else None)
    if mixture:
        hours = row_seconds(trial.log) / 3600
        by_gauge, by_sensor = (
            np.where(trial.healthy, hours * mixture.production(trial.target, values), np.nan)
            for values in (trial.measured, trial.estimates.estimate)
        )
        if np.nansum(by_gauge) > 0:
            _add_shifts(result, trial, by_gauge, by_sensor, zone, shift_starts)


def _add_states(result: Result, trial: Trial, concentration: Floats | None) -> None:
    states, hours = reviewed_states(trial.log, concentration), row_seconds(trial.log) / 3600
    error, covered = (
        trial.estimates.estimate - trial.measured,
        trial.estimates.cover(trial.measured),
    )
    unit = error_unit(result.unit)
    columns: Columns = {
        "state": "Working state",
        "hours": ("Time", "h"),
        "mae": ("Mean error", unit),
        "bias": ("Bias", unit),
        "coverage": ("Inside the interval", "%"),
    }
    rows = [
        {
            "state": state.label,
            "hours": hours[inside].sum(),
            "mae": np.abs(error[inside]).mean(),
            "bias": error[inside].mean(),
            "coverage": 100 * covered[inside].mean(),
        }
        for state in State
        if (inside := trial.healthy & (states == state)).any()
    ]
    note = "Bias is the sensor less the measurement."
    result.add_table("states", "Error by working state", columns, rows, note)


def _add_shifts(
    result: Result, trial: Trial, by_gauge: Floats, by_sensor: Floats, zone: str, shift_starts: str
) -> None:
    calendar, hours = calendar_of(trial.log, zone), row_seconds(trial.log) / 3600
    edges = calendar.edges(shift_starts.split(","))
    rows: list[dict[str, Any]] = []
    for name, span in zip(
        calendar.names(edges[:-1]), pairwise(np.searchsorted(trial.log.time, edges)), strict=True
    ):
        shift = slice(*span)
        if (known := np.isfinite(by_gauge[shift])).any():
            gauge, sensor = (float(each[shift][known].sum()) for each in (by_gauge, by_sensor))
            rows.append(
                {
                    "shift": name,
                    "hours": hours[shift][known].sum(),
                    "gauge_m3": gauge,
                    "sensor_m3": sensor,
                    "error_m3": sensor - gauge,
                    "error_percent": 100 * (sensor / gauge - 1) if gauge >= 1 else None,
                }
            )
    columns: Columns = {
        "shift": "Shift from",
        "hours": ("Compared", "h"),
        "gauge_m3": ("By the gauge", "m³"),
        "sensor_m3": ("By the sensor", "m³"),
        "error_m3": ("Difference", "m³"),
        "error_percent": ("Difference", "%"),
    }
    note = "Over the held-out rows on which the gauge was healthy."
    result.add_table("shifts", "Volume per shift", columns, rows, note)
    gauge, sensor = float(np.nansum(by_gauge)), float(np.nansum(by_sensor))
    percent, worst = 100 * (sensor / gauge - 1), max(abs(row["error_m3"]) for row in rows)
    result.add_headline("volume_error_percent", percent, "Error in volume", "%")
    result.findings.append(
        f"On those readings it metered {number(sensor, 0)} m³ where the gauge metered "
        f"{number(gauge, 0)} m³ ({percent:+z.1f}%). No shift was off by more than "
        f"{number(worst, 0)} m³."
    )
