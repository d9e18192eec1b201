"""The production of several logs of one vessel, as one account in which nothing counts twice."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from analytics.production.ledger import LOGGED_HOURS, VOLUMES

STUDIED = ["volume_m3", *VOLUMES, *LOGGED_HOURS, "logged_h", "metered_h", "unmetered_h", "swings"]
# Margins add up, since each supposes that all its hours err the same way.
ADDITIVE = [*STUDIED, "filled_margin_m3", "filled_without_margin_m3"]
COLUMNS = ["period", *ADDITIVE]


@dataclass(frozen=True)
class LoggedHours:
    """A production result's hours, the times at which its log begins and ends, and how many m³
    its estimates may be off, if that is known.
    """

    rows: Sequence[Mapping[str, Any]]
    first: float
    last: float
    margin: float | None = None


def combine(logs: Sequence[LoggedHours]) -> pd.DataFrame:
    """A row for each hour. Of logs that overlap within an hour, the best metered counts whole."""
    tables = [_table(log) for log in logs if log.rows]
    if not tables:
        return pd.DataFrame(columns=COLUMNS).astype(dict.fromkeys(ADDITIVE, float))
    rows = pd.concat(tables, ignore_index=True)
    # Beside a log without a zone, hours can be matched only by name.
    rows["key"] = rows["instant"] if (rows["start"].str.len() > 19).all() else rows["name"]
    shared = rows[rows.duplicated("key", keep=False)].round({"metered_h": 1})
    ranked = shared.sort_values(
        ["metered_h", "filled_m3", "logged_h"], ascending=[False, True, False]
    )
    shares = pd.Series(
        {at: share for _, rivals in ranked.groupby("key") for at, share in _new_shares(rivals)}
    ).reindex(rows.index, fill_value=1.0)
    rows[ADDITIVE] = rows[ADDITIVE].mul(shares, axis="index")
    periods = rows[shares > 0].groupby("key")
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


def between(hours: pd.DataFrame, start: datetime, end: datetime) -> pd.Series[float]:
    """Totals between two readings of the project's clock. An hour that is cut counts in part."""
    begins = pd.to_datetime(hours["period"]).to_numpy()
    hour = np.timedelta64(1, "h")
    share = (
        np.minimum(begins + hour, np.datetime64(end)) - np.maximum(begins, np.datetime64(start))
    ) / hour
    counted = hours[ADDITIVE][share > 0].mul(share[share > 0], axis="index")
    return pd.Series(counted.sum(min_count=1), dtype=float)


def _table(log: LoggedHours) -> pd.DataFrame:
    """With each hour's part of the margin, and the seconds into it that the log begins and ends."""
    table = pd.DataFrame(log.rows).astype(dict.fromkeys(STUDIED, float))
    starts = (
        pd.to_datetime(table["start"], utc=True, format="ISO8601") - pd.Timestamp(0, tz="UTC")
    ).dt.total_seconds()
    filled = table["filled_m3"].abs()
    return table[["start", "period", *STUDIED]].assign(
        filled_margin_m3=np.nan if log.margin is None else log.margin * filled / filled.sum(),
        filled_without_margin_m3=table["filled_m3"] * (log.margin is None),
        instant=starts,
        # A clock change gives two hours one period.
        name=table["period"] + table.groupby("period").cumcount().astype(str),
        begins=(log.first - starts).clip(0, 3600),
        ends=(log.last - starts).clip(0, 3600),
    )


def _new_shares(rivals: pd.DataFrame) -> Iterator[tuple[Any, float]]:
    """Of each row of one hour, the share of its logged time that no row before it can hold."""
    free = np.ones(3600, dtype=bool)
    for at, begins, ends, hours in rivals[["begins", "ends", "logged_h"]].itertuples():
        own = free[round(begins) : round(ends)]
        yield at, max(0.0, 1 - (~own).sum() / max(round(3600 * hours), 1))
        if hours:
            own[:] = False
