"""The charts that the papers' studies have in common. All show the first seed."""

from collections.abc import Mapping, Sequence

import numpy as np

from analytics.results import charts
from analytics.results.result import Chart, Result
from analytics.results.words import channel_title, error_unit, titled
from analytics.studies.regression.trial import Evaluation

LOSS_NOTE = "Losses are in standard deviations of the target."


def target_title(result: Result) -> str:
    return channel_title(result.target, result.unit)


def error_title(result: Result, text: str) -> str:
    return titled(text, error_unit(result.unit))


def sequence(result: Result, held: Evaluation, *models: str, rows: slice = slice(None)) -> Chart:
    series = {"Measured": held.measured} | held.first(*models)
    shown = {name: values[rows] for name, values in series.items()}
    return charts.time_lines(held.log.clock, held.time[rows], shown, target_title(result))


def add_estimates(result: Result, held: Evaluation, *models: str, note: str = "") -> None:
    title = "Measured and estimated, on held-out rows"
    result.add_figure("estimates", title, sequence(result, held, *models), note)


def errors(result: Result, held: Evaluation, *models: str, absolute: bool = False) -> Chart:
    series = {name: values - held.measured for name, values in held.first(*models).items()}
    if absolute:
        series = {name: np.abs(values) for name, values in series.items()}
    title = error_title(result, "Absolute error" if absolute else "Estimated − measured")
    return charts.time_lines(held.log.clock, held.time, series, title)


def agreement(result: Result, held: Evaluation, *models: str) -> Chart:
    clouds = {name: (held.measured, values) for name, values in held.first(*models).items()}
    titles = titled("Measured", result.unit), titled("Estimated", result.unit)
    return charts.scatter(clouds, *titles, diagonal=True)


def losses(curves: Mapping[str, Sequence[float] | None]) -> Chart:
    """Curves by epoch. One is absent where the validation rows had no reading."""
    drawn = {name: values for name, values in curves.items() if values}
    epochs = np.arange(1, max(map(len, drawn.values()), default=0) + 1)
    return charts.lines(epochs, drawn, "Epoch", "Loss (standardised)")


def learning(held: Evaluation, model: str) -> Chart:
    history = held.histories[model]
    return losses({"Training": history["training"], "Validation": history.get("validation")})
