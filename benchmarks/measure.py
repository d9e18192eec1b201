"""Timing and memory of whole commands, and the table that a benchmark prints."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass, replace

import psutil

from analytics.results.words import number

CUTTERHEAD = (sys.executable, "-m", "portal.cli")
SAMPLE_SECONDS = 0.02


@dataclass(frozen=True)
class Measured:
    seconds: float
    # The most that any one of the command's processes held.
    peak_mb: float
    output: str = ""


def measure(*command: object) -> Measured:
    with tempfile.TemporaryFile("w+") as output:
        process = psutil.Popen([str(part) for part in command], stdout=output)
        measured = measure_during(process.wait, process)
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, process.args)
        output.seek(0)
        return replace(measured, output=output.read())


def measure_during(work: Callable[[], object], process: psutil.Process) -> Measured:
    """How long the work takes, and the memory of this process and its children meanwhile."""
    family, peak, samples = [process], 0.0, 0
    with ThreadPoolExecutor(1) as aside:
        timing = aside.submit(best_seconds, work, repeats=1)
        while not samples or wait([timing], SAMPLE_SECONDS).not_done:
            if samples % 10 == 0:  # finding children scans every process on the machine
                with suppress(psutil.Error):
                    family = [process, *process.children(recursive=True)]
            peak = max(peak, *map(resident_mb, family))
            samples += 1
    return Measured(timing.result(), peak)


def resident_mb(process: psutil.Process) -> float:
    try:
        return process.memory_info().rss / 1e6
    except psutil.Error:
        return 0.0


def best_seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The quickest of a few runs: the others were disturbed."""

    def timed() -> float:
        started = time.perf_counter()
        work()
        return time.perf_counter() - started

    return min(timed() for _ in range(repeats))


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """As Markdown, a row at a time, so that a long run shows how far it is."""
    print(f"\n| {' | '.join(headings)} |\n|{' --- |' * len(headings)}")
    for row in rows:
        cells = [number(cell) if isinstance(cell, int | float) else str(cell) for cell in row]
        print(f"| {' | '.join(cells)} |", flush=True)
