"""The gauge check and production against the truth: python -m benchmarks.production [DATA_DIR]

DATA_DIR holds simulated/. Without it only the project's own simulator is used.
"""

import argparse
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from analytics.gauge.faults import find_faults
from analytics.gauge.reading import read_gauge
from analytics.logs.facts import Facts
from analytics.logs.log import Log
from analytics.logs.simulator import GaugeFault, Simulation, simulate
from analytics.production.contract import outlook
from analytics.studies.fit import StudyData
from analytics.studies.local import run_study
from analytics.studies.registry import get_study
from benchmarks.logs import read
from benchmarks.measure import print_table

# The studies were developed on seeds below 1000.
SEEDS = range(1000, 1040)
STEPS = (1, 2, 8, 10, 30)
# Name -> kind, hours and t/m³ (for a span, a share of the soil), each from the least to the most.
FAULTS = {
    "offset, 2-8 h": ("offset", (2, 8), (0.008, 0.04)),
    "offset, 20-60 min": ("offset", (0.33, 1), (0.025, 0.05)),
    "drift": ("drift", (5, 10), (0.015, 0.04)),
    "frozen": ("frozen", (0.33, 2), (0, 0)),
    "dead": ("dead", (0.33, 3), (0, 0)),
    "span": ("span", (2, 20), (0.15, 0.3)),
}
SPAN_STEPS = (0.1, 0.12, 0.15, 0.2, 0.3)
SPAN_HEADINGS = ["step, %", "logs", "found", "wrong side", "worst error of its size, points"]
THREE_FAULTS = [
    GaugeFault("drift", 3, 11, 0.03),
    GaugeFault("frozen", 13, 14),
    GaugeFault("dead", 17, 20),
]


def study(kind: str, log: Log, **options: object):
    chosen = get_study(kind)
    return run_study(chosen, StudyData(log), chosen.options(**options)).result


def views(run: Simulation) -> dict[str, tuple[Log, Facts]]:
    """DQM says nothing of the water's density, which must be found as well."""
    known = Facts(pipe_diameter=run.vessel.pipe_diameter, soil_density=run.vessel.soil_density)
    return {"all": (run.log, Facts()), "DQM": (run.dqm_log, known)}


def day(seed: int, faults: list[GaugeFault]) -> Simulation:
    return simulate(24, seed, step=STEPS[seed % len(STEPS)], channels=0, faults=faults)


def trials() -> Iterator[dict[str, object]]:
    for seed in SEEDS:
        for channels, (log, facts) in views(day(seed, [])).items():
            yield {"fault": "none", "channels": channels, "false": len(find_faults(log, facts))}
        random = np.random.default_rng(seed)
        for name, (kind, hours, sizes) in FAULTS.items():
            start, length = random.uniform(1, 13), random.uniform(*hours)
            size = random.choice([-1, 1]) * random.uniform(*sizes)
            run = day(seed, [GaugeFault(kind, start, start + length, size)])
            onset, end = run.log.time[0] + 3600 * np.array([start, start + length])
            for channels, (log, facts) in views(run).items():
                faults = find_faults(log, facts)
                hits = [fault for fault in faults if fault.start < end and fault.end > onset]
                trial = {"fault": name, "channels": channels, "false": len(faults) - len(hits)}
                if hits:
                    grown = min(1, (hits[0].detected - onset) / (end - onset))
                    trial |= {
                        "named": [hit.code for hit in hits] == [kind],
                        "onset": abs(hits[0].start - onset) / 60,
                        "reached": abs(size) * grown if kind == "drift" else np.nan,
                    }
                yield trial


def detection() -> None:
    groups = pd.DataFrame(trials()).groupby(["fault", "channels"], sort=False)
    headings = ["fault", "channels", "days", "found", "named right", "false alarms"]
    print_table(
        [*headings, "median onset error, min", "most drift when seen, t/m³"],
        (
            [
                *key,
                len(t),
                int(t.named.count()),
                int(t.named.sum()),
                int(t["false"].sum()),
                t.onset.dropna().median(),
                t.reached.max(),
            ]
            for key, t in groups
        ),
    )
    alarms = find_faults(simulate(2400, SEEDS[0], channels=0).log, Facts())
    print(f"\nFalse alarms in one healthy log of 100 days: {len(alarms)}")


def span_steps(name: str, logs: list[tuple[Log, Facts]]) -> Iterator[list[object]]:
    """Each log's span steps once, for good: up and down by turns, 4 to 20 hours into it."""
    gauges = [read_gauge(log, facts) for log, facts in logs]
    for size in SPAN_STEPS:
        found, wrong_side, misses = 0, 0, []
        for number, ((log, facts), gauge) in enumerate(zip(logs, gauges, strict=True)):
            fault = GaugeFault(
                "span", 4 + 16 * (number + 0.5) / len(logs), 99, size * (-1) ** number
            )
            readings = log.values(gauge.channel.name).copy()
            fault.spoil(readings, log.time - log.time[0], gauge.water[0])
            faults = find_faults(log.with_channel(gauge.channel, readings), facts)
            spans = [each for each in faults if each.code == "span"]
            if any(each.span_error * fault.size < 0 for each in spans):
                wrong_side += 1
            elif spans:
                found += 1
                misses.append(100 * abs(spans[0].span_error - fault.size))
        yield [name, 100 * size, len(logs), found, wrong_side, max(misses, default=np.nan)]


