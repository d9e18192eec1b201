import numpy as np
import pandas as pd
import pytest

from analytics.logs.channels.understand import understand
from analytics.logs.log import log_of
from analytics.logs.simulator.instruments import GaugeFault
from analytics.logs.simulator.simulation import simulate
from analytics.selection.derived import derived_channels

ROWS = 6000
SHIFT = np.arange(ROWS) // 1300


def wander(rng):
    return pd.Series(rng.normal(size=ROWS)).ewm(alpha=0.05).mean().to_numpy() * 6


def spoiled(rng, values):
    values = np.array(values, dtype=float)
    for bad in (np.nan, -9999, 5 * np.nanmax(values)):
        values[rng.choice(ROWS, 8)] = bad
    return values


def plant(seed):
    """A gauge, what a logger computes from it, and sensors of their own."""
    rng = np.random.default_rng(seed)
    truth = pd.Series(25 + 5 * wander(rng))
    gauge = truth + rng.normal(0, 0.4, ROWS)
    flow = 9000 + 600 * wander(rng) + rng.normal(0, 40, ROWS)
    production = gauge * flow / 100
    total = (production * 8 / 3600).groupby(SHIFT).cumsum().round(1)
    minute = np.arange(ROWS) // 8
    computed = {
        "loop current": (4 + 0.16 * gauge + rng.normal(0, 0.005, ROWS)).round(2),
        "coarse": gauge.round(),
        "delayed": -gauge.shift(17),
        "long delayed": gauge.shift(300),
        "averaged": gauge.rolling(10).mean().round(3),
        "hourly mean": gauge.rolling(450).mean().round(4),
        "centred": gauge.rolling(5, center=True).mean().round(2),
        "filtered": gauge.ewm(alpha=0.2).mean().round(3),
        "curved": np.exp(gauge / 8),
        "held": gauge.groupby(minute).transform("first"),
        "last minute": gauge.groupby(minute).mean().shift().to_numpy()[minute].round(2),
        "product": production.round(),
        "noisy product": production * rng.normal(1, 0.02, ROWS),
        "mass flow": (1.025 + gauge * 0.00875) * flow,
        "smoothed product": production.rolling(8).mean().round(1),
        "shift total": total,
        "grand total": (1e6 + (production * 8 / 3600).cumsum()).round(),
        "previous shift total": total.groupby(SHIFT).last().shift(fill_value=0).to_numpy()[SHIFT],
        "previous shift mean": gauge.groupby(SHIFT).mean().shift().to_numpy()[SHIFT].round(2),
        "shift mean": gauge.groupby(SHIFT).expanding().mean().to_numpy().round(2),
    }
    honest = {
        "second gauge": truth + rng.normal(0, 0.4, ROWS),
        "downstream gauge": truth.shift(30) + rng.normal(0, 0.4, ROWS),
        "power": 1500 + 14 * truth + rng.normal(0, 8, ROWS),
        "switch": truth > 27,
        "setting": rng.integers(20, 30, ROWS)[np.arange(ROWS) // 700],
        "other": wander(rng),
        "hours": np.arange(ROWS) / 450,
        "water meter": (flow * 8 / 3600).cumsum(),
        "Flow (m3/h)": flow,
    }
    columns = {name: spoiled(rng, v) for name, v in {"y": gauge, **computed, **honest}.items()}
    return log_of(columns, np.arange(ROWS) * 8.0), set(computed)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("flow_is_recognised", [True, False])
def test_what_is_computed_from_the_target_is_found_and_honest_sensors_stay(
    seed, flow_is_recognised
):
    log, computed = plant(seed)
    assert set(derived_channels(understand(log) if flow_is_recognised else log, "y")) == computed


def test_a_product_as_target_loses_its_gauge_and_keeps_its_flow():
    log, _ = plant(0)
    found = derived_channels(log, "product")
    assert {"y", "loop current", "delayed", "shift total"} <= set(found)
    assert not {"Flow (m3/h)", "second gauge", "power"} & set(found)


@pytest.mark.parametrize("seed", range(4))
def test_a_product_with_noise_and_a_small_bias_of_its_own_is_found(seed):
    rng = np.random.default_rng(seed)
    gauge = 25 + 6 * wander(rng) + rng.normal(0, 0.4, ROWS)
    velocity = 5 + 0.1 * wander(rng)
    product = 0.988 * gauge * velocity * 22.9 * rng.normal(1, 0.015, ROWS)
    log = log_of({"y": gauge, "a": velocity, "b": (2290 * velocity).round(), "c": product})
    assert set(derived_channels(log, "y")) == {"c"}


def test_copies_are_found_though_the_target_was_mostly_dead_or_frozen():
    log, _ = plant(1)
    values = log.values("y").copy()
    values[:2000], values[4500:] = np.nan, 25
    assert "loop current" in derived_channels(log.with_channel(log.channel("y"), values), "y")


@pytest.mark.parametrize("rows", [1, 2, 35, 60, 300])
def test_a_short_log_gives_up_its_copy_from_35_rows(rows):
    log, _ = plant(2)
    found = derived_channels(log.rows(slice(rows)), "y")
    assert ("curved" in found or "loop current" in found) == (rows >= 35)
    assert "other" not in found


@pytest.mark.parametrize(("seed", "step"), [(0, 8), (1, 8), (2, 2), (3, 1), (4, 30)])
@pytest.mark.parametrize("target", ["concentration", "mixture_density", "production"])
def test_a_simulated_log_with_numbers_for_names_loses_just_its_gauge_channels(seed, step, target):
    hours = min(step, 12)
    faults = [
        GaugeFault("frozen", 0.2 * hours, 0.3 * hours),
        GaugeFault("dead", hours * 0.8, hours),
    ]
    log = simulate(hours, seed=seed, step=step, faults=faults).log
    gauge = ("concentration", "mixture_density", "production", "cumulative_production", "TAG_1207")
    expected = {log.channel(name).name for name in gauge if name != target}
    assert set(derived_channels(log, target)) == expected
    bare = log_of({str(at): log.columns[name] for at, name in enumerate(log.names)}, log.time)
    found = derived_channels(bare, str(log.names.index(log.channel(target).name)))
    assert {log.names[int(at)] for at in found} == expected


@pytest.mark.parametrize(
    ("file", "target"),
    [("gt_2011.csv", "TEY"), ("gt_2014.csv", "CDP"), ("thickener_0530-0606.csv", "11")],
)
def test_real_sensors_that_follow_the_target_closely_stay(shared_data, file, target):
    table = pd.read_csv(shared_data / "process" / file).select_dtypes("number")
    assert derived_channels(log_of(dict(table.items())), target) == {}
