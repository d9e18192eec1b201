"""Sweeps λ, or another setting of the LSTM, and chooses its value on the validation rows."""

from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, ValidationError, model_validator

from analytics.errors import InputError
from analytics.evaluation.metrics import add_metrics_table, mean_score
from analytics.logs.channels.readings import measured
from analytics.models.model import Model
from analytics.results import charts
from analytics.results.result import Columns, Result
from analytics.results.words import error_unit, number
from analytics.studies.options import CommaSeparated
from analytics.studies.regression import figures, findings, palf
from analytics.studies.regression.models import network, ridge
from analytics.studies.regression.options import PhysicsOptions
from analytics.studies.regression.physics import missing_for_physics
from analytics.studies.regression.setup import Setup
from analytics.studies.regression.study import PhysicsStudy
from analytics.studies.regression.tables import GAIN_COLUMNS, GAIN_NOTE, gain_cells
from analytics.studies.regression.trial import Evaluation, Trial

ADAPTIVE = "LSTM (adaptive λ)"
# Each parameter's option, its name on the page, and the values tried unless others are given.
SWEEPS: dict[str, tuple[str, str, list[float]]] = {
    "lambda": ("physics_weight", "λ", [0, 0.001, 0.01, 0.1, 0.5, 1, 3, 10]),
    "window": ("window", "window", [5, 10, 20, 40]),
    "width": ("width", "width", [8, 16, 32, 64]),
    "learning_rate": ("learning_rate", "learning rate", [0.001, 0.003, 0.01, 0.03]),
}


class SweepOptions(PhysicsOptions):
    parameter: Literal["lambda", "window", "width", "learning_rate"] = Field(
        "lambda", title="Parameter", description="The setting to sweep."
    )
    values: Annotated[list[float], CommaSeparated] = Field(
        [], max_length=20, title="Values", description="Left empty: a usual range, for λ 0 to 10."
    )

    @model_validator(mode="after")
    def _values_suit_the_parameter(self) -> Self:
        try:
            self.variants()
        except ValidationError as invalid:
            problem = invalid.errors()[0]
            raise ValueError(
                f"values has {problem['input']:g}, which is no {self.parameter}: {problem['msg']}"
            ) from None
        return self

    def variants(self) -> dict[str, PhysicsOptions]:
        """These options at each value, smallest first. A sweep of λ always starts from none."""
        option, name, usual = SWEEPS[self.parameter]
        values = {*(self.values or usual), *([0] if self.parameter == "lambda" else [])}
        shared = self.model_dump(exclude={"parameter", "values"})
        return {
            f"LSTM ({name} = {v:g})": PhysicsOptions(**shared | {option: v}) for v in sorted(values)
        }


class LambdaSweep(PhysicsStudy[SweepOptions]):
    kind = "lambda-sweep"
    title = "Sweep of λ and other settings"
    question = "How much weight should physics get, and how much do the other settings matter?"
    options = SweepOptions
    featured = ("target", "protocol", "parameter", "values")

    def trials(self, setup: Setup[SweepOptions]) -> list[Trial]:
        options, missing = setup.options, missing_for_physics(setup.log)
        if missing and options.parameter == "lambda":
            raise InputError(f"{missing} The window, width and learning rate can be swept without.")
        models: dict[str, Model] = {
            name: network(
                "lstm",
                Setup(setup.data, variant, setup.target, setup.paper),
                "mae" if missing else "palf",
                variant.physics_weight,
            )
            for name, variant in options.variants().items()
        }
        if options.parameter == "lambda":
            models[ADAPTIVE] = network("lstm", setup, "palf", None)
        split = setup.split(max(model.window for model in models.values()))
        if np.isnan(measured(setup.log, setup.target.name)[split.validation_rows]).all():
            raise InputError(
                "The target has no readings in the validation rows, so no value can be chosen. "
                "Change the training share."
            )
        return [Trial(split, models | ridge(setup))]

    def lead(self, main: Evaluation) -> str:
        errors = _validation_errors(main)
        return min(errors, key=errors.__getitem__)

    def report(
        self, result: Result, setup: Setup[SweepOptions], trials: dict[str, Evaluation]
    ) -> Evaluation:
        (held,) = trials.values()
        options, chosen = setup.options, self.lead(held)
        option, title, _ = SWEEPS[options.parameter]
        first = next(iter(held.estimates))
        result.findings += [_verdict(held, chosen, first), findings.verdict(result, held, chosen)]
        findings.add_scores(result, held, chosen)
        values = {name: getattr(each, option) for name, each in options.variants().items()}
        if weights := held.histories.get(ADAPTIVE, {}).get("physics_weight"):
            values[ADAPTIVE] = weights[-1]
            result.findings += [
                f"Left to adapt, λ ended at {number(weights[-1])}. "
                f"{findings.against(held, ADAPTIVE, first)}",
                *palf.physics_finding(result, held),
            ]
        result.add_headline("chosen", values[chosen], f"Chosen {title}")

        _add_sweep(result, held, title, values, chosen)
        figures.add_estimates(result, held, chosen)
        if weights:
            chart = charts.lines(np.arange(1, len(weights) + 1), {ADAPTIVE: weights}, "Epoch", "λ")
            note = (
                "After each epoch λ is set to Loss_u / Loss_r, so the term that is harder to "
                "meet counts less."
            )
            result.add_figure("adaptive", "Adaptive weighting", chart, note)
        add_metrics_table(result, held.measured, held.estimates)
        return held


def _validation_errors(held: Evaluation) -> dict[str, float]:
    return {
        name: mean_score(held.validation_measured, estimates).mae
        for name, estimates in held.validation.items()
        if name != "Ridge"
    }


def _verdict(held: Evaluation, chosen: str, first: str) -> str:
    if chosen == first:
        return f"The validation rows chose {chosen}: higher values brought no gain."
    gain = held.gain(chosen, first)
    return (
        f"The validation rows chose {chosen}. On held-out rows that brought "
        f"{'a clear gain' if gain.is_clear else 'no clear gain'} over {first}: "
        f"{findings.change(gain)}."
    )


def _add_sweep(
    result: Result, held: Evaluation, title: str, values: dict[str, float], chosen: str
) -> None:
    validation = _validation_errors(held)
    series = {
        "Validation rows": list(validation.values()),
        "Held-out rows": [held.scores(name).mae for name in validation],
    }
    ticks = ["Adaptive" if name == ADAPTIVE else f"{values[name]:g}" for name in validation]
    chart = charts.bars(ticks, series, title, figures.error_title(result, "MAE"))
    result.add_figure(
        "sweep",
        "Error at each value",
        chart,
        "Means over the seeds. Only the validation rows choose.",
    )
    first = next(iter(validation))
    rows: list[dict[str, Any]] = [
        {"model": name, "value": values[name], "chosen": name == chosen, "validation_mae": error}
        | held.scores(name)._asdict()
        | (gain_cells(held.gain(name, first)) if name != first else dict.fromkeys(GAIN_COLUMNS))
        for name, error in validation.items()
    ]
    unit = error_unit(result.unit)
    columns: Columns = {
        "model": "Setting",
        "chosen": "Chosen",
        "validation_mae": ("Validation MAE", unit),
        "mae": ("Held-out MAE", unit),
    }
    result.add_table(
        "sweep", f"Each value against {first}", columns | GAIN_COLUMNS, rows, GAIN_NOTE
    )


STUDY = LambdaSweep()
