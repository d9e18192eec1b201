"""Finding a training log's channels in a log of another day, project or vessel."""

from analytics.arrays import Floats
from analytics.errors import InputError
from analytics.logs.cleaning.readings import converted, measured
from analytics.logs.cleaning.recipe import ChannelRule
from analytics.logs.log import Channel, Log


def counterpart(channel: Channel, other: Log) -> Channel | None:
    """The channel that cleaning would read in its place."""
    rule = ChannelRule(channel=channel, low=None, high=None, sentinels=(), jump=None, smoothing=1)
    return rule.find(other)


def measured_in(other: Log, target: Channel) -> Floats:
    """The other log's measured target, in the training log's unit."""
    found = counterpart(target, other)
    if found is None:
        raise InputError(f'The test log has no channel for the target "{target.name}".')
    return converted(measured(other, found.name), found, target)
