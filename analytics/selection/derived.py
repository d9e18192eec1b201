"""Finds the channels that derive from the density gauge or from the target."""

from analytics.logs.channels.roles import ROLES, is_dredger
from analytics.logs.log import Log


def derived_channels(log: Log, target: str | None) -> dict[str, str]:
    return {
        c.name: "Derives from the density gauge."
        for c in log.channels
        if c.role and ROLES[c.role].gauge and c.name != target and is_dredger(log)
    }
