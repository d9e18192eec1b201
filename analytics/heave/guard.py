"""Keeps spikes and dropouts out of the window that forecasts are made from.

It is a Kalman filter on a vector autoregression. A sound reading enters the window untouched. One
that is missing, frozen or far from its one-step forecast becomes an unknown, which later readings
of every channel go on refining. Only the unknowns carry a covariance, so clean rows cost little.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from analytics.arrays import Floats, Mask

# A spike is more than GATE one-step errors from its forecast. Very smooth records have
# heavy-tailed errors, so there it must also exceed SMALL_SPIKE (in standard deviations of the
# channel) or WIDE_GATE errors.
GATE = 5.0
WIDE_GATE = 10.0
SMALL_SPIKE = 0.5
# A reading within this many errors of its forecast is just as expected.
EXPECTED = 3.0
# Starting afresh is costly, so a smaller step than this many errors is ridden out.
JUMP = 20.0
# How fast the gate follows a rising sea.
ADAPTATION = 0.05


@dataclass(frozen=True, eq=False)
class GuardModel:
    """For standardised channels, and windows laid out as `autoregression.windows` does."""

    transition: Floats  # channels × window: the one-step forecast
    noise: Floats  # channels × channels: the covariance of its error
    prior: Floats  # window × window: the covariance of a window that has not been seen
    frozen_after: int  # repeats of one value


class _Gate:
    """Judges the readings of one channel."""

    def __init__(self, frozen_after: int) -> None:
        self.frozen_after = frozen_after
        self.last = math.nan
        self.repeats = 0
        self.admitted = True
        self.refused_error = math.inf
        self.roughness = 1.0
        # The last reading bore out the refused one before it: the signal has jumped.
        self.jumped = False

    def admits(self, reading: float, expected: float, variance: float) -> bool:
        self.jumped = False
        if not math.isfinite(reading):
            return False
        self.repeats = self.repeats + 1 if reading == self.last else 0
        self.last = reading
        usual = math.sqrt(variance * self.roughness)
        error = reading - expected
        surprise = abs(error) / usual
        if self.repeats:
            # A stuck sensor or a logger's filler stays refused for as long as it repeats.
            self.admitted &= self.repeats < self.frozen_after and surprise < EXPECTED
            return self.admitted
        self.admitted = surprise < max(GATE, min(SMALL_SPIKE / usual, WIDE_GATE))
        self.jumped = self.admitted and surprise > EXPECTED and error / self.refused_error > 0.5
        if self.admitted:
            self.refused_error = math.inf
        elif surprise > JUMP or abs(error) > SMALL_SPIKE:
            self.refused_error = error
        growth = 1 + ADAPTATION * (min(surprise, EXPECTED) ** 2 - 1)
        self.roughness = max(1.0, self.roughness * growth)
        return self.admitted


class Guard:
    """Feed it one sample of every channel at a time, and read `window`."""

    def __init__(self, model: GuardModel) -> None:
        self.model = model
        self.channels, size = model.transition.shape
        self._buffer = np.zeros(size + self.channels)
        self.window = self._buffer[:size]
        self.admitted = [False] * self.channels
        self._gates = [_Gate(model.frozen_after) for _ in range(self.channels)]
        self._variances = model.noise.diagonal().tolist()
        self._forget()

    def step(self, sample: Sequence[float]) -> None:
        expected = self.model.transition @ self.window
        self._buffer[self.channels :] = self.window
        if not len(self._unknown):
            self._judge(sample, expected, self._variances)
            if all(self.admitted):
                self._buffer[: self.channels] = sample
                return
            joint = self.model.noise.copy()
        else:
            joint = self._joint_covariance()
            self._judge(
                sample,
                expected,
                np.maximum(joint.diagonal()[: self.channels], self._variances).tolist(),
            )
        if self._gates[0].jumped:
            # A step in the target would ring through every forecast until it left the window.
            self._forget()
            expected, joint = np.zeros(self.channels), self._joint_covariance()
        self._buffer[: self.channels] = expected
        self._condition(sample, joint)

    def doubtful(self) -> Mask:
        """Which entries of the window (lags × channels) are known worse than a step ahead is."""
        doubt = np.zeros(len(self.window), dtype=bool)
        if len(self._unknown):
            limit = 2 * self.model.noise.diagonal()[self._unknown % self.channels]
            doubt[self._unknown] = self._covariance.diagonal() > limit
        return doubt.reshape(-1, self.channels)

    def recent_means(self, lags: int) -> list[float]:
        """Each channel's mean over the newest `lags` samples; NaN if one of them is doubtful."""
        means = self.window[: lags * self.channels].reshape(lags, -1).sum(axis=0) / lags
        if len(self._unknown):
            means[self.doubtful()[:lags].any(axis=0)] = np.nan
        return list(means.tolist())

    def _forget(self) -> None:
        self._buffer[:] = 0
        self._unknown = np.arange(len(self.window))
        self._covariance = self.model.prior

    def _judge(self, sample: Sequence[float], expected: Floats, variances: list[float]) -> None:
        self.admitted = list(
            map(_Gate.admits, self._gates, sample, expected.tolist(), variances, strict=True)
        )

    def _joint_covariance(self) -> Floats:
        """Of the new sample, followed by the unknowns."""
        new = self.channels
        reach = self.model.transition[:, self._unknown]
        cross = reach @ self._covariance
        own = cross @ reach.T
        joint = np.empty((new + len(self._unknown),) * 2)
        joint[:new, :new] = (own + own.T) / 2 + self.model.noise
        joint[:new, new:], joint[new:, :new] = cross, cross.T
        joint[new:, new:] = self._covariance
        return joint

    def _condition(self, sample: Sequence[float], joint: Floats) -> None:
        """Revise the unknowns by each admitted reading, and forget those that leave the window."""
        places = np.concatenate([np.arange(self.channels), self._unknown + self.channels])
        open_ = places < len(self.window)
        for channel, admitted in enumerate(self.admitted):
            if admitted:
                deviation = math.sqrt(max(joint[channel, channel], 1e-6 * self._variances[channel]))
                gain = joint[channel] / deviation
                self._buffer[places] += gain * (
                    (sample[channel] - self._buffer[channel]) / deviation
                )
                joint -= gain[:, None] * gain
                open_[channel] = False
        self._unknown = places[open_]
        self._covariance = joint[open_][:, open_]
