"""How long work reports on itself."""

from collections.abc import Mapping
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
