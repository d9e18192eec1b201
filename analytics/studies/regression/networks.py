"""The networks' settings under each protocol."""

from typing import Any

from analytics.models.losses import LossName
from analytics.models.network import Network
from analytics.models.registry import model_from
from analytics.studies.regression.options import RegressionOptions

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
    "dbn": _PLAIN | {"batch_size": 800, "learning_rate": 0.001, "epochs": 200, "lags": 1},
}


def network(
    kind: str, options: RegressionOptions, loss: LossName = "mae", weight: float | None = 0.1
) -> Network:
    """Equal losses give equal settings, so that studies share the fit. No `weight` adapts it."""
    given = {"window", "epochs", "learning_rate"} | (
        {"width", "stretch"} if kind == "lstm" else set()
    )
    settings = PUBLISHED[kind] if options.published else {}
    settings = settings | options.model_dump(include=given, exclude_none=True)
    if loss == "palf" and weight != 0:
        settings |= {"loss": loss, "physics_weight": weight}
    else:
        settings |= {"loss": "mae" if loss == "palf" else loss}
    model = model_from({"kind": kind} | settings)
    assert isinstance(model, Network)
    return model
