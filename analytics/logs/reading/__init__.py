"""Files as vessels write them, to one stored log."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from analytics.logs.clock import Clock
from analytics.logs.log import log_of
from analytics.logs.reading.options import Limits, ReadOptions
from analytics.logs.reading.report import ChannelReading, FileReading, QuestionError, Reading
from analytics.logs.store import open_log, write_log
from analytics.progress import Progress, silent

__all__ = ["Limits", "LogFile", "QuestionError", "ReadOptions", "Reading", "read_files"]


@dataclass(frozen=True)
class LogFile:
    path: Path
    name: str


def read_files(
    files: Sequence[Path | LogFile],
    out: Path,
    options: ReadOptions | None = None,
    progress: Progress = silent,
    limits: Limits | None = None,
) -> Reading:
    named = [f if isinstance(f, LogFile) else LogFile(f, f.name) for f in files]
    tables = []
    for file in named:
        packed = "gzip" if file.name.endswith(".gz") else None
        try:
            table = pd.read_csv(file.path, compression=packed)
        except UnicodeDecodeError:
            table = pd.read_csv(file.path, compression=packed, encoding="gb18030")
        tables.append(table.rename(columns=str.strip))
    table = pd.concat(tables)
    time = None
    for name in {"time", "Time", "Timestamp", "时间"} & set(table.columns):
        table = table.sort_values(name).drop_duplicates(name)
        time = pd.to_datetime(table.pop(name)).to_numpy("datetime64[us]").astype("int64") / 1e6
    numbers = {n: c.to_numpy() for n, c in table.select_dtypes("number").items()}
    write_log(log_of(numbers, time, None if time is None else Clock(kind="dates")), out)
    log = open_log(out)
    return Reading(
        files=[FileReading(name=f.name, rows=len(t)) for f, t in zip(named, tables, strict=True)],
        clock=log.clock,
        rows=len(log),
        start=log.time[0],
        end=log.time[-1],
        channels=[ChannelReading(name=name) for name in log.names],
        data_hash=log.data_hash,
    )
