"""Several logs of one vessel, one after the other, without a copy of their numbers."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from analytics.arrays import Floats
from analytics.logs.log import Channel, Log


def chained(log: Log, earlier: Sequence[Log]) -> Log:
    """`log`, with its own channels, led up to by logs on the same clock, given newest first.

    Where two logs overlap, the newer has the say.
    """
    if not earlier:
        return log
    parts, start = [log], log.time[0]
    for part in earlier:
        parts.insert(0, part.rows(slice(np.searchsorted(part.time, start))))
        start = min(start, part.time[0])
    identity = " ".join(part.fingerprint for part in parts)
    return replace(
        log,
        time=np.concatenate([part.time for part in parts]),
        columns=_Columns(parts, {channel.name: channel for channel in log.channels}),
        data_hash=hashlib.sha256(identity.encode()).hexdigest(),
        delays=tuple(delay for part in parts for delay in part.delays),
        excluded=tuple(period for part in parts for period in part.excluded),
    )


@dataclass(frozen=True, eq=False)
class _Columns(Mapping[str, Floats]):
    parts: Sequence[Log]
    channels: Mapping[str, Channel]

    def __getitem__(self, name: str) -> Floats:
        return np.concatenate([_as(self.channels[name], part) for part in self.parts])

    def __iter__(self) -> Iterator[str]:
        return iter(self.channels)

    def __len__(self) -> int:
        return len(self.channels)


def _as(wanted: Channel, log: Log) -> Floats:
    """The log's channel of that header, else of that role, in the wanted unit; or else blanks."""
    alike = [channel for channel in log.channels if wanted.role and channel.role == wanted.role]
    named = [channel for channel in log.channels if channel.name == wanted.name]
    if len(found := named or alike) == 1:
        own, values = found[0], log.columns[found[0].name]
        if (own.unit, own.scale, own.offset) == (wanted.unit, wanted.scale, wanted.offset):
            return values
        if own in alike:
            return wanted.from_standard(own.to_standard(values))
    return np.full(len(log), np.nan)
