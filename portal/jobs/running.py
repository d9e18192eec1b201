"""What a woken worker does: claim the job whose turn it is, run it, and look for another."""

import logging
from typing import cast

from django.db import InterfaceError, OperationalError, connection
from django.db.models import Count, F, Max
from django.utils import timezone

from analytics.errors import InputError
from portal.jobs.kinds import KINDS
from portal.jobs.lifecycle import fail, interrupt, release, settle
from portal.jobs.models import Job, State
from portal.jobs.work import Stopped, Work

OUT_OF_MEMORY = "It ran out of memory. Try fewer channels or a shorter log."
DISK_FULL = "The portal's disk is full. Free some space, then run it again."
# As the system, pyarrow, PostgreSQL and SQLite say it, each in an error of its own kind.
NO_ROOM = ("No space left", "quota exceeded", "disk is full", "not enough space")

logger = logging.getLogger(__name__)


def work_off(worker: str, *, quick_only: bool = False) -> None:
    while job := claim(worker, quick_only=quick_only):
        run(job)
        settle()


def claim(worker: str, *, quick_only: bool = False) -> Job | None:
    """Of two workers that try for the same job, one updates no row and picks again."""
    while job := _next(quick=True) or (None if quick_only else _next(quick=False)):
        now = timezone.now()
        unclaimed = Job.objects.filter(pk=job.pk, state=State.QUEUED, attempt=job.attempt)
        if unclaimed.update(
            state=State.RUNNING,
            attempt=F("attempt") + 1,
            user=job.user_id,
            worker=worker,
            started_at=now,
            heartbeat=now,
        ):
            job.state, job.attempt, job.worker = State.RUNNING, job.attempt + 1, worker
            return job
    return None


def run(job: Job) -> None:
    logger.info("Job %s (%s) starts on %s", job.pk, job.kind, job.worker)
    work = Work(job)
    try:
        KINDS[job.kind].function(work, **job.arguments)
        if not work.ended:
            with work.finishing():
                pass
    except Stopped:
        release(job)
    except InputError as error:
        # A message may quote a file, and PostgreSQL's text cannot hold a NUL.
        fail(job, str(error).replace("\0", ""))
    except Exception as error:
        _account_for(job, error)


def _next(*, quick: bool) -> Job | None:
    """People take turns: first whoever has the fewest jobs running, then who has waited longest."""
    queued = Job.objects.filter(quick=quick).queued()
    users = list(queued.values_list("asker", flat=True).distinct())
    if len(users) > 1:
        alike = Job.objects.filter(quick=quick)
        running = dict(alike.filter(state=State.RUNNING).values_list("user").annotate(Count("pk")))

        def claim_to_wait(user: int | None) -> tuple[int, float]:
            served = alike.filter(user=user).aggregate(last=Max("started_at"))["last"]
            return running.get(user, 0), served.timestamp() if served else 0

        queued = queued.filter(asker=min(users, key=claim_to_wait))
    if job := queued.order_by("turn", "pk").first():
        # A shared part counts against whoever's turn it takes.
        job.user_id = job.asker
    return cast(Job | None, job)


def _account_for(job: Job, error: Exception) -> None:
    logger.exception("Job %s (%s) raised an error", job.pk, job.kind)
    if not connection.in_atomic_block:
        connection.close_if_unusable_or_obsolete()
    # torch reports a failed allocation as a RuntimeError.
    if isinstance(error, MemoryError) or "DefaultCPUAllocator" in str(error):
        fail(job, OUT_OF_MEMORY)
    elif any(words in str(error) for words in NO_ROOM):
        fail(job, DISK_FULL)
    elif isinstance(error, OperationalError | InterfaceError | OSError):
        interrupt(job, "The worker could not reach the database or the stored files.")
    else:
        fail(
            job,
            f"Cutterhead met a fault of its own ({type(error).__name__}); your data is unharmed. "
            f"The portal's log has the details, under job {job.pk}.",
        )
