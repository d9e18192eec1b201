"""Occasions on which the gauge's error can be measured."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from analytics.arrays import Floats, Indices, Mask
from analytics.gauge.witness import Witness, consensus
from analytics.logs.log import Log
from analytics.production import states
from analytics.production.signals import spread
from analytics.series import runs, usual_step

# An error this small, in t/m³, misstates production by about 2.5%. It is let pass.
TOLERANCE = 0.004
# Wear and soil move the other instruments, so they are believed only beyond this.
WITNESS_TOLERANCE = 0.012
SHORTEST_CHECK, CHECK_SECONDS = 30, 240
FEWEST_ROWS = 2
# Fewer readings of water than this cannot show a gauge to be quieter than is usual, in t/m³.
FEWEST_FOR_NOISE, USUAL_NOISE = 50, 0.003
# A reading further above water's than this may be of soil, and a more scattered one is.
MOST_ERROR, MOST_SCATTER = 0.11, 0.02
# Dredging adds at least so many t/m³, within so many seconds of a pause.
LEAST_SOIL, AROUND = 0.05, 1800
# The witnesses' own slow bias is what they show over this many seconds.
BIAS_SECONDS = 8 * 3600
FRESH_TO_SALT = (0.995, 1.032)


@dataclass(frozen=True)
class Checks:
    """When each check began and ended, the error it found, and what it would let pass."""

    start: Floats
    end: Floats
    error: Floats
    tolerance: Floats

    @property
    def time(self) -> Floats:
        return (self.start + self.end) / 2


def clear_water_checks(log: Log, excess: Floats, grain: float) -> Checks:
    """`excess` is the gauge's reading above water's density, NaN wherever it is of no use.

    A `grain` of rounding that is coarser than the noise hides it, and may shift every reading.
    """
    clear = states.clear_water(log) | (~states.swing_logged(log) & _on_the_floor(log, excess))
    spells = [
        spell
        for run in runs(clear)
        if len(spell := np.flatnonzero(np.isfinite(excess[run])) + run.start) >= FEWEST_ROWS
        and np.ptp(log.time[spell]) + log.step >= SHORTEST_CHECK
    ]
    watery = (spell for spell in spells if _like_water(log.time, excess, spell))
    groups = [rows for spell in watery for rows in _pieces(log.time, spell)]
    if not groups:
        return Checks(*np.empty((4, 0)))
    # Soil that keeps caving in makes the reading restless, where water leaves only noise.
    scatter = np.array([_scatter(excess[rows]) for rows in groups])
    flicker = np.concatenate([np.diff(excess[rows]) for rows in groups])
    least = 0.001 if len(flicker) >= FEWEST_FOR_NOISE else USUAL_NOISE
    noise = max(np.median(scatter), spread(flicker) / 2**0.5, grain / 12**0.5)
    noise = float(np.clip(noise, least, 0.012))
    calm = [rows for rows, each in zip(groups, scatter, strict=True) if each <= 2 * noise]
    # A gauge may grow noisier, and then a check that looks calm only does so by luck.
    lately = _noise_around(excess, spells, [rows[0] for rows in calm])
    lately = np.where(lately > 2 * noise, lately, noise)
    chance = 4 * lately / np.sqrt([len(rows) for rows in calm])
    return Checks(
        start=log.time[[rows[0] for rows in calm]],
        end=log.time[[rows[-1] for rows in calm]],
        error=np.array([_middle(excess[rows]) for rows in calm]),
        tolerance=np.maximum(TOLERANCE, chance + (grain / 2 if grain > noise else 0)),
    )


def likeliest_water(readings: Floats) -> float | None:
    """The density of the water, if the gauge's commonest reading of it could be one."""
    likely = np.sort(readings[(readings >= FRESH_TO_SALT[0]) & (readings <= FRESH_TO_SALT[1])])
    if len(likely) < max(1, len(readings) / 4):
        return None
    ends = np.searchsorted(likely, likely + TOLERANCE, side="right")
    first = int(np.argmax(ends - np.arange(len(likely))))
    return float(np.median(likely[first : ends[first]]))


