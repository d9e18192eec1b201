"""The virtual gauge against its rivals: python -m benchmarks.sensor DATA_DIR [PART...]

`vessels`  error and coverage on simulated dredgers, against PCA-LSTM and trees
`outages`  the volume over each three hours of their test logs, filled as if the gauge were dead
`sparse`   the same vessels with unnamed channels, with DQM's few, and with inputs lost
`faults`   the gauge's faults on vessel_a's fourth day
`plants`   real plant logs, against the best of ridge, trees and the training mean
`start`    what starting from another sensor gains on a short log
`speed`    the whole command, by budget and by size of log
"""

import argparse
import tempfile
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingRegressor
from threadpoolctl import threadpool_limits

from analytics.arrays import Floats
from analytics.evaluation.metrics import score
from analytics.evaluation.splits import Split, rolling_folds, time_split
from analytics.gauge.faults import find_faults
from analytics.logs.channels.readings import measured, measured_quantity
from analytics.logs.channels.roles import ROLES
from analytics.logs.cleaning.recipe import Cleaning
from analytics.logs.facts import Facts
from analytics.logs.log import Channel, Log, Period
from analytics.logs.simulator import simulate, write_csv
from analytics.models.model import Examples
from analytics.models.ridge import Ridge
from analytics.models.trees import Trees
from analytics.production.signals import row_seconds
from analytics.sensor.filling import Filled, fill
from analytics.sensor.saved import Sensor, load_sensor
from analytics.series import interpolated
from analytics.studies.fit import StudyData
from analytics.studies.local import run_study
from analytics.studies.registry import get_study
from analytics.studies.study import StudyOutput
from benchmarks.logs import read
from benchmarks.measure import CUTTERHEAD, measure, print_table

# The gauge's loop current, which these logs carry under no name.
GAUGE_COPIES = ("AI_0417", "TAG_1207")
DQM_ROLES = ("cutter_depth", "heading", "vacuum", "flow_velocity", "pump1_speed", "pump1_pressure")
# Seed, hours and seconds a row. None of these was used in developing the sensor.
SIMULATED = ((1, 72, 8.0), (2, 72, 10.0), (3, 36, 4.0), (4, 18, 2.0))
OUTAGE = 3 * 3600
LAGS = 8


@dataclass(frozen=True)
class Vessel:
    name: str
    log: Log
    cut: int
    # The true concentration, where it is known.
    truth: Floats | None = None

    @property
    def target(self) -> str:
        return self.log.channel("concentration").name

    @property
    def gauge_channels(self) -> list[str]:
        named = [c.name for c in self.log.channels if c.role and ROLES[c.role].gauge]
        return [*named, *GAUGE_COPIES]

    @property
    def later(self) -> Log:
        """The test log: on its own, with no history, and with the gauge's channels removed."""
        return self.log.rows(slice(self.cut, None)).without(self.gauge_channels)

    @cached_property
    def sensor(self) -> Sensor:
        return sensor_of(self.log.rows(slice(self.cut)))

    @property
    def wanted(self) -> Floats:
        return measured(self.log, self.target)[self.cut :]


def study(kind: str, log: Log, model: bytes | None = None, **options: Any) -> StudyOutput:
    chosen = get_study(kind)
    return run_study(chosen, StudyData(log, model=model), chosen.options(**options))


def sensor_of(log: Log, model: bytes | None = None, **options: Any) -> Sensor:
    return load_sensor(study("sensor", log, model, **options).model or b"")


def true_concentration(data: Path, vessel_a: Log) -> Floats:
    truth = pd.read_csv(data / "simulated/vessel_a_truth.csv.gz", index_col=0, parse_dates=True)
    return truth["concentration"].reindex(vessel_a.clock.stamps(vessel_a.time)).to_numpy()


@cache
def fleet(data: Path, scratch: Path) -> list[Vessel]:
    a = read(scratch, *(data / f"simulated/vessel_a_day{day}.csv.gz" for day in (1, 2, 3)))
    true_a = true_concentration(data, a)
    b = read(scratch, data / "simulated/vessel_b.csv.gz")
    vessels = [
        Vessel("vessel_a", a, int(np.searchsorted(a.time, a.time[0] + 2 * 86400)), true_a),
        Vessel("vessel_b", b, round(0.7 * len(b))),
    ]
    for seed, hours, step in SIMULATED:
        run = simulate(hours, seed, step=step)
        name, cut = f"Seed {seed}, {step:g} s", 2 * len(run.log) // 3
        vessels.append(Vessel(name, run.log, cut, run.truth["concentration"].to_numpy()))
    return vessels


def vessels(data: Path, scratch: Path) -> None:
    def row(vessel: Vessel) -> list[object]:
        sensor = vessel.sensor
        mae, coverage = judged(sensor, vessel.later, vessel.wanted)
        lstm, trees = published_pca_lstm(vessel), boosted_trees(vessel)
        truth = None if vessel.truth is None else vessel.truth[vessel.cut :]
        perfect = "–" if truth is None else score(vessel.wanted, truth).mae / lstm
        return [vessel.name, mae, mae / lstm, perfect, mae / trees, coverage]

    headings = ["MAE (points)", "÷ PCA-LSTM", "The truth ÷ PCA-LSTM", "÷ trees", "Coverage (%)"]
    print_table(["Vessel", *headings], map(row, fleet(data, scratch)))


