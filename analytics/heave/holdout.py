"""Trains on the first part of a record, then replays the rest as if it were arriving on board."""

from dataclasses import dataclass

import numpy as np

from analytics.arrays import Floats, Indices, Mask
from analytics.errors import InputError
from analytics.heave.baselines import last_value, least_squares_ar
from analytics.heave.record import Record
from analytics.heave.training import CANDIDATES, Trained, longest_pause, train
from analytics.progress import Progress, part

HIGH_ORDER_AR, LAST_VALUE = "AR(40)", "Last value"
METHODS = (*CANDIDATES, HIGH_ORDER_AR, LAST_VALUE)


@dataclass(frozen=True)
class Replay:
    """`rows` are the record's held-out rows; `sound` marks those that the guard admitted."""

    trained: Trained
    steps: Indices
    rows: Indices
    sound: Mask
    # For each of METHODS, rows × steps: the forecast of that row, made so many steps before it.
    forecasts: dict[str, Floats]


def replay(record: Record, asked: Indices, seed: int, progress: Progress) -> Replay:
    """`asked` are the leads that choose the model. They come first in `steps`."""
    steps = np.concatenate([asked, np.setdiff1d(record.curve_steps(), asked)])
    leads = steps.astype(float)
    pause = longest_pause(record.period, leads)
    grid, slots = record.on_grid(pause)
    cut = slots[record.training]
    trained = train(grid[:cut], leads, len(asked), record.period, seed, part(progress, 0, 0.7))
    model = trained.forecaster

    # The stream runs through short pauses, and starts afresh after long ones.
    running = np.ones(len(grid), dtype=bool)
    for slot in slots[record.advances > pause]:
        running[slot - pause : slot] = False
    warm_up = model.stride * (model.linear.shape[1] + 2 * model.settling) + steps.max()
    running[: max(0, cut - warm_up)] = False
    fed = np.flatnonzero(running)
    outputs, admitted = model.run(
        grid[fed], np.diff(fed, prepend=fed[0] - 1), part(progress, 0.7, 1)
    )

    rows = np.arange(record.training, len(slots))
    rows = rows[np.isfinite(record.readings[rows, 0])]
    rows = rows[running[slots[rows, None] - asked].all(axis=1)]
    if not len(rows):
        raise InputError("No held-out run between gaps is as long as the longest horizon.")
    origins = slots[rows, None] - steps
    place = np.cumsum(running) - 1
    columns = np.arange(len(steps))
    made = {
        name: outputs[place[origins], index * len(steps) + columns]
        for index, name in enumerate(CANDIDATES)
    }
    made[HIGH_ORDER_AR] = least_squares_ar(grid[:, 0], cut, steps, model.stride)[origins, columns]
    made[LAST_VALUE] = last_value(grid[:, 0])[origins]
    for forecast in made.values():
        forecast[~running[origins]] = np.nan
    return Replay(trained, steps, rows, admitted[place[slots[rows]]], made)
