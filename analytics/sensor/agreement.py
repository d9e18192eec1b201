"""Density, concentration and production are one measurement, so an estimate of one gives all."""

from dataclasses import dataclass

import numpy as np

from analytics.arrays import Floats
from analytics.errors import InputError
from analytics.gauge.reading import Gauge, gauge_channel, read_gauge
from analytics.logs.channels.facts import resolve_facts
from analytics.logs.channels.roles import GAUGE_ROLES, counterpart
from analytics.logs.facts import Facts
from analytics.logs.log import Channel, Log
from analytics.physics import slurry

# Of water and of the soil in situ, in t/m³.
Densities = tuple[float, float]


@dataclass(frozen=True)
class Mixture:
    """Converts between a log's gauge channels as its own figures do."""

    gauge: Gauge

    @classmethod
    def of(cls, log: Log, facts: Facts) -> Mixture | None:
        """None for a log without a gauge or a clock."""
        if gauge_channel(log) is None or log.clock.kind == "rows":
            return None
        logged = log.with_role("concentration")
        if logged and not logged.computed_from and not resolve_facts(log, Facts()).assumed:
            facts = Facts(pipe_diameter=facts.pipe_diameter)
        return cls(read_gauge(log, facts))

    def densities(self, target: Channel) -> Densities | None:
        """Those that a target was worked out with, unless that is anyone's guess."""
        if self.gauge.facts.assumed and not target.computed_from:
            return None
        return float(np.median(self.gauge.water)), float(np.median(self.gauge.soil))

    def density(
        self, channel: Channel, values: Floats, of: tuple[float, Floats | float] | None = None
    ) -> Floats:
        """In t/m³, from values in the channel's unit."""
        standard = channel.to_standard(values)
        if channel.role == "mixture_density":
            return standard
        whole = self._whole(channel)
        share: Floats = np.divide(standard, whole, out=0 * standard, where=whole != 0)
        water, soil = of or (self.gauge.water, self.gauge.soil)
        return np.asarray(slurry.mixture_density(share, water, soil))

    def values(self, channel: Channel, density: Floats) -> Floats:
        """In the channel's unit."""
        standard = density
        if channel.role != "mixture_density":
            standard = self.gauge.concentration(density) * self._whole(channel)
        return channel.from_standard(standard)

    def production(self, channel: Channel, values: Floats) -> Floats:
        """In m³/h; NaN where the flow is not known."""
        if channel.role == "production":
            return channel.to_standard(values)
        return self.gauge.concentration(self.density(channel, values)) * self.gauge.flow

    def _whole(self, channel: Channel) -> Floats:
        """What the channel would read if the pipe were full of soil."""
        flow = self.gauge.flow
        return flow if channel.role == "production" else np.full(len(flow), 100.0)


def mixture_for(target: Channel, log: Log, facts: Facts) -> Mixture | None:
    return Mixture.of(log, facts) if target.role in GAUGE_ROLES else None


def target_in(target: Channel, log: Log) -> Channel:
    """The channel of this log that a sensor's target stands for."""
    found = counterpart(target, log)
    if found is None and target.role in GAUGE_ROLES:
        found = gauge_channel(log)
    if found is None:
        raise InputError(f'The log has no "{target.name}" to compare the sensor with.')
    return found
