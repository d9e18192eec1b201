"""The sensor's record on each kind of ground, told apart by what the soil costs the pumps."""

import numpy as np
import pandas as pd

from analytics.logs.facts import Facts
from analytics.logs.log import Log
from analytics.production.signals import row_seconds
from analytics.results.result import Columns, Result
from analytics.results.words import error_unit
from analytics.sensor.agreement import mixture_for
from analytics.sensor.ground import head_excess
from analytics.sensor.lesson import healthy
from analytics.sensor.saved import Sensor
from analytics.series import thinned
from analytics.studies.virtual_gauge.trial import Trial

# Each kind, and the least share of head that the pumps lose in it at the usual concentration.
GROUNDS = {"Easy": -np.inf, "Medium": 0.05, "Heavy": 0.10}
USUAL_CONCENTRATION = 0.2
# Ground is judged over so many seconds, if their mean concentration is at least this.
STRETCH = 1800
LEAST_CONCENTRATION = 0.04
# A kind that takes up fewer hours than this has hardly been met.
FEWEST_HOURS = 1.0
MOST_ROWS = 60_000


def add_grounds(result: Result, trial: Trial, sensor: Sensor, log: Log, facts: Facts) -> None:
    kinds = _kinds(trial, sensor, log, facts) if trial.is_tested else None
    if kinds is None or not (kinds >= 0).any():
        return
    hours, first = row_seconds(log) / 3600, len(log) - len(trial.log)
    error = trial.estimates.estimate - trial.measured
    unit = error_unit(result.unit)
    columns: Columns = {
        "ground": "Ground",
        "training_hours": ("In training", "h"),
        "hours": ("Held out", "h"),
        "mae": ("Mean error", unit),
        "bias": ("Bias", unit),
    }
    rows, met = [], []
    for place, name in enumerate(GROUNDS):
        inside = kinds == place
        judged = inside[first:] & trial.healthy
        row = {"training_hours": hours[:first] @ inside[:first], "hours": hours[first:] @ judged}
        if judged.any():
            row |= {"mae": np.abs(error[judged]).mean(), "bias": error[judged].mean()}
        rows.append({"ground": name, "mae": None, "bias": None} | row)
        if hours @ inside >= FEWEST_HOURS:
            met.append(name.lower())
    note = (
        "At 20% concentration, easy ground (silt, say) costs the pumps under 5% of their head, "
        "and heavy ground (coarse sand, say) over 10%."
    )
    result.add_table("grounds", "Error by kind of ground", columns, rows, note)
    if len(met) == 1:
        result.findings.append(
            f"Nearly all of this log is in {met[0]} ground. In another kind the sensor's volume "
            "may be a few per cent off, so retrain it when the dredger gets there."
        )


def _kinds(trial: Trial, sensor: Sensor, log: Log, facts: Facts) -> np.ndarray | None:
    """Each row's place in GROUNDS, or -1 where too little soil was gauged to tell."""
    mixture = mixture_for(trial.target, log, facts)
    rows = thinned(np.arange(len(log)), MOST_ROWS)
    excess = head_excess(sensor.committee.own.spec.features, log, rows) if mixture else None
    if mixture is None or excess is None:
        return None
    gauge = mixture.gauge
    density = mixture.density(trial.target, healthy(log, trial.target.name, trial.faults))
    seen = {
        "rise": 1 + excess,
        "weight": (density / gauge.water)[rows],
        "concentration": gauge.concentration(density)[rows],
    }
    stretch = log.time // STRETCH
    means = pd.DataFrame(seen, index=stretch[rows]).dropna().groupby(level=0).mean()
    means = means[means.concentration >= LEAST_CONCENTRATION]
    loss = (1 - means.rise / means.weight) * USUAL_CONCENTRATION / means.concentration
    places = pd.Series(np.searchsorted(list(GROUNDS.values()), loss) - 1, index=loss.index)
    return places.reindex(stretch, fill_value=-1).to_numpy()
