"""How a saved sensor does on a log that has a gauge, and whether a new version does better."""

from dataclasses import replace

import numpy as np
import pandas as pd
from pydantic import BaseModel

from analytics.arrays import Floats, Mask
from analytics.errors import InputError
from analytics.evaluation.metrics import score
from analytics.logs.clock import DAY
from analytics.logs.facts import Facts
from analytics.logs.log import Log
from analytics.results.words import counted, error_unit, quantity
from analytics.sensor.agreement import mixture_for, target_in
from analytics.sensor.blend import Estimates
from analytics.sensor.lesson import gauge_faults, healthy
from analytics.sensor.saved import Sensor

FEWEST_ROWS = 30


class DayScore(BaseModel):
    """`start` is the time of the day's first scored row. Bias is the estimate less the gauge."""

    start: float
    rows: int
    mae: float
    bias: float
    coverage: float


class LogScore(BaseModel):
    """In the unit of the log's own channel. `coverage` and `flagged` are shares of the rows."""

    rows: int = 0
    mae: float | None = None
    rmse: float | None = None
    bias: float | None = None
    coverage: float | None = None
    flagged: float | None = None
    days: list[DayScore] = []


class Comparison(BaseModel):
    rows: int
    old_mae: float | None = None
    new_mae: float | None = None
    better: bool = False
    sentence: str


def estimates_for(sensor: Sensor, log: Log, facts: Facts) -> Estimates:
    """In the terms of the log's own counterpart of the target: its unit, and its soil density."""
    target, channel, own = sensor.target, target_in(sensor.target, log), sensor.estimate(log)
    mixture = mixture_for(target, log, facts)

    setting = sensor.committee.setting
    densities = (setting.water, setting.logged(log)) if setting else sensor.about.densities

    def converted(values: Floats) -> Floats:
        # Through the density, a production would be lost wherever the flow is not known.
        if mixture and channel.role and not channel.role == target.role == "production":
            return mixture.values(channel, mixture.density(target, values, densities))
        if channel.name == target.name:
            return values
        return channel.from_standard(target.to_standard(values))

    lower, upper = np.sort([converted(own.lower), converted(own.upper)], axis=0)
    return replace(own, estimate=converted(own.estimate), lower=lower, upper=upper)


def score_log(sensor: Sensor, log: Log, facts: Facts | None = None) -> LogScore:
    """Against the healthy gauge, on the rows that the sensor did not learn from."""
    try:
        wanted = _unseen_readings(sensor, log, facts or Facts())
    except InputError:
        return LogScore()
    estimates = estimates_for(sensor, log, facts or Facts())
    error = estimates.estimate - wanted
    if not (known := np.isfinite(error)).any():
        return LogScore()
    covered, day = estimates.cover(wanted), log.time // DAY
    if log.clock.kind == "dates":
        day = log.clock.stamps(log.time).tz_localize(None).to_numpy("datetime64[D]").astype(float)

    def day_score(rows: Mask) -> DayScore:
        return DayScore(
            start=log.time[rows][0],
            rows=rows.sum(),
            mae=np.abs(error[rows]).mean(),
            bias=error[rows].mean(),
            coverage=covered[rows].mean(),
        )

    return LogScore(
        **day_score(known).model_dump(exclude={"start"}),
        rmse=score(wanted[known], estimates.estimate[known]).rmse,
        flagged=np.mean(estimates.flag[known] > 0),
        days=[day_score(known & (day == each)) for each in np.unique(day[known])],
    )


def compare(
    old: Sensor, log: Log, predictions: pd.DataFrame, facts: Facts | None = None
) -> Comparison:
    """`predictions` are those of the new version's study on this log: its held-out rows."""
    wanted = _unseen_readings(old, log, facts or Facts())
    # The last rows are the held-out ones, so a time that repeats means its last row.
    own = pd.Series(np.arange(len(log)), index=log.clock.labels(log.time))
    new = np.full(len(log), np.nan)
    rows = (
        own.groupby(_instants(own.index, log)).last().reindex(_instants(predictions["time"], log))
    )
    new[rows.dropna().to_numpy(int)] = predictions["Sensor"].to_numpy()[rows.notna().to_numpy()]
    estimate = estimates_for(old, log, facts or Facts()).estimate
    wanted[np.isnan(new + estimate)] = np.nan
    count = int(np.isfinite(wanted).sum())
    if count < FEWEST_ROWS:
        sentence = (
            "There are too few healthy rows that neither version learnt from to compare them."
        )
        return Comparison(rows=count, sentence=sentence)
    old_mae, new_mae = score(wanted, estimate).mae, score(wanted, new).mae
    unit = error_unit(target_in(old.target, log).unit)
    sentence = (
        f"On the newest {counted(count, 'row')}, which neither learnt from, the new version's mean "
        f"error was {quantity(new_mae, unit)} and the old one's {quantity(old_mae, unit)}."
    )
    return Comparison(
        rows=count, old_mae=old_mae, new_mae=new_mae, better=new_mae < old_mae, sentence=sentence
    )


def _instants(labels: pd.Index | pd.Series, log: Log) -> pd.Index:
    """Equal for one moment, however many decimals its label has."""
    if log.clock.kind == "dates":
        return pd.Index(pd.to_datetime(labels, format="ISO8601", utc=True))
    seconds: pd.Index = pd.Index(labels, dtype=float).round(6)
    return seconds


def _unseen_readings(sensor: Sensor, log: Log, facts: Facts) -> Floats:
    """Times without dates say nothing of which log they are from, so all those rows count."""
    name = target_in(sensor.target, log).name
    wanted = healthy(log, name, gauge_faults(log, name, facts))
    if log.clock.kind == sensor.about.clock.kind == "dates":
        wanted[(log.time >= sensor.about.trained_from) & (log.time <= sensor.trained_until)] = (
            np.nan
        )
    return wanted
