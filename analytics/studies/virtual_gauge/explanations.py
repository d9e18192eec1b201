"""What the sensor is made of: its inputs, its laws, its blend, and what it was not shown."""

import numpy as np

from analytics.evaluation.metrics import score
from analytics.logs.log import Log
from analytics.results import charts
from analytics.results.result import Columns, Result
from analytics.results.words import (
    decimals,
    error_quantity,
    error_unit,
    listed,
    number,
    span,
)
from analytics.sensor.blend import fit_blend
from analytics.sensor.features import Features
from analytics.sensor.members import BORROWED, BORROWED_TREES
from analytics.sensor.saved import Sensor
from analytics.sensor.transfer import AS_IT_WAS
from analytics.studies.virtual_gauge.trial import Trial

# The rise in error, in %, from which an input is said to matter.
MATTERS = 3.0
INHERITED = {AS_IT_WAS, BORROWED, BORROWED_TREES}


def add_explanations(result: Result, trial: Trial, sensor: Sensor) -> None:
    if trial.verdict != "no skill":
        _add_inputs(result, sensor)
        _add_laws(result, sensor.committee.own.spec.features)
    _add_candidates(result, trial, sensor)
    if INHERITED & trial.validation.estimates.keys():
        _add_head_start(result, trial)


def add_faults(result: Result, trial: Trial, log: Log, corrected: bool) -> None:
    if trial.faults:
        kinds = listed(list(dict.fromkeys(fault.code for fault in trial.faults)))
        length = span(log.clock, log.within(trial.faults).sum() * log.step)
        fate = "Those readings were kept out of training and of the verdict"
        if corrected:
            fate = (
                "That left too little to learn from, so its error was measured and taken off "
                "before training"
            )
        result.findings.append(
            f"The gauge was faulty ({kinds}) for {length}. {fate}; the gauge check tells more."
        )


def _add_inputs(result: Result, sensor: Sensor) -> None:
    rises = 100 * (sensor.committee.own.arrays["without"] - 1)
    order = np.argsort(-rises, kind="stable")
    names, rises = [sensor.inputs[index].name for index in order], rises[order]
    if vital := [f'"{name}"' for name, rise in zip(names, rises, strict=True) if rise >= MATTERS]:
        result.findings.append(
            f"It leans most on {listed(vital[:4])}. Should the first fail, it carries on with "
            f"the rest, at an error {number(rises[0], 0)}% higher."
        )
    else:
        result.findings.append("No one input is vital: the others can make up for any of them.")
    title = "Rise in error without it (%)"
    chart = charts.bars(names, {title: rises.clip(min=0)}, "Input", title, horizontal=True)
    note = "The ridge's cross-validated RMS error when it is refitted without that one input."
    result.add_figure("importance", "Which inputs matter", chart, note)
    habits = sensor.committee.own.spec.features.habits
    rows = []
    for index, rise in zip(order, rises, strict=True):
        channel, known = sensor.inputs[index], habits[index]
        ends = sorted((end - channel.offset) / channel.scale for end in (known.low, known.high))
        extent = " to ".join(number(end, decimals([ends[1] - ends[0]])) for end in ends)
        rows.append({"input": channel.name, "range": extent, "error_rise_percent": rise})
    note = "Well outside these ranges, an input that matters has its rows flagged as unfamiliar."
    columns = {"input": "Input", "range": "Range in training"}
    result.add_table("importance", "What it was trained in", columns, rows, note)


def _add_laws(result: Result, features: Features) -> None:
    laws = [law for law in features.laws if not law.spare]
    if not laws:
        return
    channels = [rule.channel for rule in features.cleaning.channels]
    velocity = None
    if features.velocity is not None and channels[features.velocity].role == "flow_velocity":
        velocity = features.usual[features.velocity]
    columns: Columns = {
        "law": "Law",
        "inputs": "From",
        "delay": ("Ahead of the gauge", "s"),
        "distance": ("Pipe in between", "m"),
        "correlation": "Correlation",
    }
    rows = [
        {
            "law": law.name,
            "inputs": ", ".join(channels[index].name for index in sorted(law.inputs)),
            "delay": law.delay,
            "distance": velocity and round(law.delay * velocity),
            "correlation": law.correlation,
        }
        for law in laws
    ]
    note = "Fitted to this vessel. The delay is that at the usual flow, and follows the flow."
    result.add_table("laws", "The instruments that stand in for the gauge", columns, rows, note)
    if quiet := features.quiet:
        result.findings.append(
            "It re-zeroes itself on clear water, with no gauge, whenever "
            f'"{channels[quiet.input].name}" has been near zero for {quiet.hold:.0f} seconds.'
        )
    else:
        result.findings.append(
            "No input announces clear water, so the sensor cannot re-zero itself as pumps wear. "
            "Retrain it more often, or log the swing speed."
        )


def _add_candidates(result: Result, trial: Trial, sensor: Sensor) -> None:
    unit = error_unit(result.unit)
    columns: Columns = {
        "model": "Candidate",
        "mae": ("MAE", unit),
        "rmse": ("RMSE", unit),
        "weight": ("Share in the sensor tested", "%"),
        "saved_weight": ("Share in the sensor saved", "%"),
    }
    rows = [
        {"model": name}
        | score(trial.validation_measured, estimate)._asdict()
        | {
            "weight": 100 * trial.blend.weights.get(name, 0.0),
            "saved_weight": 100 * sensor.about.blend.weights.get(name, 0.0),
        }
        for name, estimate in trial.validation.estimates.items()
    ]
    note = (
        "Three blocks of the training rows, each estimated from the rows before it. The saved "
        "sensor is refitted on all rows, with the held-out ones as a fourth block."
    )
    rows.sort(key=lambda row: row["rmse"])
    result.add_table("validation", "Rolling validation", columns, rows, note)


def _add_head_start(result: Result, trial: Trial) -> None:
    opinions, wanted = trial.judged
    own = trial.validation.among(trial.validation.estimates.keys() - INHERITED)
    alone = score(wanted, fit_blend(own, trial.validation_measured).apply(opinions).estimate).mae
    gain = 100 * (1 - trial.scores.mae / alone) if alone else 0.0
    result.add_headline("mae_from_scratch", alone)
    result.add_headline("head_start_percent", gain, "Gained from the starting sensor", "%")
    errors = [error_quantity(mae, result.unit) for mae in (trial.scores.mae, alone)]
    change = f"took {gain:.0f}% off the error" if gain >= 1 else "gained nothing"
    result.findings.insert(
        1,
        f"Starting from the other sensor {change}: {errors[0]}, against {errors[1]} from this "
        "log alone.",
    )
