"""Plants with a closed form, no law, and noise of 0.1."""

import numpy as np
import pytest
from scipy.signal import lfilter

from analytics.logs.log import log_of
from analytics.sensor.saved import load_sensor

ROWS, CUT = 3000, 2000


def lagged(values, rows):
    kept = np.exp(-1 / rows)
    return lfilter([1 - kept], [1, -kept], values)


def wandering(random, rows):
    values = lagged(random.normal(size=ROWS), rows)
    return values / values.std()


def acts_late(random):
    a, b = random.uniform(-2, 2, (2, ROWS))
    return {"a": a, "b": b}, 2 * np.roll(a, 3) + np.roll(b, 1)


def small_difference(random):
    common, difference = wandering(random, 30), wandering(random, 6)
    pressures = {"inlet": 10 + common, "outlet": 10 + common + 0.02 * difference}
    return pressures | {"other": wandering(random, 8)}, difference


def drops_single_readings(random):
    slow = wandering(random, 200)
    return {"slow": np.where(np.arange(ROWS) % 40 == 7, np.nan, slow)}, slow


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("plant", [acts_late, small_difference, drops_single_readings])
def test_the_saved_sensor_comes_near_the_noise(study, plant, seed):
    random = np.random.default_rng(seed)
    inputs, truth = plant(random)
    measured = truth + random.normal(0, 0.1, ROWS)
    log = log_of(inputs | {"y": measured})
    sensor = load_sensor(study(log.rows(slice(CUT)), target="y", budget=5).model)
    assert np.std(sensor.estimate(log, CUT).estimate - measured[CUT:]) < 0.13
