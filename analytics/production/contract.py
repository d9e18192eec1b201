"""Progress against a contract and against surveys, from sums that may span several logs."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from analytics.physics.slurry import days_to_dredge

CONFIDENCE = 0.8
# No finish is foretold from fewer logged hours than this, nor further off than this many days.
FEWEST_HOURS, MOST_DAYS = 1, 36_500
# Days differ by at least this share, however alike the first few shifts happen to be.
LEAST_DAILY_SPREAD = 0.1
# A survey is compared only if this share of its time was metered.
LEAST_COVERAGE = 0.9


@dataclass(frozen=True)
class Outlook:
    """Days still to go. There is no range from a single period."""

    daily_volume: float
    days: float
    soonest: float | None
    latest: float | None


def outlook(
    volumes: ArrayLike, metered_hours: ArrayLike, elapsed_hours: float, remaining: float
) -> Outlook | None:
    """From the m³ and metered hours of each day or shift so far; None if they show no progress.

    The likely figure keeps the pace of the metered hours, stops included. The range is an 80%
    prediction interval for that pace, and its late end also supposes that nothing is dredged
    in the share of `elapsed_hours` that is not metered.
    """
    from scipy.special import stdtrit

    volume, hours = np.asarray(volumes, dtype=float), np.asarray(metered_hours, dtype=float)
    known = np.isfinite(volume) & (hours > 0)
    volume, hours = volume[known], hours[known]
    if hours.sum() < FEWEST_HOURS or volume.sum() <= 0:
        return None
    rate = float(volume.sum() / hours.sum())
    days = days_to_dredge(max(remaining, 0), rate, 1)
    if days > MOST_DAYS:
        return None
    if len(volume) < 2 or not days:
        return Outlook(24 * rate, days, None, None)
    # The variance of one hour's worth, as the periods show it, for the past and for what is left.
    variance = np.sum((volume / rate - hours) ** 2 / hours) / (len(volume) - 1)
    variance = max(variance, 24 * LEAST_DAILY_SPREAD**2)
    doubt = math.sqrt(variance * (1 / hours.sum() + 1 / max(24 * days, hours.mean())))
    factor = math.exp(min(2, stdtrit(len(volume) - 1, (1 + CONFIDENCE) / 2) * doubt))
    latest = days * factor * max(1, elapsed_hours / hours.sum())
    return Outlook(24 * rate, days, days / factor, min(latest, MOST_DAYS))


def survey_difference(
    surveyed: float, metered: float, metered_hours: float, hours: float
) -> float | None:
    """Metered over surveyed volume, in % above it; None if too little of the time was metered."""
    if metered_hours < LEAST_COVERAGE * hours or not math.isfinite(metered):
        return None
    return 100 * (metered / surveyed - 1)
