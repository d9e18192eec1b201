"""Which channel a study is about."""

from analytics.errors import InputError
from analytics.logs.channels.roles import ROLES
from analytics.logs.log import Channel, Log

SHOWN_NAMES = 12


def resolve_target(log: Log, target: str | None, default_role: str) -> Channel:
    """The channel that the user named, or else the one with the study's own role."""
    if target:
        return log.channel(target)
    if found := log.with_role(default_role):
        return found
    names = ", ".join(f'"{name}"' for name in log.names[:SHOWN_NAMES])
    more = f" and {len(log.names) - SHOWN_NAMES} more" if len(log.names) > SHOWN_NAMES else ""
    raise InputError(
        f"No channel was recognised as {ROLES[default_role].label.lower()}, so choose the target "
        f"(--target on the command line). The log has {names}{more}."
    )
