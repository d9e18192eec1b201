"""The cleaning recipe: learnt from training rows, stored with a model, and repeated exactly."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from analytics.arrays import Floats, Indices
from analytics.errors import InputError
from analytics.logs.channels.readings import converted, physical_range, within_limits
from analytics.logs.channels.roles import ROLES, counterpart
from analytics.logs.channels.sentinels import sentinels_of
from analytics.logs.cleaning import steps
from analytics.logs.cleaning.features import Feature, features_of
from analytics.logs.log import GAP_STEPS, Channel, Log

PUBLISHED_SMOOTHING = 3


@dataclass(frozen=True)
class Stages:
    """One channel as logged, and after each step."""

    raw: Floats
    possible: Floats
    despiked: Floats
    repaired: Floats
    cleaned: Floats


class ChannelRule(BaseModel):
    """How one channel is cleaned, in its own unit. None sets no limit."""

    model_config = ConfigDict(frozen=True)

    channel: Channel
    low: float | None
    high: float | None
    sentinels: tuple[float, ...]
    jump: float | None
    smoothing: int = Field(ge=1, le=max(steps.SMOOTHING_WINDOWS))

    def read(self, log: Log) -> Floats:
        """This channel's values in another log, in this rule's unit."""
        found = counterpart(self.channel, log)
        if found is None:
            return np.full(len(log), np.nan)
        return converted(log.columns[found.name], found, self.channel)


class Cleaning(BaseModel):
    """Unless `published`, a row's cleaned value depends on it and `history` earlier rows alone."""

    model_config = ConfigDict(frozen=True)

    format: Literal[1] = 1
    published: bool = False
    longest_pause: float
    channels: tuple[ChannelRule, ...]
    features: tuple[Feature, ...] = ()

    @classmethod
    def fit(
        cls, log: Log, names: Iterable[str], *, published: bool = False, features: bool = False
    ) -> Cleaning:
        """`log` holds the training rows only."""
        channels = [log.channel(name) for name in names]
        longest_pause = GAP_STEPS * log.step
        first = steps.segment_starts(log.time, longest_pause)
        return cls(
            published=published,
            longest_pause=longest_pause,
            channels=tuple(_fit_rule(log, channel, first, published) for channel in channels),
            features=features_of(channels) if features else (),
        )

    @property
    def names(self) -> list[str]:
        return [rule.channel.name for rule in self.channels] + [f.name for f in self.features]

    @property
    def history(self) -> int:
        return steps.HISTORY

    def missing(self, log: Log) -> list[str]:
        return [rule.channel.name for rule in self.channels if not counterpart(rule.channel, log)]

    def found_in(self, log: Log) -> list[str]:
        """The headers that its channels have in this log."""
        return [found.name for rule in self.channels if (found := counterpart(rule.channel, log))]

    def apply(self, log: Log, *, allow_missing: bool = False) -> Floats:
        """A row for each of the log's and a column for each of `names`; NaN beyond repair."""
        if not allow_missing and (missing := self.missing(log)):
            listed = ", ".join(f'"{name}"' for name in missing)
            raise InputError(f"The log lacks channels that the model needs: {listed}.")
        first = steps.segment_starts(log.time, self.longest_pause)
        matrix = np.empty((len(log), len(self.names)), dtype=np.float32)
        for column, rule in enumerate(self.channels):
            matrix[:, column] = self._stages(log, rule, first).cleaned
        cleaned = dict(zip(self.names, matrix.T, strict=True))
        for column, feature in enumerate(self.features, len(self.channels)):
            matrix[:, column] = feature.compute(cleaned)
        return matrix

    def stages(self, log: Log, name: str) -> Stages:
        rule = self.channels[self.names.index(name)]
        return self._stages(log, rule, steps.segment_starts(log.time, self.longest_pause))

    def column(self, log: Log, name: str) -> Floats:
        return self.stages(log, name).cleaned

    def segments(self, log: Log, matrix: Floats) -> list[slice]:
        """The runs of complete rows: a hole too long to repair splits the log, as a gap does."""
        complete = np.asarray(np.isfinite(matrix).all(axis=1))
        joined = complete[1:] & complete[:-1] & (np.diff(log.time) <= self.longest_pause)
        starts = np.flatnonzero(complete & np.append(True, ~joined))
        ends = np.flatnonzero(complete & np.append(~joined, True)) + 1
        return list(map(slice, starts.tolist(), ends.tolist(), strict=True))

    def _stages(self, log: Log, rule: ChannelRule, first: Indices) -> Stages:
        raw = rule.read(log)
        excluded = log.within(log.excluded)
        possible = within_limits(raw, rule.low, rule.high, rule.sentinels)
        despiked = np.where(excluded, np.nan, possible)
        if rule.jump is not None:
            despiked[steps.spikes(despiked, first, rule.jump, centred=self.published)] = np.nan
        repair = steps.interpolated if self.published else steps.held
        repaired = repair(despiked, first)
        repaired[excluded] = np.nan
        cleaned = steps.smoothed(repaired, first, rule.smoothing, centred=self.published)
        return Stages(raw, possible, despiked, repaired, cleaned)


def _fit_rule(log: Log, channel: Channel, first: Indices, published: bool) -> ChannelRule:
    values = np.where(log.within(log.excluded), np.nan, log.columns[channel.name])
    low, high = physical_range(log, channel)
    sentinels = sentinels_of(values)
    values = within_limits(values, low, high, sentinels)
    smoothing = 1
    if channel.role and ROLES[channel.role].smooth:
        smoothing = PUBLISHED_SMOOTHING if published else steps.best_smoothing(values, first)
    jump = 0.0 if published else steps.largest_real_jump(values, first)
    return ChannelRule(
        channel=channel, low=low, high=high, sentinels=sentinels, jump=jump, smoothing=smoothing
    )