def outages(data: Path, scratch: Path) -> None:
    def row(vessel: Vessel) -> list[object]:
        log = vessel.log.rows(slice(vessel.cut, None))
        truth = vessel.wanted if vessel.truth is None else vessel.truth[vessel.cut :]
        starts = np.arange(log.time[0] + 3600, log.time[-1] - OUTAGE - 600, OUTAGE)
        periods = [Period(start=start, end=start + OUTAGE) for start in starts]
        errors, margins = np.abs(
            [
                volume_error(fill(vessel.sensor, log, Facts(), [each]), truth, each)
                for each in periods
            ]
        ).T
        within = f"{np.sum(errors <= margins)} of {np.isfinite(margins).sum()}"
        return [vessel.name, len(errors), errors.mean(), errors.max(), np.median(margins), within]

    a, b, *simulated = fleet(data, scratch)
    halved = Vessel("vessel_b, second half", b.log, len(b.log) // 2)
    headings = ["3 h outages", "Mean volume error (%)", "Worst (%)", "Margin (%)", "Within it"]
    print_table(["Vessel", *headings], map(row, [a, halved, *simulated]))


def judged(sensor: Sensor, log: Log, wanted: Floats) -> tuple[float, float]:
    estimates = sensor.estimate(log)
    coverage = 100 * estimates.cover(wanted)[np.isfinite(wanted)].mean()
    return score(wanted, estimates.estimate).mae, coverage


def published_pca_lstm(vessel: Vessel) -> float:
    log = vessel.log.without(set(vessel.gauge_channels) - {vessel.target})
    share = vessel.cut / len(log)
    return study("pca-lstm", log, protocol="published", train_fraction=share).result.headline["mae"]


def boosted_trees(vessel: Vessel) -> float:
    """On cleaned channels; the better of lags a row apart and lags that span a minute."""
    named = [c.name for c in vessel.later.channels if c.role]
    table = pd.DataFrame(Cleaning.fit(vessel.log.rows(slice(vessel.cut)), named).apply(vessel.log))
    target = measured(vessel.log, vessel.target)
    known = np.flatnonzero(np.isfinite(target[: vessel.cut]))
    maes = []
    for apart in {1, max(1, round(60 / LAGS / vessel.log.step))}:
        lags = np.hstack([table.shift(lag * apart) for lag in range(LAGS)])
        trees = HistGradientBoostingRegressor(max_iter=300, random_state=0)
        estimate = trees.fit(lags[known], target[known]).predict(lags[vessel.cut :])
        maes.append(score(vessel.wanted, estimate).mae)
    return min(maes)


def volume_error(filled: Filled, truth: Floats, period: Period) -> tuple[float, float]:
    """The error and the stated margin, in % of the true volume."""
    log = filled.log
    rows = log.within([period]) & np.isfinite(truth)
    flow = interpolated(measured_quantity(log, "flow"), log.time)
    pumped = (flow * row_seconds(log) / 3600)[rows]
    volume, true = (float(percent[rows] @ pumped) / 100 for percent in (filled.values, truth))
    return 100 * (volume / true - 1), 100 * (filled.doubt or np.nan) * volume / true


def sparse(data: Path, scratch: Path) -> None:
    def row(vessel: Vessel) -> list[object]:
        training, later = vessel.log.rows(slice(vessel.cut)), vessel.later
        unnamed = replace(training, channels=tuple(Channel(name=n) for n in training.names))
        dqm = [c.name for c in training.channels if c.role in DQM_ROLES]
        full = vessel.sensor
        trials = [
            (sensor_of(unnamed, target=vessel.target), later),
            (sensor_of(training, inputs=dqm), later),
            (full, later.without([later.channel("pump1_power").name])),
            (
                full,
                later.without(
                    c.name for c in later.channels if c.role in ("flow_velocity", "flow")
                ),
            ),
        ]
        scores = (judged(sensor, log, vessel.wanted) for sensor, log in trials)
        return [vessel.name, *(f"{mae:.2f} ({coverage:.0f}%)" for mae, coverage in scores)]

    headings = ["No channel named", "DQM's channels", "Pump 1 power lost", "Flow lost"]
    print_table(["MAE in points (coverage)", *headings], map(row, fleet(data, scratch)[:3]))


def faults(data: Path, scratch: Path) -> None:
    log = read(scratch, *(data / f"simulated/vessel_a_day{day}.csv.gz" for day in (1, 2, 3, 4)))
    found, truth = find_faults(log, Facts()), true_concentration(data, log)
    filled = fill(fleet(data, scratch)[0].sensor, log, Facts(), found)
    rows = [
        [
            fault.code,
            *log.clock.labels(np.rint([fault.start, fault.detected, fault.end])),
            volume_error(filled, truth, fault)[0],
        ]
        for fault in found
    ]
    print_table(["Fault on days 1-4", "Onset", "Shown by", "End", "Mended volume error (%)"], rows)


def plants(data: Path, scratch: Path) -> None:
    folder = data / "process"
    sru = read(scratch, folder / "sru.txt")
    years = [folder / f"gt_{year}.csv" for year in range(2011, 2016)]
    turbine = read(scratch, *years)
    thickener = read(scratch, *sorted(folder.glob("thickener_*.csv")))
    trials = [
        ("sru y1", sru.without(["column 7"]), "column 6", 8000),
        ("sru y2", sru.without(["column 6"]), "column 7", 8000),
        ("Gas turbine CO", turbine.without(["NOX"]), "CO", len(read(scratch, *years[:3]))),
        ("Thickener", thickener.without(["20", "57"]), "11", round(0.7 * len(thickener))),
    ]

    def row(name: str, log: Log, target: str, cut: int) -> list[object]:
        sensor, wanted = sensor_of(log.rows(slice(cut)), target=target), measured(log, target)[cut:]
        estimates = sensor.estimate(log.without([target]), cut)
        folds = [baselines(log, target, split) for split in rolling_folds(cut, 4, 20)]
        winner = min(folds[0], key=lambda model: np.mean([fold[model] for fold in folds]))
        rival = baselines(log, target, time_split(len(log), cut / len(log), 20))[winner]
        rmse = score(wanted, estimates.estimate).rmse
        coverage = 100 * estimates.cover(wanted)[np.isfinite(wanted)].mean()
        return [name, sensor.verdict, rmse, winner, rival, rmse / rival, coverage]

    headings = ["Verdict", "RMSE", "Wins rolling validation", "Its RMSE", "Ratio", "Coverage (%)"]
    print_table(["Real log", *headings], (row(*trial) for trial in trials))


def baselines(log: Log, target: str, split: Split) -> dict[str, float]:
    """RMSE on the test rows. Each is tuned on the validation rows, then refitted with them."""
    names = [name for name in log.names if name != target]
    inputs = Cleaning.fit(log.rows(slice(split.validation[1])), names).apply(log)
    values, segments, rows = measured(log, target), log.segments(), split.test_rows
    tuning = Examples(inputs, values, segments, split.train_rows, split.validation_rows)
    estimates = {"Training mean": np.full(len(rows), np.nanmean(values[split.seen_rows]))}
    for name, model in (("Ridge on lags", Ridge()), ("Trees on lags", Trees(lags=LAGS))):
        refitted = model.fit(tuning).model.fit(Examples(inputs, values, segments, split.seen_rows))
        estimates[name] = refitted.predict(inputs, segments, rows)
    return {name: score(values[rows], estimate).rmse for name, estimate in estimates.items()}


def start(data: Path, scratch: Path) -> None:
    donor = study("sensor", simulate(48, 10).log).model

    def row(name: str, log: Log) -> list[object]:
        cut = int(np.searchsorted(log.time, log.time[0] + 2 * 3600))
        vessel = Vessel(name, log, cut)
        alone, helped = (
            judged(sensor_of(log.rows(slice(cut)), model), vessel.later, vessel.wanted)[0]
            for model in (None, donor)
        )
        return [name, alone, helped, 100 * (1 - helped / alone)]

    logs = {"The same vessel, other ground": simulate(24, 11, vessel=10).log}
    logs |= {f"Another vessel, seed {seed}": simulate(24, seed).log for seed in (12, 13, 14, 15)}
    logs["vessel_a, from another simulator"] = fleet(data, scratch)[0].log.rows(slice(10_800))
    headings = ["Two hours of log", "MAE alone (points)", "With a starting sensor", "Gain (%)"]
    print_table(headings, (row(*each) for each in logs.items()))


def speed(data: Path, scratch: Path) -> None:
    days = [data / f"simulated/vessel_a_day{day}.csv.gz" for day in (1, 2)]
    write_csv(simulate(168, 0, step=0.6), big := scratch / "week.csv")
    small, large = "21,544 rows × 256", "1,000,000 rows × 40"

    def row(name: str, files: list[Path], budget: int) -> list[object]:
        out = scratch / "out"
        run = measure(
            *CUTTERHEAD, "study", "sensor", *files, f"--set=budget={budget}", "--out", out
        )
        use = measure(*CUTTERHEAD, "predict", out / "model.zip", *files, "--out", out / "rows.csv")
        return [name, budget, run.seconds, run.peak_mb, use.seconds]

    trials = [(small, days, 10), (small, days, 60), (large, [big], 60)]
    headings = ["Log", "Budget (s)", "Study (s)", "Largest process (MB)", "Predict (s)"]
    print_table(headings, (row(*trial) for trial in trials))


PARTS = {part.__name__: part for part in (vessels, outages, sparse, faults, plants, start, speed)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", default=list(PARTS), help=", ".join(PARTS))
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, threadpool_limits(1):
        for part in arguments.parts:
            PARTS[part](arguments.data, Path(folder))
