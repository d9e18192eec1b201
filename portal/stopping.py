"""Being told to stop, other than by Ctrl-C."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn


def stop_signals() -> list[signal.Signals]:
    """That of `kill`, and that of a closed terminal, which Windows lacks and nohup ignores."""
    known = (stop for stop in signal.Signals if stop.name in ("SIGTERM", "SIGHUP"))
    return [stop for stop in known if signal.getsignal(stop) != signal.SIG_IGN]


@contextmanager
def tidy_when_stopped() -> Iterator[None]:
    """Exits by an exception, which stops the workers and removes the scratch copy of the log."""
    before = {stop: signal.signal(stop, _exit) for stop in stop_signals()}
    try:
        yield
    finally:
        for stop, handler in before.items():
            signal.signal(stop, handler)


def _exit(number: int, _frame: object) -> NoReturn:
    raise SystemExit(128 + number)
