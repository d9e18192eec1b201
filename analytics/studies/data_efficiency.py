"""How the error, and the gain from physics, change with the number of rows to learn from."""

from dataclasses import replace
from typing import Annotated, Any

from pydantic import Field

from analytics.evaluation.metrics import MEAN, add_metrics_table
from analytics.evaluation.splits import FEWEST_ROWS, split_around
from analytics.models.model import Model
from analytics.results import charts
from analytics.results.result import Columns, Result
from analytics.results.words import error_unit, listed
from analytics.studies.options import CommaSeparated
from analytics.studies.regression import figures, findings, palf
from analytics.studies.regression.models import network, ridge
from analytics.studies.regression.options import PhysicsOptions
from analytics.studies.regression.physics import missing_for_physics
from analytics.studies.regression.setup import Setup
from analytics.studies.regression.study import PhysicsStudy
from analytics.studies.regression.tables import GAIN_COLUMNS, GAIN_NOTE, gain_cells
from analytics.studies.regression.trial import Evaluation, Trial

PLAIN, ASSISTED = "LSTM", "PA-LSTM"


class EfficiencyOptions(PhysicsOptions):
    sizes: Annotated[list[Annotated[int, Field(ge=50, le=10**8)]], CommaSeparated] = Field(
        [1000, 3000, 5000, 7000, 9000, 11000],
        min_length=1,
        max_length=12,
        title="Training sizes (rows)",
        description="Scaled down together if the log has too few rows before the held-out period.",
    )


class DataEfficiency(PhysicsStudy[EfficiencyOptions]):
    kind = "data-efficiency"
    title = "Data efficiency"
    question = "How much data does a model need, and does physics help most when there is little?"
    options = EfficiencyOptions
    featured = ("target", "protocol", "sizes")

    def trials(self, setup: Setup[EfficiencyOptions]) -> list[Trial]:
        """Largest first. Each learns from the rows just before the one held-out period."""
        options, split, gap = setup.options, setup.split(), setup.gap()
        models: dict[str, Model] = {
            PLAIN: network("lstm", setup),
            **ridge(setup),
        }
        if not missing_for_physics(setup.log):
            models = {ASSISTED: network("lstm", setup, "palf", options.physics_weight), **models}
        end = split.validation[1]
        scale = min(1, end / max(options.sizes))
        fewest = min(end, 2 * gap + 4 * FEWEST_ROWS)
        sizes = sorted({max(fewest, round(size * scale)) for size in options.sizes}, reverse=True)
        largest, *smaller = (
            Trial(split_around([(end - size, end)], split.test, gap), models, f"{size:,} rows")
            for size in sizes
        )
        return [largest, *(trial for trial in smaller if trial.is_measured(setup))]

    def report(
        self, result: Result, setup: Setup[EfficiencyOptions], trials: dict[str, Evaluation]
    ) -> Evaluation:
        by_size = dict(reversed(trials.items()))
        largest, main = next(iter(trials.items()))
        lead = self.lead(main)
        networks = [name for name in (PLAIN, ASSISTED) if name in main.estimates]
        result.findings += [_trend(result, by_size, lead), findings.verdict(result, main, lead)]
        if ASSISTED in networks:
            result.findings += [_physics_gain(by_size), *palf.physics_finding(result, main)]
        else:
            result.findings.append(
                f"Only the plain LSTM was trained. {missing_for_physics(setup.log)}"
            )
        if main.training_rows < max(setup.options.sizes):
            result.findings.append(
                f"The sizes were scaled to the {largest} before the held-out period."
            )
        findings.add_scores(result, main, lead)

        _add_sizes(result, by_size, networks)
        for number, (size, held) in enumerate(by_size.items(), 1):
            result.add_figure(
                f"estimates_{number}",
                f"From {size}: measured and estimated",
                figures.sequence(result, held, *networks),
                half=True,
            )
            result.add_figure(
                f"agreement_{number}",
                f"From {size}: estimated against measured",
                figures.agreement(result, held, *networks),
                half=True,
            )
        estimates = {
            f"{name} ({size})": held.estimates[name]
            for size, held in by_size.items()
            for name in (*networks, "Ridge")
        }
        estimates[MEAN] = main.estimates[MEAN]
        add_metrics_table(result, main.measured, estimates)
        return replace(main, estimates=estimates)


def _trend(result: Result, by_size: dict[str, Evaluation], model: str) -> str:
    maes = {size: findings.error(result, held.scores(model).mae) for size, held in by_size.items()}
    sizes, main = list(by_size), [*by_size.values()][-1]
    if not main.has_skill(model):
        return f"Even from {sizes[-1]}, {model} is useless: no better than the training mean."
    enough = next(
        size for size, held in by_size.items() if not main.gain_over_trial(model, held).is_clear
    )
    level = (
        "it was still falling at the largest size"
        if enough == sizes[-1]
        else f"beyond {enough}, more data brought no clear gain"
    )
    if len(sizes) == 1:
        return f"From {sizes[0]}, the MAE of {model} was {maes[sizes[0]]}."
    return (
        f"The MAE of {model} went from {maes[sizes[0]]} with {sizes[0]} to {maes[sizes[-1]]} with "
        f"{sizes[-1]}; {level}."
    )


def _physics_gain(by_size: dict[str, Evaluation]) -> str:
    gains = {size: held.squared_gain(ASSISTED, PLAIN) for size, held in by_size.items()}
    helped = [f"{size} (by {g.percent(g.value):.0f}%)" for size, g in gains.items() if g.is_clear]
    if not helped:
        return "The physics-assisted loss brought no gain beyond the noise at any size."
    rest = ", and brought no clear gain at the other sizes" if len(helped) < len(gains) else ""
    return f"The physics-assisted loss clearly lowered the MSE with {listed(helped)}{rest}."


def _add_sizes(result: Result, by_size: dict[str, Evaluation], networks: list[str]) -> None:
    unit = f"({error_unit(result.unit)})²" if result.unit else ""
    columns: Columns = {"size": "Training rows"}
    rows: list[dict[str, Any]] = [{"size": held.training_rows} for held in by_size.values()]
    mses = {name: [held.scores(name).mse for held in by_size.values()] for name in networks}
    for name in networks:
        columns |= {f"mse_{name}": (f"MSE of {name}", unit), f"r2_{name}": f"R² of {name}"}
        for row, held in zip(rows, by_size.values(), strict=True):
            row |= {f"mse_{name}": held.scores(name).mse, f"r2_{name}": held.scores(name).r2}
    line = None
    if ASSISTED in networks:
        columns |= GAIN_COLUMNS
        for row, held in zip(rows, by_size.values(), strict=True):
            row |= gain_cells(held.squared_gain(ASSISTED, PLAIN))
        line = ("Gain from physics (%)", [row["gain"] for row in rows])
    chart = charts.bars(list(by_size), mses, "Training size", f"MSE {unit}".strip(), line=line)
    result.add_figure("sizes", "Error at each training size", chart, "Means over the seeds.")
    result.add_table(
        "sizes", "Each training size, on the same held-out rows", columns, rows, GAIN_NOTE
    )


STUDY = DataEfficiency()
