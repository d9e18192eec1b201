import numpy as np
import pytest

from analytics.logs.channels.roles import ROLES
from analytics.logs.log import log_of
from analytics.logs.simulator import simulate
from analytics.sensor.saved import load_sensor
from analytics.studies.fit import StudyData
from analytics.studies.local import run_study
from analytics.studies.sensor import STUDY, SensorOptions

TRAINING_ROWS = 6000


@pytest.fixture(scope="session")
def study():
    def run(log, model=None, **options):
        return run_study(
            STUDY, StudyData(log, model=model), SensorOptions(**{"budget": 5} | options)
        )

    return run


@pytest.fixture(scope="session")
def dredger():
    return simulate(24, seed=31)


@pytest.fixture(scope="session")
def training(dredger):
    return dredger.log.rows(slice(TRAINING_ROWS))


@pytest.fixture(scope="session")
def later(dredger):
    return dredger.log.rows(slice(TRAINING_ROWS, None))


@pytest.fixture(scope="session")
def truth(dredger):
    return dredger.truth["concentration"].to_numpy()[TRAINING_ROWS:]


@pytest.fixture(scope="session")
def without_gauge(later):
    return later.without(
        ["TAG_1207", *(c.name for c in later.channels if c.role and ROLES[c.role].gauge)]
    )


@pytest.fixture(scope="session")
def output(study, training):
    return study(training, budget=15)


@pytest.fixture(scope="session")
def sensor(output):
    return load_sensor(output.model)


@pytest.fixture(scope="session")
def plant():
    """No clock and no known name: y follows a delayed input and the square of another."""
    random = np.random.default_rng(0)
    a, b, noise = np.cumsum(random.normal(size=(3, 1500)), axis=1) % 4 - 2
    y = 2 * np.roll(a, 3) + b**2 + random.normal(0, 0.1, 1500)
    return log_of({"a": a, "b": b, "noise": noise, "y": y})


@pytest.fixture(scope="session")
def spoil():
    def spoilt(log, role, rows, value):
        channel = log.channel(role)
        values = log.values(role).copy()
        values[rows] = values[rows.start] if isinstance(value, str) else value
        return log.with_channel(channel, values)

    return spoilt
