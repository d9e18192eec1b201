"""`cutterhead read` to Parquet against pandas, on generated logs.

python -m benchmarks.reading [MEGABYTES...]      default: 800 and 2500; pandas runs up to 1000
"""

import os
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

from benchmarks.measure import CUTTERHEAD, measure, print_table

CHANNELS = 256
BLOCK_ROWS = 10_000
LARGEST_FOR_PANDAS = 1000
PANDAS = "import sys, pandas; pandas.read_csv(sys.argv[1]).to_parquet(sys.argv[2])"


def write_csv(path: Path, megabytes: float) -> int:
    """Noisy channels with 0 to 3 decimals and a few empty cells, every 8 s. Returns the rows."""
    random = np.random.default_rng(0)
    levels = 10.0 ** random.uniform(0, 3.5, (CHANNELS, 1))
    scales = 10.0 ** random.integers(0, 4, (CHANNELS, 1))
    names = ["Time", *(f"AI_{number:04}" for number in range(CHANNELS))]
    options = pyarrow.csv.WriteOptions(include_header=False, quoting_style="none")
    rows = 0
    with path.open("wb") as file:
        file.write(",".join(names).encode() + b"\n")
        while file.tell() < megabytes * 1e6:
            time = np.datetime64("2026-03-02T00:00:00") + 8 * (rows + np.arange(BLOCK_ROWS))
            noise = random.standard_normal((CHANNELS, BLOCK_ROWS), dtype=np.float32)
            values = np.rint(levels * (1 + 0.1 * noise) * scales) / scales
            values[noise > 3.3] = np.nan
            columns = [pa.array(column, from_pandas=True) for column in (time, *values)]
            pyarrow.csv.write_csv(pa.table(columns, names), file, options)
            rows += BLOCK_ROWS
    return rows


def compare(megabytes: float) -> Iterator[list[object]]:
    with tempfile.TemporaryDirectory() as folder:
        log, out = Path(folder) / "log.csv", Path(folder) / "log.parquet"
        size = f"{write_csv(log, megabytes):,} rows, {log.stat().st_size / 1e6:,.0f} MB"
        commands = {"cutterhead": (*CUTTERHEAD, "read", log, "--out", out)}
        if megabytes <= LARGEST_FOR_PANDAS:
            commands = {"pandas": (sys.executable, "-c", PANDAS, log, out), **commands}
        peer = None
        for name, command in commands.items():
            before = _children_cpu()
            run = measure(*command)
            cpu = _children_cpu() - before
            peer = run.seconds if name == "pandas" else peer
            ratio = run.seconds / peer if peer else ""
            yield [size, name, run.seconds, ratio, cpu, run.peak_mb, out.stat().st_size / 1e6]
            out.unlink()


def _children_cpu() -> float:
    times = os.times()
    return times.children_user + times.children_system


if __name__ == "__main__":
    sizes = [float(size) for size in sys.argv[1:]] or [800, 2500]
    print_table(
        [
            "Log",
            "Reader",
            "Time (s)",
            "Against pandas",
            "CPU (s)",
            "Peak memory (MB)",
            "Parquet (MB)",
        ],
        (row for size in sizes for row in compare(size)),
    )