def witness_checks(time: Floats, density: Floats, witnesses: list[Witness]) -> Checks:
    """How far the gauge has parted from all the witnesses at once, a few minutes at a time."""
    if len(witnesses) < 2:
        return Checks(*np.empty((4, 0)))
    apart = pd.DataFrame(np.transpose([density - witness.density for witness in witnesses]))
    # It takes a few samples of a slow gauge to outvote a passing dip.
    seconds = max(CHECK_SECONDS, round(3 * usual_step(time[np.isfinite(density)])))
    medians = apart.groupby(time // seconds * seconds).median().dropna(thresh=2)
    if medians.empty:
        return Checks(*np.empty((4, 0)))
    usual = medians.rolling(max(1, BIAS_SECONDS // seconds), min_periods=1, center=True).median()
    unusual = medians - usual
    error = consensus(witnesses, list(unusual.to_numpy().T))
    # A change of soil moves some witnesses; a fault of the gauge moves them all alike.
    shortfall = np.abs(error) - np.sign(error) * unusual.to_numpy().T
    agrees = shortfall < 0.6 * np.abs(error)
    dissents = ~agrees & (shortfall > 3 * unusual.abs().median().to_numpy()[:, None])
    believed = (agrees.sum(axis=0) >= 2) & ~dissents.any(axis=0)
    start = medians.index.to_numpy()
    tolerance = np.full(len(start), max(WITNESS_TOLERANCE, 5 * spread(error)))
    return Checks(start, start + seconds, np.where(believed, error, 0), tolerance)


def _noise_around(excess: Floats, spells: list[Indices], rows: list[int]) -> Floats:
    """From reading to reading, in the five spells nearest to each of these rows."""
    noise = pd.Series([np.abs(np.diff(excess[spell])).mean() * np.pi**0.5 / 2 for spell in spells])
    usual = noise.rolling(5, min_periods=1, center=True).median()
    return np.asarray(np.interp(rows, [spell[0] for spell in spells], usual))


def _pieces(time: Floats, rows: Indices) -> list[Indices]:
    count = min(int(np.ptp(time[rows]) / CHECK_SECONDS), len(rows) // 8)
    return np.array_split(rows, max(1, count))


def _like_water(time: Floats, excess: Floats, spell: Indices) -> bool:
    """A swing instrument that has failed must not make dredging pass for an offset."""
    if _scatter(excess[spell]) >= MOST_SCATTER:
        return False
    if (level := np.median(excess[spell])) < MOST_ERROR:
        return True
    # Water is lighter than all that is dredged before and after it, whatever the offset.
    first, last = np.searchsorted(time, time[spell[[0, -1]]] + [-AROUND, AROUND])
    lowest, high = np.nanquantile(excess[first:last], [0.02, 0.9])
    return bool(level < lowest + MOST_SCATTER and level < high - LEAST_SOIL)


def _scatter(values: Floats) -> float:
    """A standard deviation, by the range of the middle two thirds."""
    ordered, sixth = np.sort(values), len(values) // 6
    return float(ordered[-1 - sixth] - ordered[sixth]) / 2


def _middle(values: Floats) -> float:
    """The mean of the middle half, which resolves finer than a coarsely logged median."""
    quarter = len(values) // 4
    return float(np.sort(values)[quarter : len(values) - quarter].mean())


def _on_the_floor(log: Log, excess: Floats) -> Mask:
    """With no swing logged, clear water is where the gauge lies flat at its lowest for hours."""
    if states.swing_logged(log).mean() > 0.5:
        return np.zeros(len(log), dtype=bool)
    flowing = pd.Series(np.where(states.pumping(log), excess, np.nan))
    minutes = flowing.rolling(max(3, round(90 / log.step)), min_periods=3, center=True)
    level, scatter = minutes.mean(), minutes.std()
    floor = level.rolling(max(1, round(3600 / log.step)), min_periods=1, center=True).min()
    far_below_soil = level < level.quantile(0.9) - LEAST_SOIL
    return np.asarray((scatter < 0.007) & (level < floor + 0.006) & (level < 0.06) & far_below_soil)
