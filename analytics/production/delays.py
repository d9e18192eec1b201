"""Why the dredger was not dredging: as the vessel reported, as the engineer noted, or unknown."""

import csv
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from analytics.logs.log import Log, Period
from analytics.production.ledger import Ledger
from analytics.production.states import State
from analytics.series import runs

# A shorter halt, in seconds, is part of the work and needs no reason.
SHORTEST_DELAY = 600
UNEXPLAINED = "No reason given"


@dataclass(frozen=True)
class Delay:
    start: float
    end: float
    cause: str
    source: str
    code: str = ""
    note: str = ""


def list_delays(log: Log, ledger: Ledger, notes: Sequence[Period]) -> list[Delay]:
    """In order of time, each cut to the log's own span."""
    first, last = log.time[0], log.time[-1] + ledger.seconds[-1]
    told = [(p, _meaning(p.code), "Vessel", p.note) for p in log.delays]
    told += [(p, p.note or UNEXPLAINED, "Engineer", "") for p in notes]
    delays = [
        Delay(max(period.start, first), min(period.end, last), cause, source, period.code, note)
        for period, cause, source, note in told
        if period.end > first and period.start < last
    ]
    halted = ledger.state >= State.PUMPING_WATER
    for run in runs(halted & ~log.within([*log.delays, *notes, *log.excluded])):
        if ledger.seconds[run].sum() >= SHORTEST_DELAY:
            end = log.time[run.stop - 1] + ledger.seconds[run.stop - 1]
            delays.append(Delay(log.time[run.start], end, UNEXPLAINED, "Instruments"))
    return sorted(delays, key=lambda delay: delay.start)


def _meaning(code: str) -> str:
    meaning = _dqm_codes().get(code.strip().upper())
    return f"{meaning} ({code.strip()})" if meaning else code.strip() or UNEXPLAINED


@cache
def _dqm_codes() -> dict[str, str]:
    with Path(__file__).with_name("delay_codes.csv").open(encoding="utf-8") as file:
        return {row["code"]: row["meaning"] for row in csv.DictReader(file)}
