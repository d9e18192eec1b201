"""The tables that the papers' studies have in common."""

from collections.abc import Iterable, Mapping
from typing import Any

from analytics.evaluation.bootstrap import Gain
from analytics.models.model import Model
from analytics.models.network import Network
from analytics.results.result import Columns, Result
from analytics.results.words import error_unit
from analytics.studies.regression.trial import Evaluation

GAIN_COLUMNS: Columns = {
    "gain": ("Gain", "%"),
    "gain_low": ("95% interval from", "%"),
    "gain_high": ("to", "%"),
    "verdict": "Verdict",
}
GAIN_NOTE = (
    "Errors are means over the seeds. The interval comes from a bootstrap over seeds and over "
    "blocks of held-out rows; a gain counts only if all of its interval is above zero."
)


def gain_cells(gain: Gain) -> dict[str, Any]:
    return {
        "gain": gain.percent(gain.value),
        "gain_low": gain.percent(gain.low),
        "gain_high": gain.percent(gain.high),
        "verdict": "Better" if gain.is_clear else "Worse" if gain.is_clear_loss else "Within noise",
    }


def add_gains(result: Result, held: Evaluation, pairs: Iterable[tuple[str, str]]) -> None:
    unit = error_unit(result.unit)
    columns: Columns = {
        "model": "Model",
        "mae": ("MAE", unit),
        "against": "Against",
        "against_mae": ("Its MAE", unit),
    }
    rows = [
        {"model": model, "mae": held.scores(model).mae}
        | {"against": other, "against_mae": held.scores(other).mae}
        | gain_cells(held.gain(model, other))
        for model, other in pairs
    ]
    result.add_table("gains", "Is the difference real?", columns | GAIN_COLUMNS, rows, GAIN_NOTE)


def add_settings(result: Result, models: Mapping[str, Model], settled: Mapping[str, Model]) -> None:
    rows = [{"model": name, "settings": _described(settled[name])} for name in models]
    result.add_table("settings", "Model settings", {"model": "Model", "settings": "Settings"}, rows)


def _described(model: Model) -> str:
    settings = model.model_dump(exclude={"kind", "epoch_steps", "stop_after", "changes", "betas"})
    if isinstance(model, Network):
        settings["epoch kept"] = model.stop_after
        weight = settings.pop("physics_weight")
        if model.loss == "palf":
            settings["λ"] = "adaptive" if weight is None else weight
    return ", ".join(
        name.replace("_", " ") + ("" if value is True else f" {_plain(value)}")
        for name, value in settings.items()
        if value
    )


def _plain(value: Any) -> str:
    if isinstance(value, tuple):
        return "–".join(map(str, value))
    return f"{value:.3g}" if isinstance(value, float) else str(value)
