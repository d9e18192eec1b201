"""A worker process: a Celery worker that runs one job at a time in its main thread."""

import logging
import multiprocessing
import os
import signal
import threading

import django
import psutil

logger = logging.getLogger(__name__)


def main(name: str, quick_only: bool) -> None:
    # Ctrl-C reaches every process in the terminal; the supervisor decides what happens next.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_supervisor, daemon=True).start()
    if not quick_only:
        _give_way()
    django.setup()
    _consume(name, quick_only)


def _consume(name: str, quick_only: bool) -> None:
    from django.db import close_old_connections
    from django.utils.module_loading import autodiscover_modules

    from analytics.studies.local import prepare_worker
    from analytics.studies.registry import all_studies
    from portal.celery import app
    from portal.jobs.running import work_off
    from portal.jobs.waking import FIT_QUEUE, QUICK_QUEUE, WORK_TASK

    autodiscover_modules("tasks")
    slow_modules = {module for study in all_studies() for module in study.preload}
    prepare_worker([] if quick_only else sorted(slow_modules))

    @app.task(name=WORK_TASK)
    def work() -> None:
        close_old_connections()
        try:
            work_off(name, quick_only=quick_only)
        except Exception:
            logger.exception("The worker gives up its place")
            # A job's end may have gone unrecorded. A dead worker's jobs are always recovered.
            os._exit(1)

    app.WorkController(
        hostname=name,
        pool_cls="solo",
        concurrency=1,
        queues=[QUICK_QUEUE] if quick_only else [QUICK_QUEUE, FIT_QUEUE],
        without_mingle=True,
        without_gossip=True,
        without_heartbeat=True,
    ).start()


def _give_way() -> None:
    """To the web server and to quick jobs, so that pages stay fast while every core trains."""
    own = psutil.Process()
    own.nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", own.nice() + 5))


def _end_with_supervisor() -> None:
    if supervisor := multiprocessing.parent_process():
        supervisor.join()
        os._exit(1)
