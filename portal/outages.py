"""Tells the troubles of the machine from faults in Cutterhead, and waits some of them out."""

import time
from collections.abc import Callable

from botocore.exceptions import BotoCoreError, ClientError
from django.db import InterfaceError, OperationalError, connection

DATABASE_ERRORS = (OperationalError, InterfaceError)
S3_ERRORS = (BotoCoreError, ClientError)
# As the system, pyarrow, PostgreSQL and SQLite say it, each in an error of its own kind.
NO_ROOM = ("No space left", "quota exceeded", "disk is full", "not enough space")
LONGEST_WAIT_SECONDS = 600


def is_disk_full(error: BaseException | None) -> bool:
    return any(words in str(error) for words in NO_ROOM)


def when_database_is_back(query: Callable[[], object]) -> None:
    """Repeats the query through a restart or a full disk, but not for ever."""
    deadline = time.monotonic() + LONGEST_WAIT_SECONDS
    while True:
        try:
            query()
        except DATABASE_ERRORS:
            if connection.in_atomic_block or time.monotonic() > deadline:
                raise
            connection.close()
            time.sleep(0.5)
        else:
            return
