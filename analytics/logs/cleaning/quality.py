"""What cleaning would change in a channel, and whether the channel is alive."""

import numpy as np
from pydantic import BaseModel

from analytics.arrays import Floats
from analytics.logs.channels.sentinels import is_code
from analytics.logs.cleaning.recipe import Cleaning, Stages
from analytics.logs.log import Log, Period
from analytics.series import run_starts

FROZEN_ROWS = 30
# A frozen run is this many times longer than nearly all of the channel's other runs.
FROZEN_RATIO = 10
MOST_PERIODS = 50


class ChannelQuality(BaseModel):
    """Counts of rows."""

    name: str
    rows: int
    missing: int
    sentinels: int
    out_of_range: int
    spikes: int
    repaired: int
    unrepaired: int
    smoothed: int
    constant: bool
    frozen_rows: int
    # The longest of the frozen periods, in time order.
    frozen: list[Period]


def channel_quality(log: Log, cleaning: Cleaning, stages: Stages) -> ChannelQuality:
    """`cleaning` is the recipe of one channel, and `stages` is what it made of this log."""
    wanted = ~log.within(log.excluded)
    missing, impossible, removed, left = (
        int(np.count_nonzero(np.isnan(values) & wanted))
        for values in (stages.raw, stages.possible, stages.despiked, stages.repaired)
    )
    sentinels = int(np.count_nonzero(is_code(stages.raw, cleaning.channels[0].sentinels) & wanted))
    present = stages.possible[np.isfinite(stages.possible)]
    runs = frozen_runs(stages.possible)
    longest = sorted(runs, key=lambda run: run.start - run.stop)[:MOST_PERIODS]
    return ChannelQuality(
        name=cleaning.names[0],
        rows=len(log),
        missing=missing,
        sentinels=sentinels,
        out_of_range=impossible - missing - sentinels,
        spikes=removed - impossible,
        repaired=removed - left,
        unrepaired=left,
        smoothed=int(np.count_nonzero(np.abs(stages.cleaned - stages.repaired) > 0)),
        constant=bool(len(present) and present.min() == present.max()),
        frozen_rows=sum(run.stop - run.start for run in runs),
        frozen=[
            Period(start=log.time[run.start], end=log.time[run.stop - 1], code="Frozen")
            for run in sorted(longest, key=lambda run: run.start)
        ],
    )


def frozen_runs(values: Floats) -> list[slice]:
    """Where a channel that usually moves repeats one reading. A stop at zero is not frozen."""
    rows = np.flatnonzero(np.isfinite(values))
    starts = run_starts(values[rows])
    if len(starts) < FROZEN_ROWS:
        return []
    lengths = np.diff(starts, append=len(rows))
    least = max(FROZEN_ROWS, FROZEN_RATIO * np.quantile(lengths, 0.95))
    frozen = (lengths >= least) & (values[rows[starts]] != 0)
    return [
        slice(int(rows[start]), int(rows[start + length - 1]) + 1)
        for start, length in zip(starts[frozen], lengths[frozen], strict=True)
    ]
