"""Trains a panel: the ridge and its reserves, the laws alone, trees and networks."""

from dataclasses import replace

import numpy as np
from pydantic import BaseModel, ConfigDict

from analytics.arrays import Floats
from analytics.errors import InputError
from analytics.models.mlp import Mlp
from analytics.models.model import Examples
from analytics.models.trees import Trees
from analytics.models.windows import centre_and_spread, thinned
from analytics.progress import Progress
from analytics.sensor.blend import LAWS, RIDGE, TREES
from analytics.sensor.design import Design
from analytics.sensor.features import Features
from analytics.sensor.linear import Sums, fit_reserves
from analytics.sensor.panel import Member, Panel, PanelSpec, line_of, model_inputs

FEWEST_ROWS = 20
BORROWED, BORROWED_TREES = "Borrowed laws", "Borrowed laws + trees"
# For a thousand rows.
BORROWED_PENALTIES = {"law": 1.0, "zero": 100.0, "level": 100.0, "change": 1.0}
USUAL_BUDGET = 60.0


class Effort(BaseModel):
    """An amount of work. Unlike a deadline, it gives the same numbers on a busy machine."""

    model_config = ConfigDict(frozen=True)

    rows: int
    trees: int
    networks: int
    epochs: int

    @classmethod
    def for_budget(cls, seconds: float) -> "Effort":
        """What a study gets through in that time on two cores, with room to spare."""
        share = seconds / USUAL_BUDGET
        return cls(
            rows=round(np.clip(30_000 * share**0.7, 4000, 200_000)),
            trees=0 if seconds < 15 else round(np.clip(120 * share**0.5, 40, 400)),
            networks=0 if seconds < 30 else round(np.clip(2 * share**0.6, 1, 8)),
            epochs=round(np.clip(12 * share**0.3, 8, 30)),
        )


def train_panel(
    design: Design,
    target: Floats,
    effort: Effort,
    seed: int,
    every_loss: bool,
    borrowed: Floats | None,
    progress: Progress,
) -> Panel:
    """`every_loss` adds the reserves for absent inputs, which a mere validation can do without."""
    features, signals = design.features, design.signals
    standard = design.standardised(target)
    known = np.isfinite(standard)
    every_row = np.arange(len(target))
    rows = thinned(np.flatnonzero(known & ~signals.stopped), effort.rows)
    absent = features.absent(signals, rows)
    # An input that is often absent would cost too many rows; its features are blanked instead.
    complete = ~absent[:, absent.mean(axis=0) < 0.1].any(axis=1) if len(rows) else rows > 0
    rows, absent = rows[complete], absent[complete]
    if len(rows) < FEWEST_ROWS:
        raise InputError(
            f"Only {len(rows)} rows to train on have both the target and its inputs. "
            "Use a longer log, or a larger training share."
        )
    table, wanted = features.table(signals, every_row, rows), standard[rows]
    centre, scale = centre_and_spread(table, np.arange(len(rows)))
    # A few rows of a stop are its first, in which soil still passes the gauge.
    at_rest = np.append(standard[known & signals.stopped], np.zeros(FEWEST_ROWS))
    spec = PanelSpec(
        features=features,
        level=design.level,
        spread=design.spread,
        idle=float(np.median(at_rest)),
        mean=float(np.nanmean(target)),
        members=tuple(_members(features, effort, borrowed is not None)),
    )
    arrays = {"centre": centre, "scale": scale}
    table = Panel(spec, arrays).standardised(table, absent)

    sums = Sums.of(table, wanted)
    arrays |= fit_reserves(sums, features.columns, len(features.habits), every_loss)
    if features.laws:
        kinds = [column.kind for column in features.columns]
        laws = np.array([c.kind in ("law", "zero") and not c.spare for c in features.columns])
        arrays["line:laws"] = sums.fit(laws, sums.best_penalties(laws, kinds))[0]
    if borrowed is not None:
        arrays["line:borrowed"] = _adjusted(borrowed * scale, features, table, wanted)
    ridge = table @ arrays["slopes"][0, :-1] + arrays["slopes"][0, -1]

    examples = Examples(table, wanted, [slice(0, len(rows))], np.arange(len(rows)))
    for index, member in enumerate(spec.members):
        progress(index / len(spec.members), member.name)
        if member.model:
            line = line_of(member, arrays, table, ridge)
            own = replace(examples, inputs=model_inputs(member, table, line), target=wanted - line)
            weights = member.model.fit(own, seed * len(spec.members) + index).weights
            arrays |= {member.prefix + key: array for key, array in weights.items()}
    return Panel(spec, arrays)


def _adjusted(slopes: Floats, features: Features, table: Floats, wanted: Floats) -> Floats:
    """A ridge that is drawn towards these slopes instead of towards zero, and firmly."""
    used = np.array([not column.spare for column in features.columns])
    penalties = np.array([BORROWED_PENALTIES[column.kind] for column in features.columns])
    change = Sums.of(table, wanted - table @ slopes).fit(used, penalties * 1000 / len(table))[0]
    return np.append(slopes, 0) + change


def _members(features: Features, effort: Effort, borrowing: bool) -> list[Member]:
    members = [Member(name=RIDGE, line="ridge")]
    if features.laws:
        members.append(Member(name=LAWS, line="laws"))
    if borrowing:
        members.append(Member(name=BORROWED, line="borrowed"))
    plain = [i for i, column in enumerate(features.columns) if column.kind in ("level", "change")]
    every = tuple(i for i, column in enumerate(features.columns) if not column.spare)
    if effort.trees:
        rate = min(0.15, 8 / effort.trees)
        trees = Trees(window=1, lags=1, trees=effort.trees, leaves=16, learning_rate=rate)
        members.append(Member(name=TREES, model=trees, columns=tuple(plain)))
        members.append(Member(name="Ridge + trees", line="ridge", model=trees, columns=every))
        if borrowing:
            members.append(Member(name=BORROWED_TREES, line="borrowed", model=trees, columns=every))
    network = Mlp(
        window=1,
        lags=1,
        hidden=(64, 32),
        epochs=effort.epochs,
        batch_size=256,
        weight_decay=2,
        learning_rate=0.008,
    )
    return members + [
        Member(name="Ridge + MLP", seed=number, line="ridge", model=network, columns=every)
        for number in range(effort.networks)
    ]
