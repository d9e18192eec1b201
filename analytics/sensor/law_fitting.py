"""Fits a law's water curve, gain and delay to one vessel."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from analytics.arrays import Floats, Indices
from analytics.sensor.laws import Law

# Slurry changes a true law's signal by a tenth or so; a cutter's power changes far more.
MOST_GAIN = 0.3
# A pressure rise this near its water curve is a true one, and is given at least this share of the
# gain of its pump's power.
NEAR_CURVE = 0.15
LEAST_GAIN_BESIDE_POWER = 0.1
FEWEST_ROWS = 50
# An instrument's zero and the soil hold for about a spell, in seconds.
SPELL = 2 * 3600
MOST_SPELLS = 24
# How firmly a spell's own zero and gain are held to the law's, as shares of its rows.
SPELL_RESTRAINTS = (0.2, 0.05)


@dataclass(frozen=True)
class Evidence:
    """What laws are fitted to: the inputs at some rows, and the target that followed each row."""

    inputs: list[Floats]
    usual: list[float]
    delays: Floats
    # Above its clear-water level, in standard deviations. Shaped (delays, rows).
    later_target: Floats
    spell: Indices

    @classmethod
    def gather(
        cls,
        inputs: Sequence[Floats],
        usual: list[float],
        target: Floats,
        position: Floats,
        delays: Floats,
        rows: Indices,
    ) -> Evidence:
        later = np.interp(position[rows] + delays[:, None], position, target, right=np.nan)
        way = position[rows] - position[rows[0]]
        spell = (way / max(SPELL, way[-1] / MOST_SPELLS)).astype(int)
        every = cls([values[rows] for values in inputs], usual, delays, later, spell)
        return every.at(np.flatnonzero(np.isfinite(later).all(axis=0)))

    def at(self, rows: Indices) -> Evidence:
        inputs = [values[rows] for values in self.inputs]
        return Evidence(
            inputs, self.usual, self.delays, self.later_target[:, rows], self.spell[rows]
        )


def fit_law(law: Law, evidence: Evidence, power: Law | None = None) -> Law | None:
    """The law with this vessel's constants; None unless its signal rises with the target.

    Heavy ground can cost a pump as much head as it adds weight. That tells the ground, so beside
    the same pump's `power` a pressure rise need only keep to its water curve.
    """
    if evidence.usual[law.speed] <= 0 or evidence.later_target.shape[1] < FEWEST_ROWS:
        return None
    terms = np.column_stack(law.terms(evidence.inputs, evidence.usual))
    signal = law.measured(evidence.inputs)
    water = _solve(terms, signal, np.ones(len(signal)), _restraints(terms))
    if power:
        best = int(np.searchsorted(evidence.delays, power.delay))
    else:
        unexplained = signal - terms @ water
        best = int(np.argmax(evidence.later_target @ (unexplained - unexplained.mean())))
    target = evidence.later_target[best]
    water, gain = _curve_and_gain(terms, signal, target, evidence.spell, water)
    if power and np.quantile(np.abs(signal - terms @ water), 0.9) < NEAR_CURVE * water[0]:
        gain = max(gain, LEAST_GAIN_BESIDE_POWER * power.gain)
    if water[0] <= 0 or not 1e-4 < gain < MOST_GAIN:
        return None
    constants = {"water": tuple(water), "gain": gain, "delay": evidence.delays[best]}
    fitted = law.model_copy(update=constants)
    reading = (fitted.excess(evidence.inputs, evidence.usual) / gain).clip(-4, 10)
    with np.errstate(invalid="ignore", divide="ignore"):
        correlation = float(np.nan_to_num(np.corrcoef(reading, target)[0, 1]))
    return Law.model_validate(fitted.model_dump() | {"correlation": correlation})


def _curve_and_gain(
    terms: Floats, signal: Floats, target: Floats, spell: Indices, water: Floats
) -> tuple[Floats, float]:
    """By Gauss-Newton steps from a first `water`, with outliers weighed down.

    Each spell may have a zero and a gain of its own. The flow changes with the soil, so what the
    soil does to the signal would otherwise bend the water curve.
    """
    spells = (spell[:, None] == np.unique(spell)).astype(float)
    # Rows of clear water show the water curve whatever the soil, so they count for more.
    weights = trust = np.where(np.abs(target) < 0.2, 5.0, 1.0)
    shares = np.outer(SPELL_RESTRAINTS, spells.mean(axis=0)).ravel() / trust.mean()
    restraints = np.concatenate([_restraints(terms), [1e-12], shares])
    gain, count = 0.0, terms.shape[1]
    for _ in range(4):
        if water[0] <= 0:
            break
        curve = np.maximum(terms @ water / water[0], 0.02)[:, None]
        soil = curve * target[:, None]
        slopes = np.hstack(
            [terms * (1 + gain * target[:, None]), soil, spells * curve, spells * soil]
        )
        solved = _solve(slopes, signal, weights, restraints)
        gain += solved[count] / water[0]
        water, residual = solved[:count], signal - slopes @ solved
        weights = trust / (1 + (residual / (4 * np.median(np.abs(residual)) + 1e-12)) ** 2)
    return water, gain


def _restraints(terms: Floats) -> Floats:
    """A little, for the terms that hardly varied; next to none for the curve's height."""
    return np.append(1e-11, np.full(terms.shape[1] - 1, 1e-5))


def _solve(terms: Floats, values: Floats, weights: Floats, restraints: Floats) -> Floats:
    weighted = terms * weights[:, None]
    held = weighted.T @ terms + weights.sum() * np.diag(restraints)
    return np.linalg.solve(held, weighted.T @ values)
