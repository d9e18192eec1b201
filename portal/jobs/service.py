"""Runs the supervisor and the sweeper until the process is told to stop."""

import logging
import signal
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from django.db import close_old_connections

from portal.jobs.supervisor import Supervisor
from portal.jobs.sweeper import SWEEP_SECONDS, Sweeper, do_chores
from portal.jobs.tasks import tidy_local_files
from portal.jobs.waking import wake
from portal.stopping import stop_signals

logger = logging.getLogger(__name__)


@dataclass
class Duty:
    """It outlasts any outage of the database, the broker or the disk, and logs each just once."""

    work: Callable[[], None]
    seconds: float = 0
    pulse: Path | None = None
    trouble: str = ""

    def attempt(self) -> None:
        try:
            self.work()
            if self.pulse:
                self.pulse.touch()
            self.trouble = ""
        except Exception as error:
            if self.trouble != repr(error):
                logger.exception("%s failed", self.work.__qualname__)
            self.trouble = repr(error)
            close_old_connections()


def run_until_stopped(*, fit_workers: int, sweeper: bool, pulse: Path | None) -> None:
    # A signal is only noted, so that it never lands halfway through starting a worker.
    signals: list[int] = []
    for stop in (signal.SIGINT, *stop_signals()):
        signal.signal(stop, lambda number, _: signals.append(number))

    def repeat(duty: Duty) -> None:
        while not signals:
            duty.attempt()
            time.sleep(duty.seconds)

    # The first messages make the SQLite broker's tables, which workers would race to do.
    wake(quick=True)
    wake(quick=False)
    supervisor = Supervisor(fit_workers)
    duties = [Duty(tidy_local_files, 3600)]
    if sweeper:
        duties += [Duty(Sweeper().sweep, SWEEP_SECONDS, pulse), Duty(do_chores, 10)]
    for duty in duties:
        threading.Thread(target=repeat, args=(duty,), daemon=True).start()
    repeat(Duty(supervisor.tend, 0.5, None if sweeper else pulse))
    Duty(supervisor.stop).attempt()
