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
