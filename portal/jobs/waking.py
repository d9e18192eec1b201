"""Tells workers that there is work. Losing or doubling a message does no harm."""

import logging

from django.db import transaction

from portal.celery import app

WORK_TASK = "cutterhead.work"
QUICK_QUEUE = "quick"
FIT_QUEUE = "fits"
# A woken worker goes on until nothing is queued, so more messages than workers add nothing.
MOST_MESSAGES = 32

logger = logging.getLogger(__name__)


def wake(*, quick: bool, jobs: int = 1) -> None:
    def send() -> None:
        try:
            for _ in range(min(jobs, MOST_MESSAGES)):
                app.send_task(WORK_TASK, queue=QUICK_QUEUE if quick else FIT_QUEUE)
        except Exception as error:  # Each transport has errors of its own.
            logger.warning("The broker took no message, which the sweeper will mend: %s", error)

    transaction.on_commit(send)


def broker_answers() -> bool:
    try:
        with app.connection_for_write() as broker:
            broker.connect()
    except Exception:
        return False
    return True
