"""A long log is studied on a few long stretches, so that many fits take no longer than on those."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from analytics.arrays import Floats
from analytics.evaluation.splits import Span, rows_of
from analytics.logs.channels.readings import measured
from analytics.logs.log import Log
from analytics.logs.store import ColumnCache
from analytics.selection.sample import STRETCHES, stretches

# The spans of a log's rows that are studied; none stands for the whole log.
Excerpt = tuple[Span, ...]

# Cutting a column takes reading all of it, and every fit of a study wants the same ones.
_cache = ColumnCache()


def choose_excerpt(log: Log, target: str, most_rows: int | None) -> Excerpt:
    """Only rows with a reading count, so a target that is seldom read keeps all of its own."""
    if most_rows is None or len(log) <= most_rows:
        return ()
    known = np.flatnonzero(np.isfinite(measured(log, target)))
    if len(known) <= most_rows:
        return ()
    parts = np.split(stretches(known, most_rows), STRETCHES)
    return tuple((int(part[0]), int(part[-1]) + 1) for part in parts)


def excerpt_of(log: Log, excerpt: Excerpt) -> Log:
    if not excerpt:
        return log
    part = log.rows(rows_of(excerpt))
    return replace(part, columns=_Cached(part.columns, (log.fingerprint, excerpt)))


@dataclass(frozen=True, eq=False)
class _Cached(Mapping[str, Floats]):
    columns: Mapping[str, Floats]
    identity: tuple[str, Excerpt]

    def __getitem__(self, name: str) -> Floats:
        return _cache.get((self.identity, name), lambda: self.columns[name])

    def __iter__(self) -> Iterator[str]:
        return iter(self.columns)

    def __len__(self) -> int:
        return len(self.columns)
