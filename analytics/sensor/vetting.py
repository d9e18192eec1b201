"""Tries a stranger's model file in a process of its own, which is stopped if it takes too much.

Settings and weights that are each within bounds can still multiply into any amount of work.
"""

import subprocess
import sys
import tempfile
import time
from contextlib import suppress

import numpy as np
import psutil

from analytics.errors import InputError
from analytics.logs.log import log_of
from analytics.models.archive import ModelFile
from analytics.sensor.saved import KIND, load_sensor

TRIAL_ROWS = 5000
MOST_MEMORY_MB = 1024
MOST_CPU_SECONDS = 20


def vet(content: bytes) -> None:
    """After this the file is safe to load, which then tells of any ordinary fault in it."""
    with tempfile.TemporaryFile() as given:
        given.write(content)
        given.seek(0)
        trial = psutil.Popen(
            [sys.executable, "-P", "-m", __name__], stdin=given, stderr=subprocess.DEVNULL
        )
    while trial.poll() is None:
        with suppress(psutil.NoSuchProcess):
            memory, seconds = trial.memory_info().rss / 2**20, sum(trial.cpu_times()[:2])
            if memory > MOST_MEMORY_MB or seconds > MOST_CPU_SECONDS:
                trial.kill()
        time.sleep(0.01)
    if trial.returncode:
        raise InputError(
            f"The model file is damaged: it cannot estimate {TRIAL_ROWS:,} rows within the "
            f"limits of {MOST_MEMORY_MB:,} MB and {MOST_CPU_SECONDS} seconds."
        )


def _try(content: bytes) -> None:
    if ModelFile.from_bytes(content).kind == KIND:
        sensor = load_sensor(content)
        readings = np.random.default_rng(0).random(TRIAL_ROWS)
        sensor.predict(log_of({channel.name: readings for channel in sensor.inputs}))


if __name__ == "__main__":
    with suppress(InputError):
        _try(sys.stdin.buffer.read())
