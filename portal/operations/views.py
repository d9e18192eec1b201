"""The administrator's page. It shows what a job is about only to a member of its project."""

import shutil
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db.models import Count, Max, Min, Q
from django.http import HttpResponse
from django.shortcuts import render
from django.utils import timezone

from analytics.results.words import counted
from portal.accounts.people import require_administrator
from portal.accounts.requests import Request
from portal.jobs.models import Job, State, Worker
from portal.jobs.running import is_portals_fault
from portal.jobs.waking import broker_answers
from portal.operations.models import Backup
from portal.operations.storage import usage_by_project
from portal.projects.access import visible
from portal.projects.models import Project

FAILURES_SHOWN = 30
FAILURES_WITHIN = timedelta(days=7)
LOW_DISK_BYTES = 2 * 10**9


def status(request: Request) -> HttpResponse:
    require_administrator(request)
    now, jobs = timezone.now(), Job.objects.select_related("user").defer("curves", "arguments")
    running = {job.worker: job for job in jobs.filter(state=State.RUNNING)}
    workers = Worker.objects.filter(seen_at__gte=now - settings.WORKER_LOST_AFTER)
    failed = jobs.filter(key="", state=State.FAILED, finished_at__gte=now - FAILURES_WITHIN)
    latest = failed.order_by("-finished_at")[:FAILURES_SHOWN]
    context: dict[str, Any] = {
        "own_projects": set(visible(request.user, Project).values_list("pk", flat=True)),
        "workers": [(w, running.get(w.name)) for w in workers.order_by("quick_only", "name")],
        "queue": _queue_by_person(),
        "failures": [(job, is_portals_fault(job.error)) for job in latest],
        "failure_count": failed.count(),
        "usages": usage_by_project(),
        "project_limit": settings.MAX_PROJECT_BYTES,
        "disk": shutil.disk_usage(settings.DATA_DIR),
        "last_backup": Backup.objects.filter(finished_at__isnull=False).aggregate(
            last=Max("started_at")
        )["last"],
    }
    context["troubles"] = _troubles(len(context["workers"]), context["disk"].free)
    context["answer"] = (
        f"{counted(len(context['workers']), 'worker')} up, {len(running)} of them busy, and "
        f"{counted(sum(row['queued'] for row in context['queue']), 'job')} in the queue."
    )
    return render(request, "operations/status.html", context)


def _queue_by_person() -> list[Any]:
    queued = Q(state=State.QUEUED)
    people = Job.objects.filter(state__in=(State.QUEUED, State.RUNNING)).values("user__username")
    return list(
        people.annotate(
            queued=Count("pk", filter=queued),
            running=Count("pk", filter=~queued),
            since=Min("queued_at", filter=queued),
        ).order_by("-queued")
    )


def _troubles(workers: int, free_bytes: int) -> list[str]:
    checks = {
        "No worker is running, so nothing in the queue will start.": not workers,
        "The broker does not answer, so idle workers are not woken.": not broker_answers(),
        "The disk is nearly full. Uploads and runs fail when it is.": free_bytes < LOW_DISK_BYTES,
    }
    return [trouble for trouble, found in checks.items() if found]
