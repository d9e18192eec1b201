"""Keeps one machine's workers alive, and ends those that will not let go of a job.

It watches from outside the workers, so a job that hangs in native code cannot silence it.
"""

import multiprocessing
import secrets
import signal
import socket
import time
from datetime import timedelta

import psutil
from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from portal.jobs import worker
from portal.jobs.lifecycle import fail, interrupt_all, release, settle
from portal.jobs.models import Job, State, Worker
from portal.jobs.running import OUT_OF_MEMORY

TIME_TO_STOP = timedelta(seconds=3)
LONGEST_SILENCE = timedelta(minutes=20)
VOUCH_SECONDS = min(5, settings.WORKER_LOST_AFTER.total_seconds() / 4)


class Slot:
    """The place of one worker, which a new process takes whenever the last has ended."""

    def __init__(self, *, quick_only: bool) -> None:
        self.quick_only = quick_only
        self._start()

    def tend(self) -> None:
        if self.process.is_alive():
            self._watch()
        if not self.process.is_alive():
            interrupt_all(self._jobs(), _cause_of_death(self.process.exitcode))
            self._leave()
            self._start()

    def kill(self) -> None:
        self.process.kill()
        self.process.join()

    def hand_back(self) -> None:
        for job in self._jobs():
            release(job)
        self._leave()

    def _start(self) -> None:
        self.name = f"{secrets.token_hex(4)}@{socket.gethostname()}"
        self._vouched = -VOUCH_SECONDS
        # Forking is unsafe once threads run, and Windows cannot.
        self.process = multiprocessing.get_context("spawn").Process(
            target=worker.main, args=(self.name, self.quick_only), daemon=True
        )
        self.process.start()

    def _watch(self) -> None:
        memory_mb, now = self._memory_mb(), timezone.now()
        if time.monotonic() - self._vouched >= VOUCH_SECONDS:
            seen = {"quick_only": self.quick_only, "memory_mb": memory_mb, "seen_at": now}
            Worker.objects.update_or_create(name=self.name, defaults=seen)
            self._vouched = time.monotonic()
        for job in self._jobs():
            if memory_mb > settings.WORKER_MEMORY_MB:
                self.kill()
                fail(job, f"{OUT_OF_MEMORY} A worker may use {settings.WORKER_MEMORY_MB:,} MB.")
            elif job.stop and job.stop_asked_at and now - job.stop_asked_at > TIME_TO_STOP:
                self.kill()
                release(job)
            elif job.heartbeat and now - job.heartbeat > LONGEST_SILENCE:
                self.kill()
                interrupt_all([job], "It stopped making progress.")

    def _memory_mb(self) -> int:
        try:
            return int(psutil.Process(self.process.pid).memory_info().rss // 2**20)
        except psutil.Error:
            return 0

    def _jobs(self) -> QuerySet[Job]:
        return Job.objects.filter(state=State.RUNNING, worker=self.name).defer("curves")

    def _leave(self) -> None:
        Worker.objects.filter(name=self.name).delete()
        settle()


class Supervisor:
    """One worker to a core for fits, and one more that is kept for quick jobs."""

    def __init__(self, fit_workers: int) -> None:
        count = fit_workers + 1 if fit_workers else 0
        self.slots = [Slot(quick_only=index == 0) for index in range(count)]

    def tend(self) -> None:
        for slot in self.slots:
            slot.tend()

    def stop(self) -> None:
        """Unfinished jobs go back to the queue, to be taken up at the next start."""
        for slot in self.slots:
            slot.kill()
        for slot in self.slots:
            slot.hand_back()


def _cause_of_death(exit_code: int | None) -> str:
    if exit_code == -getattr(signal, "SIGKILL", signal.SIGTERM):
        return "The worker was killed, as happens when the machine runs out of memory."
    return f"The worker crashed on this job (exit code {exit_code})."
