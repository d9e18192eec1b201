"""Chores that keep the job system's own leavings small."""

import shutil
import time
from datetime import timedelta
from pathlib import Path

from django.conf import settings
from django.core.management import call_command
from django.db.models import Exists, OuterRef
from django.utils import timezone

from portal.celery import app
from portal.files import DOWNLOADS, SCRATCH
from portal.jobs.kinds import chore
from portal.jobs.models import Job
from portal.jobs.waking import FIT_QUEUE, QUICK_QUEUE

PARTS_KEPT = timedelta(days=28)
LOCAL_FILES_KEPT = timedelta(days=2)


@chore(every=timedelta(hours=6))
def forget_old_parts() -> None:
    needed = Exists(Job.objects.active().filter(needs=OuterRef("pk")))
    old = Job.objects.exclude(key="").filter(finished_at__lt=timezone.now() - PARTS_KEPT)
    old.exclude(needed).delete()


@chore(every=timedelta(hours=6))
def forget_old_messages() -> None:
    """The SQLite broker keeps delivered messages, and reads past them on every poll."""
    with app.connection_for_write() as broker:
        for queue in (QUICK_QUEUE, FIT_QUEUE):
            broker.default_channel.queue_purge(queue)


@chore(every=timedelta(days=1))
def forget_old_sessions() -> None:
    call_command("clearsessions")


def tidy_local_files() -> None:
    """Each machine has its own: what killed jobs left, and copies of files from S3."""
    for folder in (SCRATCH, DOWNLOADS):
        for path in Path(settings.DATA_DIR, folder).glob("*"):
            if time.time() - path.stat().st_mtime > LOCAL_FILES_KEPT.total_seconds():
                shutil.rmtree(path) if path.is_dir() else path.unlink()
