"""How a job changes state. Each change is a conditional UPDATE, so any process may try any."""

import logging
from collections.abc import Iterable

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from analytics.errors import InputError
from portal.accounts.models import User
from portal.jobs.models import ACTIVE, Job, State, Stop
from portal.jobs.waking import wake

MOST_TRIES = 3
GIVEN_UP = f"It was tried {MOST_TRIES} times."

logger = logging.getLogger(__name__)


def check_room(user: User | None) -> None:
    limit = settings.MAX_JOBS_PER_USER
    if user and Job.objects.whole().active().filter(user=user).count() >= limit:
        raise InputError(
            f"You have {limit} jobs under way, which is the limit. "
            "Wait for one to finish, or cancel one."
        )


def held(job: Job) -> QuerySet[Job]:
    """The job's row, for as long as the attempt that `job` was read in still has it."""
    return Job.objects.filter(pk=job.pk, state=State.RUNNING, attempt=job.attempt)


def cancel(job: Job) -> None:
    _cancel(Job.objects.filter(pk=job.pk))
    settle()


def retry(job: Job, user: User) -> None:
    """Run a failed or cancelled job again. The parts that it had finished are kept."""
    check_room(user)
    if revive(Job.objects.filter(pk=job.pk), user):
        wake(quick=job.quick)


def revive(jobs: QuerySet[Job], user: User | None) -> int:
    ended = jobs.filter(state__in=(State.FAILED, State.CANCELLED))
    return _requeue(ended, user=user, mishaps=0, error="", finished_at=None)


def fail(job: Job, reason: str) -> None:
    if _end(held(job).exclude(stop=Stop.CANCEL), State.FAILED, reason):
        logger.info("Job failed", extra=job.for_log(outcome=State.FAILED))
    else:
        release(job)


def release(job: Job) -> None:
    """The worker has let go, through no fault of the job's."""
    _end(held(job).filter(stop=Stop.CANCEL), State.CANCELLED)
    if _requeue(held(job)):
        wake(quick=job.quick)


def interrupt(job: Job, reason: str) -> None:
    """A crash or an outage ended this attempt. Try again, but not for ever."""
    logger.warning("Job interrupted: %s", reason, extra=job.for_log(outcome="interrupted"))
    held(job).filter(stop="").update(mishaps=job.mishaps + 1)
    last_try = held(job).filter(mishaps__gte=MOST_TRIES)
    _end(last_try, State.FAILED, f"{reason} {GIVEN_UP}")
    release(job)


def ask_to_stop(jobs: QuerySet[Job], why: Stop) -> None:
    running = jobs.filter(state=State.RUNNING, stop__in=("", Stop.MAKE_ROOM)).exclude(stop=why)
    running.update(stop=why, stop_asked_at=timezone.now())


def settle() -> None:
    """Pass the fate of parts on to the jobs that wait for them, and drop parts nobody needs."""
    waiting = Job.objects.filter(state=State.WAITING)
    for pk, reason in waiting.filter(needs__state=State.FAILED).values_list("pk", "needs__error"):
        _end(waiting.filter(pk=pk), State.FAILED, reason)

    parts = Job.objects.filter(needed_by=OuterRef("pk"))
    for job in waiting.exclude(Exists(parts.filter(state__in=(*ACTIVE, State.FAILED)))):
        if _requeue(waiting.filter(pk=job.pk, attempt=job.attempt)):
            wake(quick=job.quick)

    wanted = Exists(Job.objects.active().filter(needs=OuterRef("pk")))
    unwanted = Job.objects.active().exclude(key="").exclude(stop=Stop.CANCEL).exclude(wanted)
    if unwanted.exists():
        _cancel(unwanted)


def interrupt_all(jobs: Iterable[Job], reason: str) -> None:
    for job in jobs:
        interrupt(job, reason)
    settle()


@transaction.atomic
def _cancel(jobs: QuerySet[Job]) -> None:
    # In this order, a job that is claimed or set waiting meanwhile is still caught.
    idle = jobs.filter(state__in=(State.QUEUED, State.WAITING))
    _end(idle, State.CANCELLED)
    ask_to_stop(jobs, Stop.CANCEL)
    _end(idle, State.CANCELLED)


def _requeue(jobs: QuerySet[Job], **changes: object) -> int:
    fresh = {"progress": 0, "stage": "", "curves": {}, "stop": "", "queued_at": timezone.now()}
    return jobs.update(state=State.QUEUED, **fresh, **changes)


def _end(jobs: QuerySet[Job], state: State, error: str = "") -> int:
    return jobs.update(state=state, error=error, finished_at=timezone.now())
