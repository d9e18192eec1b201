"""What a woken worker does: claim the job whose turn it is, run it, and look for another."""

import logging
import time
from functools import partial
from typing import cast

from django.db.models import Count, F, Max
from django.utils import timezone

from analytics.errors import InputError
from portal.jobs.kinds import KINDS
from portal.jobs.lifecycle import GIVEN_UP, fail, interrupt, release, settle
from portal.jobs.models import Job, State
from portal.jobs.work import Stopped, Work
from portal.outages import DATABASE_ERRORS, S3_ERRORS, is_disk_full, when_database_is_back

OUT_OF_MEMORY = "It ran out of memory. Try fewer channels or a shorter log."
DISK_FULL = "The portal's disk is full. Free some space, then run it again."
OWN_FAULT = "Cutterhead met a fault of its own"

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
    logger.info("Job started", extra=job.for_log())
    work, started = Work(job), time.monotonic()
    try:
        KINDS[job.kind].function(work, **job.arguments)
        if not work.ended:
            with work.finishing():
                pass
    except (Stopped, Exception) as error:
        if not isinstance(error, Stopped | InputError):
            logger.exception("Job raised an error", extra=job.for_log())
        when_database_is_back(partial(_account_for, job, error))
    else:
        seconds = round(time.monotonic() - started, 2)
        logger.info("Job %s", work.ended, extra=job.for_log(outcome=work.ended, seconds=seconds))


def is_portals_fault(reason: str) -> bool:
    """Any other reason for a failure may quote the user's file."""
    return reason.startswith((OUT_OF_MEMORY, DISK_FULL, OWN_FAULT)) or reason.endswith(GIVEN_UP)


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


def _account_for(job: Job, error: BaseException) -> None:
    if isinstance(error, Stopped):
        release(job)
    elif isinstance(error, InputError):
        # A message may quote a file, and PostgreSQL's text cannot hold a NUL.
        fail(job, str(error).replace("\0", ""))
    # torch reports a failed allocation as a RuntimeError.
    elif isinstance(error, MemoryError) or "DefaultCPUAllocator" in str(error):
        fail(job, OUT_OF_MEMORY)
    elif is_disk_full(error):
        fail(job, DISK_FULL)
    elif isinstance(error, (*DATABASE_ERRORS, *S3_ERRORS, OSError)):
        interrupt(job, "The worker could not reach the database or the stored files.")
    else:
        fail(
            job,
            f"{OWN_FAULT} ({type(error).__name__}); your data is unharmed. "
            f"The portal's log has the details, under job {job.pk}.",
        )
