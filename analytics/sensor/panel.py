"""A panel: one table of features, and the candidates that each estimate the target from it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from analytics.arrays import Floats, Indices, Mask
from analytics.evaluation.metrics import MEAN
from analytics.models.model import Trained, Weights
from analytics.models.registry import AnyModel
from analytics.sensor.features import MOST_INPUTS, Features, Signals
from analytics.sensor.linear import reads
from analytics.sensor.opinions import Opinions, within
from analytics.sensor.tempo import Tempo
from analytics.sensor.windows import previous

FEATURE_LIMIT = 8.0
# Added to the error of a reserve that lacks an input, so that it is never chosen.
OUT_OF_REACH = 1e6
# The share of its range by which an input leaves that range before its row is flagged.
UNFAMILIAR = 0.25
# Laws that part by more than this share of a water curve do so by a fault, and not by the soil.
MOST_DISCORD = 0.12
# In standard deviations of the target. Less than this in a stopped line is only noise.
LEAST_IN_PIPE = 0.3
# Likewise. With no flow meter, a line that has grown since training passes for soil.
LINE_CHANGE = 0.1

# Runs a model on the rows of a table.
Runner = Callable[[Trained, Floats], Floats]


class Member(BaseModel):
    """A straight line through the features, a model of them, or a model of what a line left."""

    model_config = ConfigDict(frozen=True)

    # Members of one name differ in their seed, and are averaged.
    name: str
    seed: int = 0
    line: Literal["laws", "ridge", "borrowed"] | None = None
    model: AnyModel | None = None
    columns: tuple[int, ...] = Field((), max_length=2000)

    @property
    def prefix(self) -> str:
        """What the names of its arrays start with."""
        return f"{self.name}/{self.seed}/"


class PanelSpec(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    features: Features
    # The target is `(level + spread · estimate) · carrier`, with `idle` as the estimate in a stop.
    level: float
    spread: float
    idle: float
    # The least estimate. A pump that is running down can read far thinner than water.
    floor: float | None = None
    # Whether soil that is caught in the line by a stop is followed to the gauge.
    drains: bool = False
    tempo: Tempo | None = None
    # Inputs whose last reading, for one row, is a better guess than doing without them.
    bridged: tuple[int, ...] = Field((), max_length=MOST_INPUTS)
    mean: float
    members: tuple[Member, ...] = Field(max_length=40)


def run_in_numpy(trained: Trained, table: Floats) -> Floats:
    steps, lasts = unrolled(table, trained.model.window)
    return trained.predict(steps, [slice(0, len(steps))], lasts)


def unrolled(table: Floats, window: int) -> tuple[Floats, Indices]:
    """Each row as `window` rows of its own, which is how an LSTM reads it; and the last of each."""
    return table.reshape(len(table) * window, -1), np.arange(
        window - 1, len(table) * window, window
    )


@dataclass(frozen=True)
class Panel:
    spec: PanelSpec
    arrays: Weights

    def opinions(
        self,
        time: Floats,
        columns: Sequence[Floats],
        every_row: Indices,
        rows: Indices,
        run: Runner = run_in_numpy,
    ) -> Opinions:
        """Where a needed input is absent, the best reserve answers for every member."""
        spec, arrays, features = self.spec, self.arrays, self.spec.features
        signals = features.signals(time, columns, every_row)
        absent = features.absent(signals, rows, spec.bridged)
        raw = features.table(signals, every_row, rows)
        table = self.standardised(raw, absent)
        # The full panel comes first whenever it can run, however the ridge's errors fell.
        ranks = np.concatenate([0 * arrays["errors"][:1], arrays["errors"][1:]])
        reserve = np.argmin(np.where(absent, OUT_OF_REACH, 0.0) @ arrays["needs"].T + ranks, axis=1)
        slopes = arrays["slopes"][reserve]
        ridge = np.sum(table * slopes[:, :-1], axis=1) + slopes[:, -1]

        stopped = signals.stopped[rows]
        carrier = signals.pace[rows] if features.carried else 1.0
        idle: Floats | float = spec.idle
        if spec.drains:
            in_pipe = features.left_in_pipe(signals, rows)
            idle = np.where(in_pipe > LEAST_IN_PIPE, in_pipe, idle)
        estimates: dict[str, Floats] = {}
        for name in dict.fromkeys(member.name for member in spec.members):
            alike = [self._estimate(m, table, ridge, run) for m in spec.members if m.name == name]
            estimate = np.where(reserve > 0, ridge, sum(alike[1:], alike[0]) / len(alike))
            if spec.floor is not None:
                estimate = np.maximum(estimate, spec.floor)
            estimate = np.where(stopped, idle, estimate)
            estimates[name] = (spec.level + spec.spread * estimate) * carrier
        estimates[MEAN] = 0 * ridge + spec.mean

        rise, scale = np.where(stopped, idle - spec.idle, ridge), spec.spread * carrier
        handicap = self._handicap(reserve, rise, absent)
        novelty = self._novelty(signals, absent, rows)
        if features.laws:
            discord = np.where(stopped | (reserve > 0), 0.0, features.discord(raw))
            novelty = np.maximum(novelty, discord / MOST_DISCORD - 1)
        unfamiliar = novelty > UNFAMILIAR
        if spec.tempo:
            staleness = np.where(stopped, 0.0, spec.tempo.staleness((time - previous(time))[rows]))
            handicap, unfamiliar = np.sqrt(handicap**2 + staleness**2), unfamiliar | (staleness > 0)
        flag = np.maximum(self._fault(signals, absent, rows), np.where(unfamiliar, 1, 0))
        return Opinions(estimates, rise * scale, handicap * scale, novelty, flag)

    def standardised(self, table: Floats, absent: Mask) -> Floats:
        """A feature of an absent input takes its training mean."""
        features = self.spec.features
        made_from = reads(features.columns, len(features.habits)).astype(float)
        table = (table - self.arrays["centre"]) / self.arrays["scale"]
        blind = np.where(absent, 1.0, 0.0) @ made_from > 0.5
        bounded: Floats = np.where(blind, 0.0, np.clip(table, -FEATURE_LIMIT, FEATURE_LIMIT))
        return bounded

    def keeping(self, names: Sequence[str]) -> Panel:
        """Without the other members and their weights."""
        members = tuple(member for member in self.spec.members if member.name in names)
        arrays = {
            key: array
            for key, array in self.arrays.items()
            if "/" not in key or key.split("/")[0] in names
        }
        return Panel(self.spec.model_copy(update={"members": members}), arrays)

    def _estimate(self, member: Member, table: Floats, ridge: Floats, run: Runner) -> Floats:
        line = line_of(member, self.arrays, table, ridge)
        if member.model is None:
            return line
        weights = within(self.arrays, member.prefix)
        return line + run(Trained(member.model, weights), model_inputs(member, table, line))

    def _handicap(self, reserve: Indices, rise: Floats, absent: Mask) -> Floats:
        errors, features = self.arrays["errors"], self.spec.features
        added: Floats = np.maximum(errors[reserve] ** 2 - errors[:1] ** 2, 0.0)
        if features.velocity is not None:
            flow = features.habits[features.velocity]
            guessed = rise * (flow.high - flow.low) / flow.usual / 6 * features.carried
            added = added + np.where(absent[:, features.velocity], guessed**2 + LINE_CHANGE**2, 0.0)
        return np.sqrt(added)

    def _novelty(self, signals: Signals, absent: Mask, rows: Indices) -> Floats:
        """The furthest that an input which the panel needs is outside its range."""
        features = self.spec.features
        # The laws hold some way beyond what a short log happened to show.
        narrowest = 0.5 if features.laws else 0.05
        excess = [
            habits.excess(values[rows], narrowest)[:, None]
            for habits, values in zip(features.habits, signals.values, strict=True)
        ]
        counted = np.where(absent, 0.0, np.concatenate(excess, axis=1)) * self.arrays["needs"][:1]
        furthest: Floats = np.where(signals.stopped[rows], 0.0, np.max(counted, axis=1))
        return furthest

    def _fault(self, signals: Signals, absent: Mask, rows: Indices) -> Indices:
        """The highest of the FLAGS that an absent input earns."""
        flag = 0 * rows
        for index, each in enumerate(signals.inputs):
            fault = np.where(absent[:, index], np.where(each.frozen[rows], 2, 1), 0)
            flag = np.maximum(flag, np.where(each.missing[rows], 3, fault))
        return flag


def line_of(member: Member, arrays: Weights, table: Floats, ridge: Floats) -> Floats:
    if member.line in ("ridge", None):
        return ridge if member.line else 0 * ridge
    slopes = arrays[f"line:{member.line}"]
    line: Floats = table @ slopes[:-1] + slopes[-1:]
    return line


def model_inputs(member: Member, table: Floats, line: Floats) -> Floats:
    """The line's estimate is the column after the table's last."""
    return np.take(np.concatenate([table, line[:, None]], axis=1), member.columns, axis=1)
