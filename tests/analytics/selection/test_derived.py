import numpy as np
import pandas as pd
import pytest

from analytics.logs.channels.understand import understand
from analytics.logs.log import log_of
from analytics.logs.simulator.simulation import simulate
from analytics.selection.derived import derived_channels
from analytics.selection.mechanism import screen

ROWS = 4000


def wander(rng):
    return pd.Series(rng.normal(size=ROWS)).ewm(alpha=0.05).mean().to_numpy() * 6


def spoiled(rng, values):
    values = np.array(values)
    for bad in (np.nan, -9999, 5 * np.nanmax(values)):
        values[rng.choice(ROWS, 8)] = bad
    return values


@pytest.mark.parametrize("seed", range(3))
def test_what_is_computed_from_the_target_is_found_and_honest_sensors_stay(seed):
    rng = np.random.default_rng(seed)
    truth = 20 + 5 * wander(rng)
    gauge = pd.Series(truth + rng.normal(0, 0.4, ROWS))
    flow = 9000 + 600 * wander(rng)
    computed = {
        "copy": (4 + 0.16 * gauge).round(2),
        "delayed": -gauge.shift(17),
        "averaged": gauge.rolling(10).mean().round(3),
        "filtered": gauge.ewm(alpha=0.2).mean().round(3),
        "curved": np.exp(gauge / 8),
        "total": gauge.groupby(gauge.index // 900).cumsum().round(),
        "product": gauge * flow / 100,
        "product total": (gauge * flow / 45000).cumsum().round(1),
    }
    honest = {
        "second gauge": truth + rng.normal(0, 0.4, ROWS),
        "other": wander(rng),
        "hours": np.arange(ROWS) / 450,
        "Flow (m3/h)": flow,
    }
    columns = {"y": gauge, **computed, **honest}
    log = understand(log_of({name: spoiled(rng, values) for name, values in columns.items()}))
    assert set(derived_channels(log, "y")) == set(computed)


def test_inputs_overrule_the_screening_and_are_named_as_leaks():
    rng = np.random.default_rng(0)
    y = wander(rng)
    log = log_of({"y": y, "copy": 2 * y, "idle": 0 * y, "other": wander(rng)})
    assert screen(log, "y").candidates == ["other"]
    assert screen(log, "y", inputs=["copy", "idle"]).leaks == ["copy"]


@pytest.mark.parametrize("seed", range(6))
def test_the_simulators_unnamed_gauge_copy_is_the_only_one_found_from_values(seed):
    log = understand(simulate(16, seed=seed).log)
    found = [name for name in derived_channels(log, "concentration") if not log.channel(name).role]
    assert len(found) == 1
    assert pd.Series(log.values(found[0])).corr(pd.Series(log.values("concentration")).rank()) > 0.5
    assert not {c.role for c in log.channels if c.name in derived_channels(log, None)} & {
        "vacuum",
        "flow",
        "pump1_power",
    }
