"""Runs the supervisor and the sweeper until the process is told to stop."""

import logging
import signal
import threading
import time
from collections.abc import Callable

from django.db import close_old_connections

from portal.jobs.supervisor import Supervisor
from portal.jobs.sweeper import do_chores, sweep
from portal.jobs.tasks import tidy_local_files
from portal.jobs.waking import wake

logger = logging.getLogger(__name__)


def run_until_stopped(*, fit_workers: int, sweeper: bool) -> None:
    # A signal is only noted, so that it never lands halfway through starting a worker.
    signals: list[int] = []
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda number, _: signals.append(number))

    def repeat(duty: Callable[[], None], seconds: float) -> None:
        while not signals:
            _attempt(duty)
            time.sleep(seconds)

    # The first messages make the SQLite broker's tables, which workers would race to do.
    wake(quick=True)
    wake(quick=False)
    supervisor = Supervisor(fit_workers)
    for duty in [(tidy_local_files, 3600), *([(sweep, 1), (do_chores, 10)] if sweeper else [])]:
        threading.Thread(target=repeat, args=duty, daemon=True).start()
    repeat(supervisor.tend, 0.5)
    _attempt(supervisor.stop)


def _attempt(duty: Callable[[], None]) -> None:
    """The process outlasts any outage of the database, the broker or the disk."""
    try:
        duty()
    except Exception:
        logger.exception("%s failed", duty.__qualname__)
        close_old_connections()
