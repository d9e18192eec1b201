"""What a zoom in the explorer costs as a log grows: python -m benchmarks.zoom

One zoom opens the overview, thins three channels of a random window and writes the chart's JSON.
Windows run from the whole log down to 2,000 rows, evenly on a logarithmic scale.
"""

import json
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

from analytics.logs.clock import Clock
from analytics.logs.log import Channel
from analytics.logs.overview import Overview, Series, write_overview
from analytics.results.render import plotly_json
from benchmarks.measure import best_seconds, print_table
from portal.datasets.exploring import Window

SIZES = (100_000, 1_000_000, 10_000_000)
WINDOWS = 30
CHANNELS = [Channel(name=name) for name in "abc"]


def write(rows: int, path: Path) -> None:
    """Noisy swings at a row a second, with empty cells, error codes and ten gaps."""
    random = np.random.default_rng(0)
    steps = np.ones(rows)
    steps[random.integers(rows, size=10)] = 600
    seconds = 1.7e9 + np.cumsum(steps)

    def series(channel: Channel) -> Series:
        values = np.sin(seconds / 40) + random.normal(0, 0.3, rows)
        values[random.integers(rows, size=rows // 1000)] = np.nan
        values[random.integers(rows, size=rows // 10_000)] = -9999
        return Series(channel.name, values, values == -9999)

    write_overview(seconds, map(series, CHANNELS), path)


def window(path: Path, first: int, last: int) -> Window:
    overview = Overview(path)
    return Window(overview, Clock(kind="dates"), overview.time[first], overview.time[last])


def zoom(path: Path, first: int, last: int) -> str:
    return json.dumps(plotly_json(window(path, first, last).lines(CHANNELS)))


def statistics(path: Path, first: int, last: int) -> list[list[float]]:
    return list(map(window(path, first, last).statistics, CHANNELS))


def milliseconds(work: Callable[[Path, int, int], object], path: Path, rows: int) -> list[float]:
    random = np.random.default_rng(1)
    lengths = np.geomspace(2000, rows, WINDOWS).astype(int)
    firsts = random.integers(rows - lengths + 1)
    return [
        1000 * best_seconds(partial(work, path, first, first + length - 1))
        for first, length in zip(firsts, lengths, strict=True)
    ]


def measured(folder: Path) -> Iterator[list[object]]:
    smallest = None
    for rows in SIZES:
        path, started = folder / str(rows), time.perf_counter()
        write(rows, path)
        made = time.perf_counter() - started
        zooms = milliseconds(zoom, path, rows)
        mean, worst = float(np.mean(zooms)), max(zooms)
        smallest = smallest or (mean, worst)
        summary = max(milliseconds(statistics, path, rows))
        yield [rows, mean, mean / smallest[0], worst, worst / smallest[1], summary, made]


if __name__ == "__main__":
    headings = ["Rows", "Mean zoom (ms)", "Ratio", "Slowest (ms)", "Ratio"]
    with tempfile.TemporaryDirectory() as scratch:
        more = ["Slowest statistics (ms)", "Making the log and overview (s)"]
        print_table(headings + more, measured(Path(scratch)))
