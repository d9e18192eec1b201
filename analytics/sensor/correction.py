"""Takes a gauge's known errors off all of its channels."""

from collections.abc import Sequence

import numpy as np

from analytics.arrays import Floats, Mask
from analytics.gauge.faults import Fault, without_biases
from analytics.logs.channels.derive import derive
from analytics.logs.channels.roles import GAUGE_ROLES
from analytics.logs.facts import Facts
from analytics.logs.log import Log, Period
from analytics.sensor.agreement import Mixture


def with_errors_taken_off(
    log: Log, facts: Facts, faults: Sequence[Period]
) -> tuple[Log, list[Period]]:
    """The log without its gauge's offsets and drifts, and the faults that are left."""
    biases = [fault for fault in faults if isinstance(fault, Fault) and not fault.is_outage]
    if not biases or not (mixture := Mixture.of(log, facts)):
        return log, list(faults)
    density = without_biases(log, mixture.gauge.density, biases)
    log = derive(with_density(log, mixture, density, log.within(biases)), facts)
    return log, [fault for fault in faults if fault not in biases]


def with_density(log: Log, mixture: Mixture, density: Floats, rows: Mask) -> Log:
    for channel in map(log.with_role, GAUGE_ROLES):
        if channel and not channel.computed_from:
            values = np.where(rows, mixture.values(channel, density), log.values(channel.name))
            log = log.with_channel(channel, values)
    return log
