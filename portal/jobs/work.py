"""What a job's function is handed: the means to report, to wait for parts, and to finish."""

import math
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from django.db import Error as DatabaseError
from django.db import close_old_connections, transaction
from django.utils import timezone

from portal.jobs.lifecycle import held, revive
from portal.jobs.models import Job, State, Stop
from portal.jobs.waking import wake
from portal.outages import when_database_is_back

REPORT_SECONDS = 0.4
CURVE_POINTS = 300


class Stopped(BaseException):
    """The job was cancelled or handed on. No `except Exception` in the work can swallow this."""


class Work:
    def __init__(self, job: Job) -> None:
        self.job = job
        self.ended: State | None = None
        self._stage = ""
        self._curves: dict[str, list[float]] = {}
        self._reported = -math.inf

    def progress(
        self, fraction: float, stage: str = "", losses: Mapping[str, float] | None = None
    ) -> None:
        self._stage = stage or self._stage
        for name, loss in (losses or {}).items():
            self._curves.setdefault(name, []).append(float(loss))
        if time.monotonic() - self._reported >= REPORT_SECONDS:
            self._report(min(max(float(fraction), 0), 1))
            self._reported = time.monotonic()

    @contextmanager
    def finishing(self, output: str = "", size: int = 0) -> Iterator[None]:
        """One transaction for the job's end and what is written inside, so it lands only once."""
        ending = {"progress": 1, "output": output, "size": size, "finished_at": timezone.now()}
        with self._leaving(State.DONE, curves=self._points(), **ending):
            yield

    def wait_for(self, parts: Sequence[Job]) -> None:
        """Free the worker until these drafts are done; the job's function is then called anew."""
        job = self.job
        with self._leaving(State.WAITING, heartbeat=timezone.now()):
            for turn, part in enumerate(parts):
                part.project, part.user, part.turn = job.project, job.user, turn
            Job.objects.bulk_create(parts, ignore_conflicts=True)
            shared = Job.objects.filter(project=job.project, key__in=[part.key for part in parts])
            revive(shared, job.user)
            turns = {part.key: part.turn for part in parts}
            for key, turn in shared.values_list("key", "turn"):
                if turns[key] < turn:
                    shared.filter(key=key).update(turn=turns[key])
            # A part that failed under an earlier plan must not fail this one.
            job.needs.remove(*job.needs.exclude(state=State.DONE).values_list("pk", flat=True))
            job.needs.add(*shared.values_list("pk", flat=True))
            wake(quick=parts[0].quick, jobs=len(parts))

    @contextmanager
    def _leaving(self, state: State, **changes: object) -> Iterator[None]:
        when_database_is_back(held(self.job).exists)
        with transaction.atomic():
            if not held(self.job).exclude(stop=Stop.CANCEL).update(state=state, stop="", **changes):
                raise Stopped
            yield
        self.ended = state

    def _report(self, fraction: float) -> None:
        news = {"progress": fraction, "stage": self._stage, "curves": self._points()}
        try:
            still_wanted = held(self.job).filter(stop="").update(heartbeat=timezone.now(), **news)
        except DatabaseError:
            # The fit goes on through a restart of the database.
            close_old_connections()
            return
        if not still_wanted:
            raise Stopped

    def _points(self) -> dict[str, list[tuple[int, float]]]:
        """Each curve as (step, loss), thinned, and without the values that JSON cannot hold."""
        return {
            name: [
                (step + 1, losses[step])
                for step in range(0, len(losses), math.ceil(len(losses) / CURVE_POINTS))
                if math.isfinite(losses[step])
            ]
            for name, losses in self._curves.items()
        }
