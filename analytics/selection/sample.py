"""A bounded sample of a log's rows, for judging channels whatever the log's length."""

import numpy as np

from analytics.arrays import Floats, Indices
from analytics.logs.channels.readings import physical_range, within_limits
from analytics.logs.channels.sentinels import CODES, is_code, sentinels_of
from analytics.logs.log import Log

STRETCHES = 8


def stretches(usable: Indices, most: int) -> Indices:
    """At most `most` of these rows, in evenly spread stretches so that neighbours stay together."""
    if len(usable) <= most:
        return usable
    length = most // STRETCHES
    starts = np.linspace(0, len(usable) - length, STRETCHES).astype(int)
    return np.concatenate([usable[start : start + length] for start in starts])


def readings(log: Log, name: str, rows: Indices) -> Floats:
    """A channel's possible readings on these rows."""
    values = log.columns[name][rows]
    # Judging the codes takes a sort, and most channels hold none.
    sentinels = sentinels_of(values) if is_code(values, CODES).any() else ()
    return within_limits(values, *physical_range(log, log.channel(name)), sentinels)
