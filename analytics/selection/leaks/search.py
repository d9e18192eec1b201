"""Tries every channel of a log against the references, on a bounded sample of rows."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from analytics.arrays import Floats, Indices
from analytics.logs.channels.readings import measured
from analytics.logs.channels.sentinels import CODES, is_code
from analytics.logs.log import Log
from analytics.selection.leaks.copies import is_copy, running_means
from analytics.selection.leaks.echoes import IN_STEP, Echoes
from analytics.selection.leaks.products import moves_as_product, other_factor
from analytics.selection.leaks.residuals import LEAST_ROWS, moves
from analytics.selection.leaks.tallies import Tally, changes_of, is_held_figure, is_total

STRETCH_ROWS = 2048
LEVEL_ROWS = 256
MOST_REFERENCES = 5
# Unless it is delayed or smoothed, a copy's moves correlate this well with the original's.
UNSMOOTHED = 0.75
# A held figure changes on less than this share of the rows.
HELD_SHARE = 0.3


def computed_from(log: Log, sources: list[str], known: set[str]) -> dict[str, str]:
    """How each channel that is computed from `sources` is so. `known` ones need no proof."""
    search = _Search(log, sources, known)
    for reference in search.references:
        search.row_by_row(reference)
    search.over_many_rows()
    return search.found


class _Search:
    def __init__(self, log: Log, sources: list[str], known: set[str]) -> None:
        self.log, self.names, self.sources = log, log.names, sources
        # Grows as products are found, for they have copies and totals of their own.
        self.references = list(sources)
        # The target may be a product itself. It has one gauge, and a second one is honest.
        self._may_divide = len(sources) == 1
        self.found: dict[str, str] = {}
        self.known = known | set(sources)
        self.rows = _lively_rows(measured(log, sources[0]))
        self.table = np.array([log.columns[name][self.rows] for name in self.names])
        self.table[is_code(self.table.ravel(), CODES).reshape(self.table.shape)] = np.nan
        self.echoes = Echoes(self.table)
        few = self.table[:, :: 1 + len(self.rows) // LEVEL_ROWS]
        self.logarithms = np.log10(np.where(few > 0, few, np.nan))
        self.meters = [
            row
            for row, channel in enumerate(log.channels)
            if channel.role in ("flow", "flow_velocity") and channel.name not in sources
        ]

    def row_by_row(self, reference: str) -> None:
        place, whole = self.names.index(reference), measured(self.log, reference)

        @cache
        def earlier(lag: int) -> Floats:
            rows = self.rows - lag
            return np.where(
                (rows >= 0) & (rows < len(whole)), whole.take(rows, mode="clip"), np.nan
            )

        means = running_means(self.table, self.echoes.moves, earlier(0))
        lags = self.echoes.lags(place)
        copies = [place]
        for row, name in self._open():
            if lags[row] and not self._rises(row) and is_copy(self.table[row], earlier, lags[row]):
                self.found[name] = f'a copy of "{reference}", perhaps rescaled, delayed or smoothed'
                copies.append(row)
            elif means[row]:
                self.found[name] = f'a running mean of "{reference}"'
            elif lags[row] and row not in self.meters:
                self._try_moves(row, place, earlier(lags[row][0]))
        # Production is in proportion to concentration, which is only a copy of the density.
        for copy in copies[:MOST_REFERENCES]:
            self._try_levels(copy)
        self._may_divide = False
        # With a steady flow, concentration passes for a copy of production: follow it up too.
        likeness = np.abs(self.echoes.likeness(place))
        farthest = min(
            (row for row in copies if likeness[row] > UNSMOOTHED), key=likeness.item, default=place
        )
        if self.sources == [reference] and farthest != place:
            self.references.append(self.names[farthest])

    def _try_moves(self, row: int, place: int, reference: Floats) -> None:
        for partner in dict.fromkeys([*self.meters[:1], *self.echoes.partners(row, place)]):
            values, flow, known = self.table[row], self.table[partner], partner in self.meters
            if moves_as_product(values, reference, flow, known_flow=known):
                self._add_product(row, place, "times", partner)
                return
            if self._may_divide and moves_as_product(reference, values, flow, known_flow=known):
                self._add_product(row, place, "over", partner)
                return

    def _try_levels(self, place: int) -> None:
        likeness = np.abs(self.echoes.likeness(place))
        rows = [
            row for row, _ in self._open() if likeness[row] > IN_STEP and row not in self.meters
        ]
        for row in sorted(rows, key=likeness.item, reverse=True):
            partners = np.flatnonzero(likeness < likeness[row])
            values, reference, flows = (self.logarithms[at] for at in (row, place, partners))
            if (best := other_factor(values, reference, flows)) is not None:
                self._add_product(row, place, "times", int(partners[best]))
            elif self._may_divide and (best := other_factor(reference, values, flows)) is not None:
                self._add_product(row, place, "over", int(partners[best]))

    def _add_product(self, row: int, place: int, operator: str, partner: int) -> None:
        name, reference, flow = (self.names[at] for at in (row, place, partner))
        self.found[name] = f'in proportion to "{reference}" {operator} "{flow}"'
        self._may_divide &= operator == "times"
        if len(self.references) < MOST_REFERENCES:
            self.references.append(name)

    def over_many_rows(self) -> None:
        # While the logger is down a total may or may not count on; the fits pass over such rows.
        durations = np.minimum(np.diff(self.log.time, prepend=self.log.time[0]), 5 * self.log.step)
        tallies = {name: Tally(measured(self.log, name), durations) for name in self.references}
        rising = [name for row, name in enumerate(self.names) if self._rises(row)]
        for name in rising:
            values = measured(self.log, name)
            if of := next((r for r in self.references if is_total(values, tallies[r])), None):
                if name not in self.known:
                    self.found[name] = f'a running total of "{of}"'
                tallies.setdefault(name, Tally(values, durations))
        for name in [name for row, name in self._open() if self._is_held(row)]:
            values = measured(self.log, name)
            edges = changes_of(values)
            for reference, tally in tallies.items():
                if len(edges) > 1 and is_held_figure(values, edges, tally):
                    self.found[name] = f'a figure of "{reference}" for an earlier period'
                    break

    def _open(self) -> Iterator[tuple[int, str]]:
        for row, name in enumerate(self.names):
            if name not in self.known and name not in self.found:
                yield row, name

    def _rises(self, row: int) -> bool:
        rises = np.count_nonzero(self.echoes.moves[row] > 0)
        return bool(rises >= LEAST_ROWS and rises > 0.8 * self.echoes.counts[row])

    def _is_held(self, row: int) -> bool:
        if self.echoes.counts[row] > HELD_SHARE * len(self.rows):
            return False
        values = self.log.columns[self.names[row]]
        return bool(np.fmax.reduce(values) - np.fmin.reduce(values) not in (0, 1))


def _lively_rows(values: Floats) -> Indices:
    """An early and a late stretch in which the reference is neither dead, frozen nor stopped."""
    if len(values) <= 2 * STRETCH_ROWS:
        return np.arange(len(values))
    moved = np.cumsum(np.abs(moves(values)) > 0)
    counts: Indices = moved[STRETCH_ROWS:] - moved[:-STRETCH_ROWS]
    starts = np.flatnonzero(counts >= 0.9 * counts.max())
    stretches = starts[[0, -1], None] + np.arange(1, STRETCH_ROWS + 1)
    return np.unique(stretches)
