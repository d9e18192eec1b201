"""One table's rows with their times. The values wait on disk until the parts are joined."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from threading import Lock
from typing import IO

import numpy as np
import pyarrow as pa

from analytics.arrays import Floats, Indices
from analytics.logs.clock import Clock
from analytics.logs.log import Channel, Period
from analytics.logs.reading.report import FileReading

_MIXER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class Block:
    """Some rows of a part. `load` gives a row of values for each name, channel or not."""

    rows: slice
    names: Sequence[str]
    load: Callable[[], Floats]


@dataclass(eq=False)
class Part:
    report: FileReading
    channels: list[Channel]
    blocks: list[Block]
    # In the file's order, and NaN for a row that is left out.
    time: Floats
    clock: Clock
    delays: tuple[Period, ...] = ()
    # The length of the cycle, for a time of day without a date.
    cycle: float | None = None
    # See store.Description.
    undated_files: tuple[str, ...] = ()
    clock_changes: tuple[float, ...] = ()

    @cached_property
    def names(self) -> set[str]:
        return {channel.name for channel in self.channels}

    @property
    def start(self) -> float:
        return float(np.fmin.reduce(self.time, initial=np.inf))

    @property
    def end(self) -> float:
        return float(np.fmax.reduce(self.time, initial=-np.inf))

    @cached_property
    def marks(self) -> Indices:
        """A hash of each row's values, whatever the order of the columns."""
        marks = np.zeros(len(self.time), dtype=np.uint64)
        for block in self.blocks:
            values, mark = dict(zip(block.names, block.load(), strict=True)), marks[block.rows]
            for name in sorted(self.names & values.keys()):
                mark ^= values[name].view(np.uint64)
                mark *= _MIXER
                mark ^= mark >> np.uint64(29)
        return marks


def recycled(shape: tuple[int, ...]) -> Floats:
    """Like `np.empty`, from Arrow's pool: fresh memory for every block is slow to touch."""
    return np.frombuffer(pa.allocate_buffer(8 * math.prod(shape)), dtype=float).reshape(shape)


class Spool:
    """Arrays in a scratch file. They are read back rather than mapped, so they cost no memory."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._lock = Lock()

    def keep(self, values: Floats) -> Callable[[], Floats]:
        shape = values.shape
        with self._lock:
            offset = self._file.seek(0, 2)
            self._file.write(np.ascontiguousarray(values).data)

        def load() -> Floats:
            loaded = recycled(shape)
            with self._lock:
                self._file.seek(offset)
                self._file.readinto(loaded)  # type: ignore[attr-defined]
            return loaded

        return load
