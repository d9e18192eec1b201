"""A finished sensor: what its model file holds, and how it runs on new rows."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict

from analytics.errors import InputError
from analytics.logs.clock import Clock
from analytics.logs.facts import Facts
from analytics.logs.log import Channel, Log, log_of
from analytics.models.archive import ModelFile
from analytics.models.predictor import load_predictor
from analytics.progress import Progress, silent
from analytics.results.words import quoted
from analytics.sensor.agreement import Densities, mixture_for
from analytics.sensor.blend import Blend, Estimates, Verdict
from analytics.sensor.committee import Committee

KIND = "sensor"


class About(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    format: Literal[1] = 1
    target: Channel
    densities: Densities | None
    clock: Clock
    # The log's time at the first and the last row that it learnt from.
    trained_from: float
    trained_until: float
    verdict: Verdict
    # On rows that it had not yet learnt from, in the target's unit.
    mae: float
    blend: Blend


@dataclass(frozen=True)
class Sensor:
    about: About
    committee: Committee

    @property
    def target(self) -> Channel:
        return self.about.target

    @property
    def verdict(self) -> Verdict:
        return self.about.verdict

    @property
    def mae(self) -> float:
        return self.about.mae

    @property
    def trained_until(self) -> float:
        return self.about.trained_until

    @property
    def history(self) -> float:
        """The seconds (or rows, without a clock) before a row that its values depend on."""
        return self.committee.history

    @property
    def inputs(self) -> list[Channel]:
        return [rule.channel for rule in self.committee.own.spec.features.cleaning.channels]

    def estimate(self, log: Log, first: int = 0, progress: Progress = silent) -> Estimates:
        """For the rows from `first` on; earlier ones serve as history."""
        cleaning = self.committee.own.spec.features.cleaning
        if len(missing := cleaning.missing(log)) == len(cleaning.channels):
            raise InputError(
                f"The log has none of the channels that this sensor reads: {quoted(missing)}."
            )
        if first >= len(log):
            raise InputError("There are no rows to estimate.")
        rows = np.arange(first, len(log))
        opinions = self.committee.opinions(self._on_own_clock(log), rows, progress)
        return self.about.blend.apply(opinions)

    def predict(self, log: Log, progress: Progress = silent) -> pd.DataFrame:
        estimates = self.estimate(log, progress=progress)
        return pd.DataFrame(
            {
                "time": log.clock.labels(log.time),
                "estimate": estimates.estimate,
                "lower": estimates.lower,
                "upper": estimates.upper,
                "flag": estimates.flags,
            }
        )

    def to_bytes(self) -> bytes:
        return self.committee.to_file(
            KIND, {"about": self.about.model_dump(mode="json")}
        ).to_bytes()

    def _on_own_clock(self, log: Log) -> Log:
        """If only one of the two logs has a clock, rows are taken to come as in training."""
        if (log.clock.kind == "rows") == (self.about.clock.kind == "rows"):
            return log
        step = self.committee.own.spec.features.step
        return replace(log, time=step * np.arange(len(log)), excluded=())


def finish(
    log: Log,
    facts: Facts,
    target: Channel,
    committee: Committee,
    blend: Blend,
    verdict: Verdict,
    mae: float,
) -> Sensor:
    """The sensor of a committee that learnt from all of `log`, less its idle candidates."""
    mixture = mixture_for(target, log, facts)
    about = About(
        target=target,
        densities=mixture.densities(target) if mixture else None,
        clock=log.clock,
        trained_from=log.time[0],
        trained_until=log.time[-1],
        verdict=verdict,
        mae=mae,
        blend=blend,
    )
    return Sensor(about, committee.keeping(list(blend.weights)))


def load(file: ModelFile) -> Sensor:
    """A trial run shows at once whether the file's parts fit together."""
    sensor = Sensor(About.model_validate(file.spec["about"]), Committee.from_file(file))
    sensor.estimate(log_of({channel.name: np.ones(3) for channel in sensor.inputs}))
    if not all(np.isfinite(array).all() for array in file.arrays.values()):
        raise ValueError("A weight is not a number.")
    return sensor


def load_sensor(content: bytes) -> Sensor:
    sensor = load_predictor(content)
    if not isinstance(sensor, Sensor):
        raise InputError("This model file is not a sensor. The sensor study makes one.")
    return sensor
