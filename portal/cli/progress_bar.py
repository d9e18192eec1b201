"""Progress on a terminal."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from tqdm import tqdm

from analytics.progress import Progress
from portal.cli.terminal import inert

LAYOUT = "{percentage:3.0f}% {bar:24} {elapsed}, {remaining} left  {desc}"


@contextmanager
def step(title: str) -> Iterator[None]:
    """Names work that cannot say how far it is, while it lasts."""
    with tqdm(desc=title, bar_format="{desc}...", disable=None, leave=False):
        yield


@contextmanager
def progress_bar(title: str) -> Iterator[Progress]:
    """Draws on standard error, and only where that is a terminal."""
    with tqdm(
        desc=title, total=1.0, bar_format=LAYOUT, disable=None, leave=False, miniters=0
    ) as bar:

        def show(
            fraction: float, stage: str = "", losses: Mapping[str, float] | None = None
        ) -> None:
            bar.set_description_str(inert(stage or title), refresh=False)
            bar.update(min(fraction, 1.0) - bar.n)

        yield show
