"""The models' settings under each protocol."""

from typing import Any

from analytics.models.losses import LossName
from analytics.models.model import Model
from analytics.models.network import Network
from analytics.models.registry import MODELS, model_from
from analytics.models.ridge import Ridge
from analytics.studies.regression.setup import Setup

# Plain Adam to the last epoch, with an epoch as long as the log asks for.
_PLAIN = {
    "anneal": False,
    "epoch_steps": (8, 1000),
    "weight_decay": 0.0,
    "epochs": 100,
    "betas": (0.9, 0.999),
}
# Table 3 of the physics-assisted paper. It gives no width, and the other paper gives nothing.
PUBLISHED: dict[str, dict[str, Any]] = {
    "lstm": _PLAIN
    | {"batch_size": 50, "learning_rate": 0.01, "rate_decay": 1e-4, "relu": True}
    | {"width": 64, "stretch": 20, "changes": {}},
    "mlp": _PLAIN | {"batch_size": 50, "learning_rate": 0.001, "weight_decay": 0.001, "lags": 1},
    "dbn": _PLAIN
    | {"batch_size": 800, "learning_rate": 0.001, "epochs": 200, "lags": 1}
    | {"pretraining_epochs": 10},
}
DEPLOYABLE_LSTM: dict[str, Any] = {
    "layers": 1,
    "staggered": True,
    "conditioned": True,
    "late": None,
    "learning_rate": 0.03,
    "weight_decay": 0.05,
}
# An LSTM's step scores at least this many rows, however few each sample has.
ROWS_A_STEP = 160


def network(kind: str, setup: Setup, loss: LossName = "mae", weight: float | None = 0.1) -> Network:
    """Equal losses give equal settings, so that studies share the fit. No `weight` adapts it."""
    options, given = setup.options, {"epochs", "learning_rate"}
    settings: dict[str, Any] = {"window": setup.window}
    if kind == "lstm":
        given |= {"width", "stretch"}
        stretch = options.stretch or max(10, setup.window // 2)
        batch_size = max(16, ROWS_A_STEP // stretch)
        settings |= {"stretch": stretch, "batch_size": batch_size}
    if options.published:
        settings |= PUBLISHED[kind]
    elif kind == "lstm":
        settings |= DEPLOYABLE_LSTM
    settings |= options.model_dump(include=given, exclude_none=True)
    if loss == "palf" and weight != 0:
        settings |= {"loss": loss, "physics_weight": weight}
    else:
        settings |= {"loss": "mae" if loss == "palf" else loss}
    model = model_from({"kind": kind} | settings)
    assert isinstance(model, Network)
    return model


def ridge(setup: Setup) -> dict[str, Model]:
    """The baseline that costs next to nothing, for studies with many fits."""
    return {"Ridge": Ridge(window=setup.window)}


def baselines(setup: Setup) -> dict[str, Model]:
    """Every registered model that is not one of the papers' networks, under its class's name."""
    others = (kind for kind in MODELS if kind not in PUBLISHED)
    models = (model_from({"kind": kind, "window": setup.window}) for kind in others)
    return {type(model).__name__: model for model in models}
