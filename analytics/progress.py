"""How long work reports on itself."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol


class Progress(Protocol):
    """Call it at least once a second: it is cheap, and it raises when the work is cancelled."""

    def __call__(
        self, fraction: float, stage: str = "", losses: Mapping[str, float] | None = None
    ) -> None:
        """`fraction` runs from 0 to 1; `losses` adds one point to each named live curve."""


def silent(fraction: float, stage: str = "", losses: Mapping[str, float] | None = None) -> None:
    """The Progress that nobody watches."""


def part(progress: Progress, start: float, end: float) -> Progress:
    """The Progress of one step, which takes the whole work from `start` to `end`."""

    def report(fraction: float, stage: str = "", losses: Mapping[str, float] | None = None) -> None:
        progress(start + fraction * (end - start), stage, losses)

    return report


@dataclass
class Meter:
    """Turns counts of work done, such as bytes read, into progress."""

    progress: Progress
    stage: str
    total: int
    done: int = 0

    def advance(self, count: int) -> None:
        self.done += count
        self.progress(min(self.done / max(self.total, 1), 1), self.stage)
