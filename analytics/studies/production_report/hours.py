"""Where every hour went, and the reasons for the delays."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from analytics.logs.log import Period
from analytics.production.delays import UNEXPLAINED, list_delays
from analytics.production.ledger import STATE_HOURS
from analytics.production.states import SWING_ROLES
from analytics.results import charts
from analytics.results.result import Result
from analytics.results.words import counted, duration, listed
from analytics.studies.production_report.options import parse_entries
from analytics.studies.production_report.page import Page

USES = {key: state.label for state, key in STATE_HOURS.items()}
USES |= {"excluded_h": "Ruled out", "unlogged_h": "Unlogged"}


def add_hours(page: Page) -> None:
    total, result = page.total, page.result
    shares = _shares(total)
    told = [f"{USES[key].lower()} {share:.0f}%" for key, share in shares.items() if share >= 0.5]
    page.say(f"From the log's first row to its last, the time went to: {listed(told)}.")
    result.add_headline("dredging_hours", total["dredging_h"], "Dredging time", "h")
    table = page.shifts if len(page.days) <= 14 else page.days
    per = "shift" if table is page.shifts else "day"
    series = {USES[key]: table[key] for key in shares}
    chart = charts.bars(list(table["period"]), series, f"Start of the {per}", "Hours", stacked=True)
    result.add_figure("time", f"Where each {per}'s hours went", chart)
    add_uses(result, "Every hour of the log", total)
    if not any(map(page.log.with_role, SWING_ROLES)):
        page.wants["Pauses timed without the gauge"] = "A channel of swing speed, angle or heading."
    if not page.log.with_role("carriage_travel"):
        page.wants["Spud changes told from other short pauses"] = "A channel of carriage travel."
    _add_delays(page)


def add_uses(result: Result, title: str, total: Mapping[str, float]) -> None:
    shares = _shares(total)
    result.add_table(
        "time",
        title,
        {"use": "Use", "hours": ("Time", "h"), "share": ("Share", "%")},
        [{"use": USES[key], "hours": total[key], "share": shares[key]} for key in shares],
        "Dredging includes stepping. Shifting anchors is pumping water, or stopped.",
    )


def _shares(total: Mapping[str, float]) -> dict[str, float]:
    whole = sum(total[key] for key in USES)
    return {key: 100 * total[key] / whole for key in USES if total[key] or key != "excluded_h"}


def _add_delays(page: Page) -> None:
    time_of = page.calendar.time_of
    notes = [
        Period(start=time_of(entry.start), end=time_of(entry.end), note=entry.text)
        for entry in parse_entries(page.options.delay_notes)
    ]
    delays = pd.DataFrame(list_delays(page.log, page.ledger, notes))
    if delays.empty:
        return
    spans = page.stretches(*np.transpose(delays[["start", "end"]].to_numpy(dtype=float)))
    kept = ["period", "until", "start", "end", "hours", "dredging_h", "unlogged_h"]
    table = spans[kept].join(delays[["cause", "source", "code", "note"]])
    causes = table.groupby("cause", as_index=False).agg(
        delays=("hours", "size"), hours=("hours", "sum")
    )
    causes = causes.sort_values("hours", ascending=False)
    explained = causes[causes["cause"] != UNEXPLAINED]
    for cause, count, hours in explained.head(1).itertuples(index=False):
        times = counted(count, "delay")
        page.say(
            f'The main known cause of delay was "{cause}": {duration(3600 * hours)} in {times}.'
        )
    page.result.add_table(
        "delay_causes",
        "Delays by cause",
        {"cause": "Cause", "delays": "Delays", "hours": ("Time", "h")},
        causes.to_dict("records"),  # type: ignore[arg-type]
        "A delay that both the vessel and the engineer gave a cause for counts under each.",
    )
    page.result.add_table(
        "delays",
        "Delays",
        {
            "period": "From",
            "until": "Until",
            "hours": ("Time", "h"),
            "cause": "Cause",
            "source": "Told by",
            **({"note": "Remark"} if table["note"].any() else {}),
            "dredging_h": ("Dredging seen in it", "h"),
        },
        table.to_dict("records"),  # type: ignore[arg-type]
        "Reported delays, and halts of ten minutes or more that nobody has explained.",
    )
