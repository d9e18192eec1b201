"""A trained forecaster, and the stream that runs it one sample at a time."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from analytics.arrays import Floats, Indices, Mask
from analytics.heave.autoregression import level_gain
from analytics.heave.fallback import Fallbacks, Referee
from analytics.heave.guard import Guard, GuardModel
from analytics.heave.reservoir import Reservoir
from analytics.progress import Progress, silent


@dataclass(frozen=True, eq=False)
class Forecaster:
    """Channel 0 is the target. Each output is one model's forecast at one lead.

    A fast record is read as means of `stride` samples, `stride` samples apart. `fine_guard` then
    watches the samples and `guard` the means.
    """

    centre: Floats
    spread: Floats
    stride: int
    fine_guard: GuardModel | None
    guard: GuardModel
    linear: Floats  # outputs × window
    # Weights from a record that held its level would multiply an offset many times over. One that
    # is beyond each channel's limit is therefore measured, and carried past them.
    level_gauge: Floats  # channels × window
    level_limit: Floats
    fallbacks: Fallbacks
    reservoir: Reservoir | None
    correction: Floats | None  # outputs × (units + window): the reservoir's readout on [x, u]
    # For each output. Outside the seas that it has met, a reservoir can say anything.
    correction_limit: Floats
    # The reservoir cannot revise its past, so it is heeded only after this many sound steps.
    settling: int
    # Longer pauses, in samples, are not bridged: the stream starts afresh.
    longest_pause: int

    @cached_property
    def level_gain(self) -> Floats:
        return level_gain(self.linear, len(self.centre))

    def run(
        self, readings: Floats, advances: Indices, progress: Progress = silent
    ) -> tuple[Floats, Mask]:
        """The outputs at each row, and whether the guard admitted its target."""
        stream = Stream(self)
        outputs = np.empty((len(readings), len(self.linear)))
        admitted = np.empty(len(readings), dtype=bool)
        for row, (sample, advance) in enumerate(
            zip(readings.tolist(), advances.tolist(), strict=True)
        ):
            if row % 2000 == 0:
                progress(row / len(readings))
            outputs[row] = stream.step(sample, advance)
            admitted[row] = stream.admitted
        return outputs, admitted


class _Phase:
    """The state for every `stride`-th sample, so that each new sample gets a fresh forecast."""

    def __init__(self, model: Forecaster) -> None:
        self.model = model
        self.guard = Guard(model.guard)
        self.referee = Referee(model.fallbacks, len(model.centre))
        self.state: Floats = np.zeros(model.reservoir.units if model.reservoir else 0)
        self.sound_steps = 0

    def step(self, sample: Sequence[float]) -> Floats:
        model, window = self.model, self.guard.window
        self.guard.step(sample)
        outputs: Floats = model.linear @ window
        level = model.level_gauge @ window
        strayed = True in (abs(level) > model.level_limit).tolist()
        if strayed:
            outputs += model.level_gain @ level
        if model.reservoir and model.correction is not None:
            inputs = window[: model.reservoir.input_weights.shape[1]]
            self.state = model.reservoir.step(self.state, inputs)
            self.sound_steps = (
                self.sound_steps + 1 if all(self.guard.admitted) and not strayed else 0
            )
            if self.sound_steps >= model.settling:
                correction = model.correction @ np.concatenate([self.state, window])
                outputs += correction.clip(-model.correction_limit, model.correction_limit)
        fallback = self.referee.choose(window)
        return outputs if fallback is None else fallback @ window


class Stream:
    """Batch prediction is this same loop, so the two cannot differ."""

    def __init__(self, model: Forecaster) -> None:
        self.model = model
        self.admitted = False
        self._scales = list(zip(model.centre.tolist(), model.spread.tolist(), strict=True))
        self._restart()

    def step(self, readings: Sequence[float], advance: int = 1) -> Floats:
        """The outputs after a sample that came `advance` steps after the one before."""
        if advance > self.model.longest_pause:
            self._restart()
        else:
            for _ in range(advance - 1):
                self._take([math.nan] * len(self._scales))
        pairs = zip(readings, self._scales, strict=True)
        outputs = self._take([(reading - centre) / spread for reading, (centre, spread) in pairs])
        centre, spread = self._scales[0]
        in_units: Floats = outputs * spread + centre
        return in_units

    def _restart(self) -> None:
        self._fine = Guard(self.model.fine_guard) if self.model.fine_guard else None
        self._phases = deque(_Phase(self.model) for _ in range(self.model.stride))

    def _take(self, sample: list[float]) -> Floats:
        if self._fine:
            self._fine.step(sample)
            sample = self._fine.recent_means(self.model.stride)
        self._phases.rotate()
        outputs = self._phases[0].step(sample)
        self.admitted = (self._fine or self._phases[0].guard).admitted[0]
        return outputs
