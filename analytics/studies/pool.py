"""Runs a study's fits side by side in local processes."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Iterable, Iterator, Mapping, MutableSequence
from concurrent.futures import FIRST_EXCEPTION, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from dataclasses import dataclass

from analytics.errors import InputError
from analytics.progress import Progress
from analytics.studies.fit import Fit, Outcome, StudyData
from analytics.studies.local import prepare_worker, run_fit

MOST_FITS_AT_ONCE = 10_000

# In a worker: how far each fit of the round has come, in memory shared with the parent.
_fractions: MutableSequence[float]


@dataclass(frozen=True)
class Pool:
    executor: ProcessPoolExecutor
    fractions: MutableSequence[float]

    def run(
        self, fits: Mapping[str, Fit], data: StudyData, progress: Progress
    ) -> dict[str, Outcome]:
        """One round of a plan. Fits that are equal under two labels are computed once."""
        keys = {label: fit.key(data) for label, fit in fits.items()}
        distinct = {keys[label]: fit for label, fit in fits.items()}
        self.fractions[: len(distinct)] = [0.0] * len(distinct)
        try:
            futures = {
                key: self.executor.submit(_run, fit, data, slot)
                for slot, (key, fit) in enumerate(distinct.items())
            }
            waiting = set(futures.values())
            while waiting:
                stage = next(label for label in fits if futures[keys[label]] in waiting)
                progress(sum(self.fractions[: len(distinct)]) / len(distinct), stage)
                finished, waiting = wait(waiting, timeout=0.2, return_when=FIRST_EXCEPTION)
                for future in finished:
                    future.result()
        except BrokenProcessPool:
            raise InputError(
                "A fit was stopped by the system, most likely for lack of memory. "
                "Try fewer workers, fewer inputs or a shorter log."
            ) from None
        return {label: Outcome.from_bytes(futures[key].result()) for label, key in keys.items()}


@contextmanager
def worker_pool(workers: int, preload: Iterable[str]) -> Iterator[Pool]:
    """Enter it before reading the log: the workers load their modules in the meantime."""
    fractions = multiprocessing.RawArray("d", MOST_FITS_AT_ONCE)
    others = set(multiprocessing.active_children())
    # Linux's default needs a socket, whose path a deep temporary folder makes too long.
    spawn = multiprocessing.get_context("spawn")
    executor = ProcessPoolExecutor(workers, spawn, _start, (fractions, tuple(preload)))
    for _ in range(workers):
        executor.submit(int)  # processes start only when there is work
    try:
        yield Pool(executor, fractions)
    finally:
        # Waiting would sit out a fit after Ctrl-C, and torch's slow exit otherwise.
        for process in set(multiprocessing.active_children()) - others:
            process.kill()
        executor.shutdown()


def _start(fractions: MutableSequence[float], preload: Iterable[str]) -> None:
    global _fractions
    _fractions = fractions
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    prepare_worker(preload)


def _end_with_parent() -> None:
    """A command that is killed cannot stop its workers, which would wait for ever."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _run(fit: Fit, data: StudyData, slot: int) -> bytes:
    def note(fraction: float, stage: str = "", losses: Mapping[str, float] | None = None) -> None:
        _fractions[slot] = fraction

    outcome = run_fit(fit, data, note)
    note(1.0)
    return outcome
