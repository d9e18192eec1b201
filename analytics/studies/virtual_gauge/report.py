"""The head of the sensor study's report: the verdict, and the record on held-out rows."""

import numpy as np
import pandas as pd

from analytics.evaluation.metrics import MEAN, add_metrics_table
from analytics.logs.channels.roles import is_dredger
from analytics.production.states import pumping
from analytics.results import charts
from analytics.results.result import Chart, Result
from analytics.results.words import (
    error_quantity,
    error_unit,
    listed,
    number,
    quoted,
    span,
    titled,
)
from analytics.selection.mechanism import Screening
from analytics.sensor.opinions import FLAGS
from analytics.sensor.saved import Sensor
from analytics.studies.regression.figures import error_title, target_title
from analytics.studies.virtual_gauge.trial import Trial

SENSOR = "Sensor"
CLOSE_UP_ROWS = 300
SLOW_PARTS = 25


def report(trial: Trial, sensor: Sensor, screening: Screening) -> Result:
    result = Result(
        title="Virtual gauge",
        target=trial.target.name,
        unit=trial.target.unit,
        findings=[_verdict(trial, sensor), _interval(trial)],
        inputs=screening.candidates,
        excluded=screening.excluded,
    )
    if screening.leaks:
        leaks = quoted(screening.leaks)
        result.findings.insert(
            1,
            f"The inputs that were asked for include {leaks}, derived from the target or its "
            "gauge. These figures will not hold on the day that the gauge fails.",
        )
    unit = error_unit(result.unit)
    result.add_headline("mae", trial.scores.mae, "Mean error", unit)
    result.add_headline("rmse", trial.scores.rmse, "RMS error", unit)
    result.add_headline("r2", trial.scores.r2, "R²")
    result.add_headline("coverage", trial.coverage)
    result.add_headline("coverage_percent", 100 * trial.coverage, "Inside the 90% interval", "%")
    if np.isfinite(trial.measured).any():
        _add_charts(result, trial)
    estimates = {SENSOR: trial.estimates.estimate} | trial.held_out.estimates
    add_metrics_table(result, trial.measured, estimates)
    if trial.log.within(trial.faults).any():
        result.table_layouts["metrics"].note += " The gauge's faulty readings count here."
    return result


def _verdict(trial: Trial, sensor: Sensor) -> str:
    def error(value: float) -> str:
        return error_quantity(value, trial.target.unit)

    where = "In rolling validation (the held-out rows have too few healthy readings)"
    if trial.is_tested:
        length = span(trial.log.clock, trial.log.time[-1] - trial.log.time[0] + trial.log.step)
        where = f"On the last {length}, which it never saw"
    own, mean = trial.scores, trial.scores_of_mean
    if trial.verdict == "no skill":
        (baseline,) = sensor.about.blend.weights
        stand_in = "the training mean" if baseline == MEAN else baseline.lower()
        return (
            f'No skill: the other channels do not reliably tell "{trial.target.name}". {where}, '
            f"the RMS error was {error(own.rmse)}, against {error(mean.rmse)} for the training "
            f"mean. The saved sensor falls back to the best baseline, {stand_in}."
        )
    advice = "" if trial.verdict == "fit for use" else " Use it for trends, not for billing."
    if trial.is_brief:
        advice += " It takes a longer log to show more."
    return (
        f"{trial.verdict.capitalize()}. {where}, this sensor was on average within "
        f"{error(own.mae)} of the measured value; guessing the training mean is off by "
        f"{error(mean.mae)}.{advice}"
    )


def _interval(trial: Trial) -> str:
    estimates = trial.estimates
    half = float(np.median(estimates.upper - estimates.estimate))
    sentence = (
        f"Its 90% interval, typically ±{error_quantity(half, trial.target.unit)}, held "
        f"{trial.coverage:.0%} of those readings."
    )
    shares = np.bincount(estimates.flag, minlength=len(FLAGS)) / len(estimates.flag)
    flags = [
        f"{number(100 * share, 1)}% of the rows ({flag})"
        for flag, share in zip(FLAGS, shares, strict=True)
        if flag and share >= 0.0005
    ]
    return sentence + (f" It was widened on {listed(flags)}." if flags else "")


def _add_charts(result: Result, trial: Trial) -> None:
    log, estimates = trial.log, trial.estimates

    def against_time(rows: slice) -> Chart:
        time = log.time[rows]
        return charts.time_lines(
            log.clock,
            time,
            {"Measured": trial.measured[rows], SENSOR: estimates.estimate[rows]},
            target_title(result),
            band=("90% interval", estimates.lower[rows], estimates.upper[rows]),
            shaded=[
                fault.model_copy(update={"start": max(fault.start, time[0])})
                for fault in trial.faults
                if fault.end >= time[0] and fault.start <= time[-1]
            ],
        )

    result.add_figure(
        "held_out", "Sensor against measurement, held-out rows", against_time(slice(None))
    )
    # Soil that settles in a stopped line is read by the gauge, but is no volume.
    flowing = trial.healthy & (pumping(log) if is_dredger(log) else True)
    errors = pd.Series(np.where(flowing, estimates.estimate - trial.measured, np.nan))
    rows = max(1, len(log) // SLOW_PARTS)
    slow = {SENSOR: errors.rolling(rows, min_periods=(rows + 1) // 2, center=True).mean()}
    chart = charts.time_lines(
        log.clock, log.time, slow, error_title(result, "Estimated − measured")
    )
    note = f"The mean over {span(log.clock, rows * log.step)}: the error that does not average out."
    result.add_figure("slow_error", "Slow error", chart, note)
    # The stretch is the one in which the target is liveliest, whatever the sensor made of it.
    length = max(CLOSE_UP_ROWS, 0 if log.clock.kind == "rows" else round(900 / log.step))
    sound = np.where(trial.healthy, trial.measured, np.nan)
    moves = np.nan_to_num(np.abs(np.diff(sound, prepend=np.nan)))
    starts = np.arange(0, len(log), length)
    start = starts[np.argmax(np.add.reduceat(np.sqrt(moves), starts))]
    result.add_figure(
        "close_up",
        "Close up: the liveliest stretch",
        against_time(slice(start, start + length)),
        half=True,
    )
    cloud = {SENSOR: (sound, estimates.estimate)}
    titles = titled("Measured", result.unit), titled("Estimated", result.unit)
    result.add_figure(
        "agreement", "Agreement", charts.scatter(cloud, *titles, diagonal=True), half=True
    )
