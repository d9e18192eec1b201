"""A log: a time-ordered table and its channels."""

import difflib
import hashlib
from collections import ChainMap
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np
from pydantic import BaseModel, ConfigDict

from analytics.arrays import Array, Floats, Indices, Mask
from analytics.errors import InputError
from analytics.logs.clock import Clock
from analytics.series import usual_step

# A pause of more than this many usual steps is a gap.
GAP_STEPS = 5


class Channel(BaseModel):
    """One numeric column, under the user's own name and in the user's own unit."""

    model_config = ConfigDict(frozen=True)

    name: str
    unit: str = ""
    role: str | None = None
    # value * scale + offset is in the role's standard unit and sign.
    scale: float = 1.0
    offset: float = 0.0
    # Where `unit` is a guess from the values: the unit that the file gave, or "" if none.
    doubted_unit: str | None = None
    # The channels that this one was worked out from; empty for one that was logged.
    computed_from: tuple[str, ...] = ()

    @property
    def sources(self) -> tuple[str, ...]:
        """The headers of the logged channels behind it."""
        return self.computed_from or (self.name,)

    def to_standard(self, values: Floats) -> Floats:
        return values * self.scale + self.offset

    def from_standard(self, values: Floats) -> Floats:
        return (values - self.offset) / self.scale


class Period(BaseModel):
    """A stretch of a log's time, both ends included."""

    model_config = ConfigDict(frozen=True)

    start: float
    end: float
    code: str = ""
    note: str = ""


@dataclass(frozen=True, eq=False)
class Log:
    """Columns may be read from disk on demand, so ask only for those that are needed."""

    time: Floats
    clock: Clock
    channels: tuple[Channel, ...]
    columns: Mapping[str, Floats]
    # Identifies the stored numbers, whatever is later understood about them.
    data_hash: str = ""
    # Delays that the vessel reported, and periods that the engineer ruled out.
    delays: tuple[Period, ...] = ()
    excluded: tuple[Period, ...] = ()

    def __len__(self) -> int:
        return len(self.time)

    @property
    def names(self) -> list[str]:
        return [channel.name for channel in self.channels]

    @cached_property
    def fingerprint(self) -> str:
        """Equal for two logs only if every study would treat them alike."""
        described = (self.data_hash, self.clock, self.channels, self.delays, self.excluded)
        digest = hashlib.sha256(repr(described).encode())
        digest.update(np.ascontiguousarray(self.time).data)
        return digest.hexdigest()

    @cached_property
    def step(self) -> float:
        """The usual time between rows."""
        return usual_step(self.time)

    def segments(self, longest_pause: float | None = None) -> list[slice]:
        """The runs of rows between gaps. A saved model passes the pause it was trained with."""
        pause = GAP_STEPS * self.step if longest_pause is None else longest_pause
        starts = np.flatnonzero(np.diff(self.time) > pause) + 1
        return [slice(a, b) for a, b in pairwise([0, *starts.tolist(), len(self)])]

    def within(self, periods: Iterable[Period]) -> Mask:
        inside = np.zeros(len(self), dtype=bool)
        for period in periods:
            first = np.searchsorted(self.time, period.start)
            inside[first : np.searchsorted(self.time, period.end, side="right")] = True
        return inside

    def find(self, name_or_role: str) -> Channel | None:
        """The channel with this header, else this role, else this header in another case."""
        wanted = name_or_role.strip()
        if found := self._by_name.get(wanted) or self.with_role(wanted):
            return found
        alike = [c for c in self.channels if c.name.casefold() == wanted.casefold()]
        return alike[0] if len(alike) == 1 else None

    @cached_property
    def _by_name(self) -> dict[str, Channel]:
        return {channel.name: channel for channel in self.channels}

    def channel(self, name_or_role: str) -> Channel:
        if found := self.find(name_or_role):
            return found
        close = difflib.get_close_matches(name_or_role, self.names, n=3, cutoff=0.5)
        hint = "Did you mean" if close else "Its first channels are"
        listed = ", ".join(f'"{name}"' for name in close or self.names[:8])
        raise InputError(f'The log has no channel "{name_or_role}". {hint}: {listed}')

    def with_role(self, role: str) -> Channel | None:
        return next((channel for channel in self.channels if channel.role == role), None)

    def values(self, name_or_role: str) -> Floats:
        """A channel as logged, NaN where missing. Callers must not write to it."""
        return self.columns[self.channel(name_or_role).name]

    def quantity(self, role: str) -> Floats:
        """The channel with this role, in the role's standard unit and sign."""
        channel = self.with_role(role)
        if channel is None:
            raise InputError(f"The log has no {role.replace('_', ' ')} channel.")
        return channel.to_standard(self.columns[channel.name])

    def rows(self, rows: slice | Indices) -> Log:
        return replace(self, time=self.time[rows], columns=_Rows(self.columns, rows))

    def without(self, names: Iterable[str]) -> Log:
        dropped = set(names)
        return replace(self, channels=tuple(c for c in self.channels if c.name not in dropped))

    def with_channel(self, channel: Channel, values: Floats) -> Log:
        """This log with a channel added, or put in the place of its namesake."""
        channels = {known.name: known for known in self.channels} | {channel.name: channel}
        return replace(
            self,
            channels=tuple(channels.values()),
            columns=ChainMap({channel.name: values}, self.columns),  # type: ignore[arg-type]
            data_hash=_hash_columns({self.data_hash: values}),
        )


def log_of(
    columns: Mapping[str, Array], time: Floats | None = None, clock: Clock | None = None
) -> Log:
    """A log held in memory. Without `time` it is a sequence of rows."""
    numbers = {name: np.asarray(values, dtype=float) for name, values in columns.items()}
    count = len(next(iter(numbers.values())))
    return Log(
        time=np.arange(1.0, count + 1) if time is None else np.asarray(time, dtype=float),
        clock=clock or Clock(kind="rows" if time is None else "seconds"),
        channels=tuple(Channel(name=name) for name in numbers),
        columns=numbers,
        data_hash=_hash_columns(numbers),
    )


def _hash_columns(columns: Mapping[str, Floats]) -> str:
    digest = hashlib.sha256()
    for name, values in columns.items():
        digest.update(name.encode())
        digest.update(np.ascontiguousarray(values).data)
    return digest.hexdigest()


@dataclass(frozen=True, eq=False)
class _Rows(Mapping[str, Floats]):
    whole: Mapping[str, Floats]
    rows: slice | Indices

    def __getitem__(self, name: str) -> Floats:
        return self.whole[name][self.rows]

    def __iter__(self) -> Iterator[str]:
        return iter(self.whole)

    def __len__(self) -> int:
        return len(self.whole)
