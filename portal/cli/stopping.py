"""Being told to stop, other than by Ctrl-C."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

# As from `kill`, and from a terminal that is closed. Windows has only the first.
STOP_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


@contextmanager
def tidy_when_stopped() -> Iterator[None]:
    """Exits by an exception, which stops the workers and removes the scratch copy of the log."""
    # Under nohup, a signal is ignored on purpose.
    heeded = [stop for stop in STOP_SIGNALS if signal.getsignal(stop) == signal.SIG_DFL]
    for stop in heeded:
        signal.signal(stop, _exit)
    try:
        yield
    finally:
        for stop in heeded:
            signal.signal(stop, signal.SIG_DFL)


def _exit(number: int, _frame: object) -> NoReturn:
    raise SystemExit(128 + number)
