"""Finding a training log's channels in a log of another day, project or vessel."""

from analytics.arrays import Floats
from analytics.errors import InputError
from analytics.logs.channels.readings import converted, measured
from analytics.logs.channels.roles import counterpart
from analytics.logs.log import Channel, Log


def measured_in(other: Log, target: Channel) -> Floats:
    """The other log's measured target, in the training log's unit."""
    found = counterpart(target, other)
    if found is None:
        raise InputError(f'The test log has no channel for the target "{target.name}".')
    return converted(measured(other, found.name), found, target)
