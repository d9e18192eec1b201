"""The production of several logs of one vessel, as one account in which nothing counts twice."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from analytics.production.ledger import LOGGED_HOURS, VOLUMES

ADDITIVE = ["volume_m3", *VOLUMES, *LOGGED_HOURS, "logged_h", "metered_h", "unmetered_h", "swings"]
COLUMNS = ["period", *ADDITIVE]


@dataclass(frozen=True)
class LoggedHours:
    """A production result's hours, and the times of its log's first and last row."""

    rows: Sequence[Mapping[str, Any]]
    first: float
    last: float


def combine(logs: Sequence[LoggedHours]) -> pd.DataFrame:
    """A row for each hour. Of logs that overlap within an hour, only the fullest counts."""
    tables = [_with_coverage(log) for log in logs if log.rows]
    if not tables:
        return pd.DataFrame(columns=COLUMNS).astype(dict.fromkeys(COLUMNS[1:], float))
    rows = pd.concat(tables, ignore_index=True).astype(dict.fromkeys(COLUMNS[1:], float))
    # Only the offset tells apart the two hours that a clock change gives one name.
    rows["key"] = rows["start"] if (rows["start"].str.len() > 19).all() else rows["period"]
    shared = rows[rows.duplicated("key", keep=False)].sort_values("logged_h", ascending=False)
    kept = rows.drop(index=[at for _, rivals in shared.groupby("key") for at in _beaten(rivals)])
    periods = kept.groupby("key")
    combined = periods[["period"]].first().join(periods[ADDITIVE].sum(min_count=1))
    return combined.sort_values("period", kind="stable").reset_index(drop=True)


def by_day(hours: pd.DataFrame) -> pd.DataFrame:
    days = hours.groupby(hours["period"].str.slice(stop=len("2026-06-01")))
    return days[ADDITIVE].sum(min_count=1).reset_index()


def by_shift(hours: pd.DataFrame, shift_starts: Sequence[str]) -> pd.DataFrame:
    """`shift_starts` are as "06:00". An hour in which the shift changes is shared out by time."""
    starts = pd.to_timedelta([f"{start}:00" for start in sorted(shift_starts)])
    pieces = []
    for since, until in pairwise(sorted({0, 60, *starts.components["minutes"]})):
        begins = pd.DatetimeIndex(hours["period"]) + pd.Timedelta(minutes=since)
        day = begins.normalize()
        shift = starts.searchsorted(begins - day, side="right") - 1
        # Before the day's first shift, the last one of the day before is still at work.
        began = day + starts[shift] - pd.to_timedelta((shift < 0).astype(int), unit="D")
        share = hours[ADDITIVE] * (until - since) / 60
        pieces.append(share.assign(period=began.strftime("%Y-%m-%d %H:%M")))
    return pd.concat(pieces).groupby("period")[ADDITIVE].sum(min_count=1).reset_index()


def between(hours: pd.DataFrame, start: datetime, end: datetime) -> "pd.Series[float]":
    """Totals between two readings of the project's clock. An hour that is cut counts in part."""
    begins = pd.to_datetime(hours["period"]).to_numpy()
    hour = np.timedelta64(1, "h")
    share = (
        np.minimum(begins + hour, np.datetime64(end)) - np.maximum(begins, np.datetime64(start))
    ) / hour
    counted = hours[ADDITIVE][share > 0].mul(share[share > 0], axis="index")
    return pd.Series(counted.sum(min_count=1), dtype=float)


def _with_coverage(log: LoggedHours) -> pd.DataFrame:
    """With where in each hour the log begins and ends, in seconds."""
    table = pd.DataFrame(log.rows)
    starts = (
        pd.to_datetime(table["start"], utc=True, format="ISO8601") - pd.Timestamp(0, tz="UTC")
    ).dt.total_seconds()
    ends = (log.last - starts).clip(upper=3600)
    return table[["start", *COLUMNS]].assign(begins=(log.first - starts).clip(lower=0), ends=ends)


def _beaten(rivals: pd.DataFrame) -> list[Any]:
    """The rows, given fullest first, that overlap a fuller one."""
    kept: list[tuple[float, float]] = []
    beaten = []
    for at, begins, ends in rivals[["begins", "ends"]].itertuples():
        if any(begins < until and since < ends for since, until in kept):
            beaten.append(at)
        else:
            kept.append((begins, ends))
    return beaten
