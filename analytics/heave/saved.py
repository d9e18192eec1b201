"""A forecaster as a model file, run over a whole log or sample by sample."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from pydantic import BaseModel, Field

from analytics.arrays import Array
from analytics.errors import InputError
from analytics.heave.fallback import Fallbacks
from analytics.heave.forecaster import Forecaster, Stream
from analytics.heave.guard import GuardModel
from analytics.heave.reservoir import Reservoir
from analytics.heave.timing import SAME_RATE, Ticker, Timing, clock_rate
from analytics.heave.training import LONGEST_STRIDE
from analytics.logs.channels.roles import counterpart
from analytics.logs.log import Channel, Log
from analytics.models.archive import ModelFile
from analytics.models.predictor import load_predictor
from analytics.progress import Progress, silent

KIND = "heave"
FORECASTER_ARRAYS = ("centre", "spread", "linear", "level_gauge", "level_limit", "correction_limit")
GUARD_ARRAYS = ("transition", "noise", "prior")
RESERVOIR_ARRAYS = ("input_weights", "bias", "sources", "strengths")
# Fewer rows than this say too little about a jittery clock's rate.
ROWS_TO_TELL_RATE = 50


class Description(BaseModel):
    """What a user of the model needs to know. Channel 0 is the target."""

    method: str
    channels: list[Channel] = Field(min_length=1)
    timing: Timing
    horizons: list[float] = Field(min_length=1)
    # Forecast ± half width held 90% of the validation readings.
    half_widths: list[float]


class _Spec(BaseModel):
    description: Description
    stride: int = Field(ge=1, le=LONGEST_STRIDE)
    settling: int
    longest_pause: int = Field(ge=1, le=1_000_000)
    frozen_after: dict[str, int]
    leak: float | None


@dataclass(frozen=True)
class HeaveModel:
    description: Description
    forecaster: Forecaster

    @property
    def columns(self) -> list[str]:
        return [f"forecast_{horizon:g}s" for horizon in self.description.horizons]

    def stream(self) -> LiveForecast:
        return LiveForecast(self)

    def predict(self, log: Log, progress: Progress = silent) -> pd.DataFrame:
        trained, timing = self.description.channels, self.description.timing
        found = [counterpart(channel, log) or log.channel(channel.name) for channel in trained]
        factors = np.array([_factor(*pair) for pair in zip(found, trained, strict=True)])
        readings = np.column_stack([log.values(channel.name) for channel in found]) * factors
        rows = timing.sample_rows(readings[:, 0])
        self._check_rate(log, rows)
        outputs, _ = self.forecaster.run(readings[rows], timing.advances(log, rows), progress)
        # Rows of other instruments repeat the latest forecast.
        table = pd.DataFrame(outputs / factors[0], index=rows, columns=self.columns)
        table = table.reindex(range(len(log)), method="ffill")
        table.insert(0, "time", log.clock.labels(log.time))
        return table

    def to_bytes(self) -> bytes:
        model = self.forecaster
        guards = {"guard": model.guard} | (
            {"fine_guard": model.fine_guard} if model.fine_guard else {}
        )
        arrays: dict[str, Array] = {name: getattr(model, name) for name in FORECASTER_ARRAYS}
        arrays |= {f"fallback.{part}": array for part, array in vars(model.fallbacks).items()}
        for name, guard in guards.items():
            arrays |= {f"{name}.{part}": getattr(guard, part) for part in GUARD_ARRAYS}
        if model.reservoir and model.correction is not None:
            arrays |= {part: getattr(model.reservoir, part) for part in RESERVOIR_ARRAYS}
            arrays["correction"] = model.correction
        spec = _Spec(
            description=self.description,
            stride=model.stride,
            settling=model.settling,
            longest_pause=model.longest_pause,
            frozen_after={name: guard.frozen_after for name, guard in guards.items()},
            leak=model.reservoir.leak if model.reservoir else None,
        )
        return ModelFile(KIND, spec.model_dump(mode="json"), arrays).to_bytes()

    def _check_rate(self, log: Log, rows: Array) -> None:
        timing = self.description.timing
        if timing.clocked and log.clock.kind != "rows" and len(rows) >= ROWS_TO_TELL_RATE:
            rate = clock_rate(log.time[rows])
            if not math.isclose(rate, timing.rate_hz, rel_tol=SAME_RATE):
                raise InputError(
                    f"The log is sampled at {rate:.3g} Hz, and the model was trained at "
                    f"{timing.rate_hz:.3g} Hz. Train a model on a record at this rate."
                )


class LiveForecast:
    """Gives, one sample at a time, the numbers that `HeaveModel.predict` gives for a log."""

    def __init__(self, model: HeaveModel) -> None:
        description = model.description
        self._names = [channel.name for channel in description.channels]
        self._columns = model.columns
        self._stream = Stream(model.forecaster)
        self._ticker = Ticker(description.timing.rate_hz) if description.timing.clocked else None

    def step(
        self, sample: float | Mapping[str, float | None] | None, time: float | None = None
    ) -> dict[str, float]:
        """Take the target's reading, or readings by channel name; None or NaN where missing.

        Readings are in the units that the model was trained on. `time` is in seconds, and lets the
        stream notice samples that never came.
        """
        given = sample if isinstance(sample, Mapping) else {self._names[0]: sample}
        try:
            readings = [
                math.nan if (value := given[name]) is None else float(value) for name in self._names
            ]
        except KeyError as absent:
            raise InputError(f"The model needs a reading of {absent}, or None.") from None
        advance = self._ticker.advance(time) if self._ticker and time is not None else 1
        return dict(zip(self._columns, self._stream.step(readings, advance).tolist(), strict=True))


def load(file: ModelFile) -> HeaveModel:
    spec, arrays = _Spec.model_validate(file.spec), file.arrays
    guards = {
        name: GuardModel(
            **{part: arrays[f"{name}.{part}"] for part in GUARD_ARRAYS}, frozen_after=after
        )
        for name, after in spec.frozen_after.items()
    }
    forecaster = Forecaster(
        **{name: arrays[name] for name in FORECASTER_ARRAYS},
        stride=spec.stride,
        fine_guard=guards.get("fine_guard"),
        guard=guards["guard"],
        fallbacks=Fallbacks(arrays["fallback.weights"], arrays["fallback.differences"]),
        reservoir=None
        if spec.leak is None
        else Reservoir(**{part: arrays[part] for part in RESERVOIR_ARRAYS}, leak=spec.leak),
        correction=arrays.get("correction"),
        settling=spec.settling,
        longest_pause=spec.longest_pause,
    )
    model = HeaveModel(spec.description, forecaster)
    # One step shows whether the parts fit together.
    model.stream().step({channel.name: 0.0 for channel in spec.description.channels})
    return model


def open_model(path: str | Path) -> HeaveModel:
    """The model in the `model.zip` of a heave study."""
    model = load_predictor(Path(path).read_bytes())
    if not isinstance(model, HeaveModel):
        raise InputError(f"{path} is not the model of a heave study.")
    return model


def _factor(found: Channel, trained: Channel) -> float:
    """From the log's unit to the model's, where both are known."""
    known = found.unit and trained.unit and found.role and found.role == trained.role
    return found.scale / trained.scale if known else 1.0
