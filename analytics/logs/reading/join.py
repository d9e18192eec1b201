"""Writes the parts as one log, a row group at a time."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from analytics.arrays import Floats, Indices
from analytics.errors import InputError
from analytics.logs import store
from analytics.logs.log import Channel
from analytics.logs.reading.part import Block, Part, Spool, recycled


@dataclass(frozen=True)
class _Piece:
    """Values, with the time of each of their rows and the channel of each of their columns."""

    load: Callable[[], Floats]
    time: Floats
    channels: Sequence[tuple[int, int]]


@dataclass
class Join:
    parts: Sequence[Part]
    spool: Spool
    channels: list[Channel] = field(init=False)
    time: Floats = field(init=False)
    # Known once `groups` has run: cells on which two files differ, and each channel's empty ones.
    conflicts: int = 0
    missing: Indices = field(init=False)

    def __post_init__(self) -> None:
        self.channels = _all_channels(self.parts)
        self.missing = np.zeros(len(self.channels), dtype=int)
        time = np.concatenate([part.time for part in self.parts])
        time = time[~np.isnan(time)]
        self.time = time if np.all(time[1:] > time[:-1]) else np.unique(time)

    def groups(self) -> Iterator[store.Block]:
        size = store.group_rows(len(self.channels))
        pieces: list[list[_Piece]] = [[] for _ in range(0, len(self.time), size)]
        position = {channel.name: at for at, channel in enumerate(self.channels)}
        for part in self.parts:
            own = {channel.name: position[channel.name] for channel in part.channels}
            for block in part.blocks:
                for group, piece in self._pieces(block, part.time[block.rows], own, size):
                    pieces[group].append(piece)
        for group, some in enumerate(pieces):
            time = self.time[group * size : (group + 1) * size]
            yield time, self._filled(time, some)

    def notes(self) -> list[str]:
        """What joining did, once `groups` has run."""
        notes = []
        if shared := sum(part.report.rows for part in self.parts) - len(self.time):
            notes.append(f"The files overlap: {shared:,} rows share a time with another's.")
        if self.conflicts:
            notes.append(
                f"In {self.conflicts:,} cells they differ; the file that starts first has the say."
            )
        if partial := [c for c in self.channels if self._absent_from_some(c.name)]:
            notes.append(f'Not every file has every channel: some lack "{partial[0].name}".')
        return notes

    def _absent_from_some(self, name: str) -> bool:
        return any(part.channels and name not in part.names for part in self.parts)

    def _pieces(
        self, block: Block, time: Floats, position: dict[str, int], size: int
    ) -> Iterator[tuple[int, _Piece]]:
        channels = [(at, position[name]) for at, name in enumerate(block.names) if name in position]
        rows = np.flatnonzero(~np.isnan(time))
        groups = np.searchsorted(self.time[::size], time[rows], side="right") - 1
        counts = np.bincount(groups)
        touched = np.flatnonzero(counts).tolist()
        if len(touched) <= 2:
            yield from ((group, _Piece(block.load, time, channels)) for group in touched)
            return
        # Scattered rows are dealt out once, rather than read again for every group.
        values = block.load()
        dealt = np.split(rows[np.argsort(groups, kind="stable")], np.cumsum(counts))
        for group in touched:
            own = dealt[group]
            yield group, _Piece(self.spool.keep(values[:, own]), time[own], channels)

    def _filled(self, time: Floats, pieces: Sequence[_Piece]) -> Floats:
        """A cell keeps the first value that it is given."""
        filled = recycled((len(self.channels), len(time)))
        # Each row is in some piece, so pieces with every channel leave no cell unset.
        if any(len(piece.channels) < len(self.channels) for piece in pieces):
            filled.fill(np.nan)
        touched = np.zeros(len(time), dtype=bool)
        for piece in pieces:
            inside = np.flatnonzero((piece.time >= time[0]) & (piece.time <= time[-1]))
            source, target = _run(inside), _run(np.searchsorted(time, piece.time[inside]))
            values, overlaps = piece.load(), touched[target].any()
            if overlaps:
                filled[:, np.arange(len(time))[target][~touched[target]]] = np.nan
            for own, channel in piece.channels:
                new = values[own, source]
                if overlaps:
                    held = filled[channel, target]
                    # Not to the last digit: one file may have been saved with fewer.
                    self.conflicts += int(
                        np.count_nonzero(np.abs(held - new) > 1e-6 * np.abs(held))
                    )
                    new = np.where(np.isnan(held), new, held)
                filled[channel, target] = new
            touched[target] = True
        self.missing += [np.count_nonzero(np.isnan(row)) for row in filled]
        return filled


def _run(indices: Indices) -> slice | Indices:
    """A slice where it will do, as copying by one is several times quicker."""
    return slice(indices[0], indices[-1] + 1) if np.all(np.diff(indices) == 1) else indices


def _all_channels(parts: Sequence[Part]) -> list[Channel]:
    channels: dict[str, tuple[Channel, Part]] = {}
    for part in parts:
        for channel in part.channels:
            known, other = channels.setdefault(channel.name, (channel, part))
            if not known.unit:
                channels[channel.name] = channel, part
            elif channel.unit and _spelling(channel.unit) != _spelling(known.unit):
                raise InputError(
                    f'"{channel.name}" is in {known.unit} in {other.report.name} but in '
                    f"{channel.unit} in {part.report.name}. Rename it in one of them."
                )
    return [channel for channel, _ in channels.values()]


def _spelling(unit: str) -> str:
    return unit.lower().replace("³", "3").replace("²", "2").replace(" ", "")
