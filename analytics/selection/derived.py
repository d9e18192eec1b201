"""Finds the channels that derive from the density gauge or from the target."""

import numpy as np

from analytics.logs.channels.roles import ROLES, is_dredger
from analytics.logs.cleaning.readings import measured
from analytics.logs.log import Log
from analytics.selection.copies import LEAST_ROWS, Reference
from analytics.selection.sample import readings, stretches

SAMPLE_ROWS = 8000
_GAUGE_READINGS = ("mixture_density", "concentration", "production")


def derived_channels(log: Log, target: str | None) -> dict[str, str]:
    """Each such channel with the reason, by its role or else from its values."""
    aim = log.channel(target) if target else None
    gauge = [channel for channel in log.channels if channel.role and ROLES[channel.role].gauge]
    if aim and aim not in gauge and not is_dredger(log):
        gauge = []
    reasons = {
        channel.name: "Derives from the density gauge." for channel in gauge if channel != aim
    }
    sources = [channel.name for channel in gauge if channel.role in _GAUGE_READINGS]
    sources = list(dict.fromkeys([aim.name, *sources] if aim else sources))
    if not sources:
        return reasons

    rows = stretches(np.flatnonzero(np.isfinite(measured(log, sources[0]))), SAMPLE_ROWS)
    if len(rows) < LEAST_ROWS:
        return reasons
    references = {name: Reference(readings(log, name, rows)) for name in sources}
    meter = log.with_role("flow") or log.with_role("flow_velocity")
    flow = readings(log, meter.name, rows) if meter else None
    for channel in log.channels:
        if channel.name in reasons or channel.name in sources:
            continue
        values = readings(log, channel.name, rows)
        for name, reference in references.items():
            if relation := reference.relation(values, None if channel == meter else flow):
                reasons[channel.name] = f'Derived: its values are {relation} of "{name}".'
                break
    return reasons
