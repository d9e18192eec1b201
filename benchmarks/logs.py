"""The logs that several benchmarks read or make."""

from pathlib import Path

import numpy as np
import pandas as pd

from analytics.heave.simulator import simulated_heave
from analytics.logs.channels.understand import understand
from analytics.logs.log import Log
from analytics.logs.reading import read_files
from analytics.logs.store import open_log


def read(scratch: Path, *files: Path) -> Log:
    """As one log, stored in `scratch`."""
    path = scratch / f"{files[0].stem}-{len(files)}.parquet"
    read_files(files, path)
    return understand(open_log(path))


def write_sea(path: Path, seconds: float, rate_hz: float, seed: int = 0) -> None:
    heave = simulated_heave(seconds, rate_hz, seed=seed).round(4)
    table = pd.DataFrame({"time": np.arange(len(heave)) / rate_hz, "Heave (m)": heave})
    table.to_csv(path, index=False)
