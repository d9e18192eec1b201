"""The candidates that compete for a share in a sensor, and how much work goes into each."""

import numpy as np
from pydantic import BaseModel, ConfigDict

from analytics.models.lstm import Lstm
from analytics.models.mlp import Mlp
from analytics.models.trees import Trees
from analytics.sensor.blend import LAWS, RIDGE, TREES
from analytics.sensor.features import LAW_EDGES, Features
from analytics.sensor.panel import Member

BORROWED, BORROWED_TREES = "Borrowed laws", "Borrowed laws + trees"
USUAL_BUDGET = 60.0
MOST_STEPS = 12


class Effort(BaseModel):
    """An amount of work. Unlike a deadline, it gives the same numbers on a busy machine."""

    model_config = ConfigDict(frozen=True)

    rows: int
    trees: int = 0
    # How many of each kind.
    networks: int = 0
    epochs: int = 1

    @classmethod
    def for_budget(cls, seconds: float) -> Effort:
        """What a study gets through in that time on two cores, with room to spare."""
        share = seconds / USUAL_BUDGET
        return cls(
            rows=round(np.clip(24_000 * share**0.7, 4000, 150_000)),
            trees=0 if seconds < 15 else round(np.clip(120 * share**0.3, 60, 300)),
            networks=0 if seconds < 45 else round(np.clip(share**0.6, 1, 5)),
            epochs=round(np.clip(12 * share**0.3, 8, 30)),
        )


def members_for(features: Features, effort: Effort, borrowing: bool) -> list[Member]:
    """Models that follow a line learn only what it leaves, so they extrapolate as it does."""
    members = [Member(name=RIDGE, line="ridge")]
    if features.laws:
        members.append(Member(name=LAWS, line="laws"))
    if borrowing:
        members.append(Member(name=BORROWED, line="borrowed"))
    kinds = ["spare" if column.spare else column.kind for column in features.columns] + ["line"]
    # A law's zero tells the hour, by which a model could learn its training log by heart.
    every = tuple(i for i, kind in enumerate(kinds) if kind not in ("spare", "zero"))
    plain = tuple(i for i, kind in enumerate(kinds) if kind in ("level", "change"))
    present = tuple(i for i, kind in enumerate(kinds) if kind == "level")

    if effort.trees:
        trees = Trees(
            window=1, lags=1, trees=effort.trees, leaves=16, learning_rate=8 / effort.trees
        )
        members.append(Member(name=TREES, model=trees, columns=plain))
        members.append(Member(name="Ridge + trees", line="ridge", model=trees, columns=every))
        if borrowing:
            members.append(Member(name=BORROWED_TREES, line="borrowed", model=trees, columns=every))
        if not features.laws:
            members.append(Member(name="Trees, no lags", model=trees, columns=present))

    shared = {"epochs": effort.epochs, "epoch_steps": (16, 100), "batch_size": 256, "loss": "mse"}
    shared |= {"learning_rate": 0.008, "betas": (0.9, 0.99)}
    mlp = Mlp.model_validate(shared | {"window": 1, "lags": 1, "weight_decay": 2})
    steps = _in_steps(features)
    shape = {"window": len(steps), "stretch": 1, "layers": 1, "width": 24, "changes": {}}
    lstm = Lstm.model_validate(shared | shape | {"weight_decay": 0.5})
    for seed in range(effort.networks):
        members += [
            Member(name="Ridge + MLP", seed=seed, line="ridge", model=mlp, columns=every),
            Member(
                name="Ridge + LSTM", seed=seed, line="ridge", model=lstm, columns=sum(steps, ())
            ),
        ]
        if not features.laws:
            loose = mlp.model_copy(update={"weight_decay": 0.2})
            members.append(Member(name="MLP, no lags", seed=seed, model=loose, columns=present))
    return members


def _in_steps(features: Features) -> list[tuple[int, ...]]:
    """The columns as a sequence, oldest windows first. The line comes with every step."""
    of_law, of_input, line = len(LAW_EDGES), len(features.ages), len(features.columns)
    laws = [n * of_law for n, law in enumerate(features.laws) if not law.spare]
    inputs = range(len(features.laws) * of_law, line, of_input)
    windows = np.unique(np.linspace(0, of_input - 1, MOST_STEPS).round().astype(int)).tolist()
    # A law's first two windows lie well ahead of its delay.
    return [
        (*(first + window + 2 for first in laws), *(first + window for first in inputs), line)
        for window in reversed(windows)
    ]
