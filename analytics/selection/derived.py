"""Finds the channels that derive from the density gauge or from the target."""

from analytics.logs.channels.roles import GAUGE_ROLES, ROLES, is_dredger
from analytics.logs.log import Log
from analytics.selection.leaks.residuals import LEAST_ROWS
from analytics.selection.leaks.search import computed_from


def derived_channels(log: Log, target: str | None) -> dict[str, str]:
    """Each such channel with the reason, by its role or else from its values."""
    aim = log.channel(target) if target else None
    gauge = [channel for channel in log.channels if channel.role and ROLES[channel.role].gauge]
    if aim and aim not in gauge and not is_dredger(log):
        gauge = []
    reasons = {
        channel.name: "Derives from the density gauge." for channel in gauge if channel != aim
    }
    sources = [channel.name for channel in gauge if channel.role in GAUGE_ROLES]
    sources = list(dict.fromkeys([aim.name, *sources] if aim else sources))
    if not sources or len(log) < LEAST_ROWS:
        return reasons
    found = computed_from(log, sources, set(reasons))
    return reasons | {name: f"Derived: its values are {how}." for name, how in found.items()}