def span() -> None:
    days = [views(day(seed, [])) for seed in SEEDS[:20]]
    rows = (row for name in days[0] for row in span_steps(name, [each[name] for each in days]))
    print_table(["channels", *SPAN_HEADINGS], rows)


def errors(log: Log, truth: pd.DataFrame, **options: object) -> list[float]:
    """In %, over the logged time: the gauge's plain sum, then volume, swings and dredging hours."""
    logged = np.diff(log.time) < 1.5 * log.step
    volume, swings = (np.diff(truth[name])[logged].sum() for name in ("volume", "swings"))
    hours = truth.state.isin(["dredging", "stepping"]).sum() * log.step / 3600
    plain = np.nan
    if log.with_role("production"):
        plain = np.nansum(log.quantity("production").clip(0)) * log.step / 3600
    found = study("production", log, **options).headline
    figures = (plain, found["volume_m3"], found["swings"], found["dredging_hours"])
    return list(100 * (np.array(figures) / [volume, volume, swings, hours] - 1))


def production() -> None:
    rows = []
    for name, faults, seeds in (("healthy", [], SEEDS), ("3 faults", THREE_FAULTS, SEEDS[:10])):
        found: dict[str, list[list[float]]] = {"all": [], "DQM": []}
        for run in (day(seed, faults) for seed in seeds):
            for channels, (log, facts) in views(run).items():
                found[channels].append(errors(log, run.truth, **facts.model_dump()))
        rows += [[name, c, len(e), *np.abs(e).max(axis=0).tolist()] for c, e in found.items()]
    worst = ["plain sum", "volume", "swings", "dredging hours"]
    print_table(["gauge", "channels", "days", *(f"{name}, worst %" for name in worst)], rows)


def finish() -> None:
    """How often the range holds the true finish, 30 days on, from the first few days."""
    totals = [simulate(720, s, step=60, channels=0, gaps=False).truth.volume for s in SEEDS]
    rows = []
    for days, hours in ((1, 12), (3, 12), (10, 24)):
        held = 0
        for total in totals:
            so_far = total.to_numpy()[: 1440 * days + 1 : 60 * hours]
            volumes, left = np.diff(so_far), total.iloc[-1] - so_far[-1]
            ahead = outlook(volumes, [hours] * len(volumes), 24 * days, left)
            held += ahead.soonest <= 30 - days <= ahead.latest
        rows.append([days, len(totals), int(held)])
    print_table(["days logged", "projects", "finished within the 80% range"], rows)


def trial_logs(folder: Path, scratch: Path) -> None:
    def vessel(*files: str) -> Log:
        return read(scratch, *(folder / f"vessel_{file}.csv.gz" for file in files))

    spans = {"1": "1", "2": "2", "3": "3", "4": "4", "1-3": "123", "1-4": "1234"}
    logs = {f"a, day {n}": vessel(*(f"a_day{d}" for d in days)) for n, days in spans.items()}
    truth = pd.read_csv(folder / "vessel_a_truth.csv.gz", index_col="Time", parse_dates=True)
    print_table(
        ["vessel", "plain sum, %", "volume, %", "swings, %", "dredging hours, %"],
        ([name, *errors(log, truth.loc[log.clock.stamps(log.time)])] for name, log in logs.items()),
    )
    fourth = logs["a, day 4"]
    faults, true = find_faults(fourth, Facts()), truth.loc[fourth.clock.stamps(fourth.time)]
    out = fourth.within(fault for fault in faults if fault.is_outage)
    filled = study("production", fourth).headline["filled_m3"]
    passed = np.diff(true.volume)[out[:-1] & (np.diff(fourth.time) < 1.5 * fourth.step)].sum()
    print_table(["day 4 outages: filled, m³", "true, m³"], [[filled, passed]])
    print_table(
        ["vessel", *SPAN_HEADINGS], span_steps("a, day 3", [(logs["a, day 3"], Facts())] * 8)
    )
    shown = ("kind", "from", "until", "shown_by", "misstated_m3")
    print_table(
        ["vessel", *shown],
        (
            [name, *(fault.get(key, "–") for key in shown)]
            for name, log in (logs | {"b": vessel("b")}).items()
            for fault in study("gauge-check", log).tables["faults"] or [{"kind": "none"}]
        ),
    )


def main() -> None:
    parts = {"detection": detection, "span": span, "production": production, "finish": finish}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, metavar="DATA_DIR")
    parser.add_argument("--parts", nargs="*", choices=parts, default=list(parts))
    args = parser.parse_args()
    with threadpool_limits(1), tempfile.TemporaryDirectory() as scratch:
        if args.data:
            trial_logs(args.data / "simulated", Path(scratch))
        for part in args.parts:
            parts[part]()


if __name__ == "__main__":
    main()
