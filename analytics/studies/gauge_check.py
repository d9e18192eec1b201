"""The gauge check: when the density gauge was wrong, and by how many cubic metres."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd
from pydantic import Field

from analytics.arrays import Floats
from analytics.gauge.checks import TOLERANCE
from analytics.gauge.faults import Fault, GaugeCheck, check_gauge
from analytics.gauge.misstated import misstated_volumes
from analytics.gauge.reading import VOLUME_ROLES, field_log, field_sources
from analytics.gauge.span import span_caveats
from analytics.gauge.witness import witness_sources
from analytics.logs.facts import Facts
from analytics.logs.log import Log
from analytics.production.calendar import Calendar, calendar_of
from analytics.production.signals import row_seconds
from analytics.production.states import STATE_ROLES
from analytics.progress import Progress
from analytics.results import charts, palette
from analytics.results.result import Result
from analytics.results.words import counted, duration, listed, number
from analytics.studies.fit import Fit, Outcome, StudyData
from analytics.studies.options import StudyOptions, TimeZone
from analytics.studies.study import Outcomes, Study, StudyOutput

CHECK = "Checking the gauge"
MOST_FAULTS_TOLD = 6


class GaugeCheckOptions(StudyOptions):
    time_zone: TimeZone = Field(
        "", description="Of the faults' times. A log that names no zone is taken to be in it."
    )


class CheckGauge(Fit):
    facts: Facts
    ignore: list[str]
    time_zone: str

    def run(self, data: StudyData, progress: Progress) -> Outcome:
        log = field_log(data.log, self.facts, self.ignore)
        check = check_gauge(log, self.facts)
        progress(0.8, CHECK)
        calendar = calendar_of(log, self.time_zone)
        result = _report(replace(log, clock=calendar.clock), check, calendar)
        return Outcome({"result": result.model_dump(mode="json")})


class GaugeCheckStudy(Study[GaugeCheckOptions]):
    kind = "gauge-check"
    title = "Gauge check"
    question = "Is the density gauge right, and how many cubic metres did it misstate?"
    options = GaugeCheckOptions
    featured = ("water_density", "pipe_diameter")
    unused = ("target", "inputs", "protocol", "train_fraction", "seed", "seeds")

    def plan(self, data: StudyData, options: GaugeCheckOptions, done: Outcomes) -> dict[str, Fit]:
        fit = CheckGauge(facts=options.facts, ignore=options.ignore, time_zone=options.time_zone)
        return {CHECK: fit}

    def summarise(self, data: StudyData, options: GaugeCheckOptions, done: Outcomes) -> StudyOutput:
        result = Result.model_validate(done[CHECK].values["result"])
        result.excluded = options.ignored(data.log)
        return StudyOutput(result)


def _report(log: Log, check: GaugeCheck, calendar: Calendar) -> Result:
    volumes = misstated_volumes(log, check)
    faults = list(zip(check.faults, volumes, strict=True))
    witnesses = [witness.channel for witness in check.witnesses]
    used = [
        check.gauge.channel.name,
        *field_sources(log, (*VOLUME_ROLES, *STATE_ROLES)),
        *witness_sources(log, check.witnesses),
    ]
    result = Result(
        title="Gauge check",
        target=check.gauge.channel.name,
        unit="t/m³",
        inputs=list(dict.fromkeys(used)),
    )
    result.findings = [
        _verdict(log, check, volumes),
        *(_told(fault, volume, calendar) for fault, volume in faults[:MOST_FAULTS_TOLD]),
        *span_caveats(check.faults),
        *_grounds(check, witnesses),
    ]
    faulty_hours = log.within(check.faults).sum() * log.step / 3600
    result.add_headline("faults", len(check.faults), "Faults")
    result.add_headline("faulty_hours", faulty_hours, "Time in fault", "h")
    result.add_headline("misstated_m3", sum(map(abs, volumes)), "Misstated either way", "m³")
    result.add_headline("net_misstated_m3", sum(volumes))
    result.add_headline("clear_water_checks", len(check.clear_water.error), "Clear-water checks")
    for error in check.clear_water.error[-1:]:
        result.add_headline(
            "latest_error_kg_m3", 1000 * error, "Latest error on clear water", "kg/m³"
        )
    _add_charts(result, log, check)
    result.add_table(
        "faults",
        "Faults",
        {
            "kind": "Fault",
            "from": "Onset",
            "until": "End",
            "shown_by": "Could be seen by",
            "size": ("Error", "t/m³"),
            "misstated_m3": ("Misstated", "m³"),
            "evidence": "Evidence",
        },
        [_row(calendar, fault, volume) for fault, volume in faults],
        "A positive volume was overstated. A dead gauge counts as having shown no soil; what "
        "passed a dead or frozen gauge is estimated from the other instruments.",
    )
    return result


def _verdict(log: Log, check: GaugeCheck, volumes: list[float]) -> str:
    length = duration(float(row_seconds(log)[~log.within(log.excluded)].sum()))
    checks = len(check.clear_water.error)
    if check.faults:
        kinds = listed(list(dict.fromkeys(fault.code for fault in check.faults)))
        found = f"The gauge had {counted(len(volumes), 'fault')} in {length}: {kinds}"
        both = (sum(volume for volume in volumes if sign * volume > 0) for sign in (1, -1))
        costs = [_misstated(volume) for volume in both if volume]
        return f"{found}. It {' and '.join(costs)}." if costs else f"{found}."
    if not checks:
        return (
            f"The gauge was neither frozen nor dead in {length}, but the log shows no clear "
            "water, so a steady offset or a slow drift cannot be ruled out."
        )
    return (
        f"The gauge showed no fault in {length}: on {counted(checks, 'check')} against clear "
        f"water it was typically within {np.median(np.abs(check.clear_water.error)):.4f} t/m³."
    )


def _told(fault: Fault, volume: float, calendar: Calendar) -> str:
    size = f"{abs(fault.size):.3f} t/m³ too {'high' if fault.size > 0 else 'low'}"
    soil = f"{abs(fault.span_error):.0%} too {'much' if fault.span_error > 0 else 'little'}"
    what = {
        "offset": f"read {size}",
        "drift": f"drifted to {size}",
        "span": f"read {soil} of the soil",
    }.get(fault.code)
    when = f"From {calendar.name(fault.start)} to {calendar.name(fault.end)}"
    cost = f", and {_misstated(volume)}" if math.isfinite(volume) else ""
    return f"{when} it {what or f'was {fault.code}'}{cost}."


def _misstated(volume: float) -> str:
    return f"{'over' if volume > 0 else 'under'}stated production by {number(abs(volume), 0)} m³"


def _grounds(check: GaugeCheck, witnesses: list[str]) -> list[str]:
    """What the verdict rests on, and what would give it more to go by."""
    grounds = [
        f"It was compared with {listed(witnesses)}."
        if witnesses
        else "No other instrument could be compared with it. The flow velocity, with the vacuum "
        "or a pump's speed and its power or pressure, would time faults more closely."
    ]
    errors = check.clear_water.error
    if len(errors) and np.abs(errors).min() > TOLERANCE:
        grounds.append("It never read clear water rightly: make sure of the water's density too.")
    if not np.isfinite(check.gauge.flow).any():
        grounds.append("The pipe diameter and a flow channel would turn errors into cubic metres.")
    return [*grounds, check.gauge.facts.sentence()]


def _row(calendar: Calendar, fault: Fault, volume: float) -> dict[str, object]:
    times = np.round([fault.start, fault.end, fault.detected])
    return {
        "kind": fault.code,
        **dict(zip(("start", "end", "detected"), calendar.clock.labels(times), strict=True)),
        **dict(zip(("from", "until", "shown_by"), calendar.names(times), strict=True)),
        "hours": (fault.end - fault.start) / 3600,
        "size": fault.size,
        "span_percent": 100 * fault.span_error if fault.code == "span" else None,
        "misstated_m3": volume,
        "evidence": fault.evidence,
    }


def _add_charts(result: Result, log: Log, check: GaugeCheck) -> None:
    clear = check.clear_water
    if len(clear.error):
        title = "Gauge's error (t/m³)"
        errors = {"Error": clear.error}
        chart = charts.time_lines(log.clock, clear.time, errors, title, shaded=check.faults)
        chart.data[0] |= {"mode": "markers", "marker": {"size": 6, "color": palette.BLUE}}
        band = {"type": "rect", "xref": "paper", "x0": 0, "x1": 1, "layer": "below"}
        fill = {"fillcolor": palette.translucent(palette.GREEN, 0.14), "line": {"width": 0}}
        chart.layout["shapes"].append(band | fill | {"y0": -TOLERANCE, "y1": TOLERANCE})
        note = "Each point is a spell of pumping water. A healthy gauge stays in the green band."
        result.add_figure("clear_water", "The gauge's error on clear water", chart, note)
    series = {"Gauge": check.gauge.density}
    if check.witnesses:
        series["Other instruments"] = check.witnessed
    means = {name: _running_mean(log, values) for name, values in series.items()}
    chart = charts.time_lines(log.clock, log.time, means, "Density (t/m³)", shaded=check.faults)
    note = "Running means. Soil and wear shift the other instruments a little."
    result.add_figure("density", "The gauge against the pumps and the vacuum", chart, note)


def _running_mean(log: Log, values: Floats) -> Floats:
    rows = max(1, len(log) // 200)
    means = pd.Series(values).rolling(rows, min_periods=1, center=True).mean()
    return np.where(np.isnan(values), np.nan, means)


STUDY = GaugeCheckStudy()
