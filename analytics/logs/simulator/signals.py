"""The random and sluggish signals that the simulation is built from."""

import math

import numpy as np
import pandas as pd
from numpy.random import Generator

from analytics.arrays import Floats


def wander(random: Generator, time: Floats, period: float) -> Floats:
    """A smooth random signal of about unit size, which changes over `period` seconds."""
    knot, part = np.divmod(time / period, 1)
    before = knot.astype(int)
    levels = random.normal(size=before[-1] + 2).clip(-2, 2)
    return np.asarray(levels[before] + np.diff(levels)[before] * part**2 * (3 - 2 * part))


def lagged(values: Floats, tick: float, seconds: float) -> Floats:
    """The response of a first-order system with this time constant."""
    weight = 1 - math.exp(-tick / seconds)
    return pd.Series(values).ewm(alpha=weight, adjust=False).mean().to_numpy()
