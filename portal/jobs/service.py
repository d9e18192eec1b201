"""Runs the supervisor and the sweeper until the process is told to stop."""

import logging
import signal
import threading
from collections.abc import Callable

from django.db import close_old_connections

from portal.jobs.supervisor import Supervisor
from portal.jobs.sweeper import do_chores, sweep
from portal.jobs.tasks import tidy_local_files
from portal.jobs.waking import wake

logger = logging.getLogger(__name__)


def run_until_stopped(*, fit_workers: int, sweeper: bool) -> None:
    """With no `fit_workers`, this process starts no workers at all."""
    stopping = threading.Event()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # The first messages make the SQLite broker's tables, which workers would race to do.
    wake(quick=True)
    wake(quick=False)
    supervisor = Supervisor(fit_workers) if fit_workers else None
    duties = [(tidy_local_files, 3600), *([(sweep, 1), (do_chores, 10)] if sweeper else [])]
    for duty, seconds in duties:
        threading.Thread(target=_repeat, args=(duty, seconds, stopping), daemon=True).start()
    try:
        _repeat(supervisor.tend if supervisor else lambda: None, 0.5, stopping)
    except KeyboardInterrupt:
        for second_signal in (signal.SIGINT, signal.SIGTERM):
            signal.signal(second_signal, signal.SIG_IGN)
    finally:
        stopping.set()
        if supervisor:
            supervisor.stop()


def _repeat(duty: Callable[[], None], seconds: float, stopping: threading.Event) -> None:
    """A duty outlasts any outage of the database, the broker or the disk."""
    while not stopping.is_set():
        try:
            duty()
        except Exception:
            logger.exception("%s failed, and will be tried again", duty.__qualname__)
            close_old_connections()
        stopping.wait(seconds)
