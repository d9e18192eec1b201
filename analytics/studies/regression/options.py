"""The options of the papers' studies."""

from typing import Literal

from pydantic import Field

from analytics.studies.options import StudyOptions

REPEATS = "How many seeds each network is trained with. A winner must win across them."
MOST_ROWS = (
    "A log with more readings of the target is studied on evenly spread stretches that hold this "
    "many. The saved model is still refitted on all rows."
)


class RegressionOptions(StudyOptions):
    seeds: int = Field(3, ge=1, le=20, title="Repeats", description=REPEATS)
    window: int | None = Field(
        None,
        ge=1,
        le=500,
        title="Window (rows)",
        description="How many rows a model looks back on. Left empty: 20, or more on a fast "
        "dredger log, to reach back half a minute.",
    )
    width: int | None = Field(
        None, ge=1, le=256, title="LSTM width", description="Left empty: 32, or 64 as published."
    )
    epochs: int | None = Field(
        None, ge=1, le=1000, title="Epochs", description="Left empty: the protocol's own."
    )
    learning_rate: float | None = Field(
        None, ge=1e-6, le=1, title="Learning rate", description="Left empty: the protocol's own."
    )
    stretch: int | None = Field(
        None,
        ge=1,
        le=200,
        title="Rows scored per window",
        description="An LSTM learns from this many rows in one pass. 1 is the textbook loop, "
        "and much slower. Left empty: the protocol's own.",
    )
    variance_threshold: float = Field(
        0.97,
        ge=0.5,
        le=1,
        title="Variance threshold",
        description="The share of the variance that the principal components must hold.",
    )
    max_inputs: int = Field(
        20, ge=1, le=500, title="Most inputs", description="How many channels may be chosen."
    )
    most_rows: int | None = Field(
        120_000, ge=1000, le=10**9, title="Most rows", description=MOST_ROWS
    )

    @property
    def published(self) -> bool:
        return self.protocol == "published"


class LossOptions(RegressionOptions):
    loss: Literal["mae", "mse", "rmse", "mape"] = Field(
        "mae", title="Loss", description="The error that the networks are trained to lower."
    )


class PhysicsOptions(RegressionOptions):
    train_fraction: float = Field(
        0.8,
        ge=0.1,
        le=0.95,
        title="Training share",
        description=StudyOptions.model_fields["train_fraction"].description,
    )
    physics_weight: float = Field(
        0.1,
        ge=0,
        le=100,
        title="Physics weight λ",
        description="In the physics-assisted loss, PALF = Loss_u + λ·Loss_r.",
    )
