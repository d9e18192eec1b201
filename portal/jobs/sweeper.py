"""Mends what a dead machine or a lost message left behind, and does the periodic chores."""

import time
from collections import Counter
from datetime import timedelta

from django.conf import settings
from django.db.models import Count
from django.utils import timezone
from django.utils.module_loading import autodiscover_modules

from portal.jobs.kinds import CHORES, Chore
from portal.jobs.lifecycle import ask_to_stop, interrupt_all, settle
from portal.jobs.models import Job, State, Stop, Worker
from portal.jobs.supervisor import VOUCH_SECONDS
from portal.jobs.waking import wake

# How long someone waits for a worker before another person's second fit has to make room.
PATIENCE = timedelta(seconds=5)
SWEEP_SECONDS = 1

_due: dict[Chore, float] = {}


def do_chores() -> None:
    autodiscover_modules("tasks")
    for chore, interval in CHORES.items():
        if time.monotonic() >= _due.get(chore, 0):
            _due[chore] = time.monotonic() + interval.total_seconds()
            chore()


class Sweeper:
    """After an outage, or a laptop's sleep, every worker looks lost until it is vouched for."""

    def __init__(self) -> None:
        self._steady_since = self._swept_at = 0.0

    def sweep(self) -> None:
        now = time.time()
        if now - self._swept_at > VOUCH_SECONDS + SWEEP_SECONDS:
            self._steady_since = now
        self._swept_at = 0
        sweep(recover=now - self._steady_since >= 2 * VOUCH_SECONDS)
        self._swept_at = time.time()


def sweep(*, recover: bool = True) -> None:
    if recover:
        _recover_lost()
    else:
        settle()
    _make_room()
    _wake_again()


def _recover_lost() -> None:
    lately = timezone.now() - settings.WORKER_LOST_AFTER
    alive = Worker.objects.filter(seen_at__gte=lately).values("name")
    silent = Job.objects.filter(state=State.RUNNING, heartbeat__lt=lately)
    interrupt_all(silent.exclude(worker__in=alive), "The worker's machine stopped answering.")
    gone = Worker.objects.filter(seen_at__lt=lately)
    if gone.exists():
        gone.delete()


def _make_room() -> None:
    """Whoever holds several workers gives up the newest fit to someone who has none."""
    running = list(Job.objects.filter(state=State.RUNNING).order_by("-started_at").defer("curves"))
    held = Counter(job.user_id for job in running)
    overdue = Job.objects.queued().filter(queued_at__lt=timezone.now() - PATIENCE)
    # No one's work is thrown away for what the portal started by itself.
    left_out = set(overdue.values_list("asker", flat=True)) - {None, *held}
    spare = next((job for job in running if not job.quick and held[job.user_id] > 1), None)
    if left_out and spare and not any(job.stop for job in running):
        ask_to_stop(Job.objects.filter(pk=spare.pk, attempt=spare.attempt), Stop.MAKE_ROOM)


def _wake_again() -> None:
    """A message for each idle worker, since the first ones may have been lost."""
    busy = Job.objects.filter(state=State.RUNNING).values("worker")
    idle = Worker.objects.exclude(name__in=busy)
    queued = Job.objects.filter(state=State.QUEUED)
    for quick, count in queued.values_list("quick").annotate(Count("pk")):
        able = idle if quick else idle.filter(quick_only=False)
        wake(quick=quick, jobs=min(count, able.count()))
