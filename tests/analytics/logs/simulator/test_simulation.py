import numpy as np
import pandas as pd
import pytest

from analytics.logs.simulator import GaugeFault, simulate, write_csv


@pytest.fixture(scope="module")
def day():
    return simulate(24, seed=3, gaps=False)


def test_a_seed_settles_the_log_and_a_vessel_seed_its_build():
    first, again, other = simulate(1, 5), simulate(1, 5), simulate(1, 6, vessel=5)
    assert first.log.fingerprint == again.log.fingerprint != other.log.fingerprint
    assert first.vessel == other.vessel != simulate(1, 6).vessel


@pytest.mark.parametrize("seed", range(6))
def test_production_is_near_the_rule_of_thumb_of_a_sixth_of_the_flow(seed):
    run = simulate(12, seed)
    dredging = (run.truth.state == "dredging").to_numpy()
    flow = np.nanmedian(run.log.quantity("flow")[dredging])
    assert 0.12 < run.truth.production[dredging].mean() / flow < 0.3


def test_the_gauge_reads_the_truth_within_its_noise(day):
    error = day.log.quantity("concentration") - day.truth.concentration
    assert abs(error.median()) < 0.02
    assert 0.2 < error.abs().median() < 0.5


def test_the_pumps_feel_the_soil_before_the_gauge_does(day):
    frame = pd.DataFrame({"vacuum": day.log.quantity("vacuum"), "share": day.truth.concentration})
    changes = frame.diff().clip(-20, 20)
    best = max(range(8), key=lambda rows: changes.share.corr(changes.vacuum.shift(rows)))
    expected = day.vessel.gauge_distance / np.nanmedian(day.log.quantity("flow_velocity"))
    assert best * 8 == pytest.approx(expected, abs=8)


def test_only_water_is_pumped_late_in_a_spud_change(day):
    late = (day.truth.state == "spud change").rolling(15).min() == 1
    assert late.sum() > 100
    assert day.truth.concentration[late].max() < 0.01


def test_a_fault_changes_the_gauge_and_its_copies_and_nothing_else():
    healthy = simulate(3, 1).log
    faulty = simulate(3, 1, faults=[GaugeFault("offset", 1, 2, 0.02)]).log
    changed = {
        channel.role
        for channel in healthy.channels
        if not np.array_equal(healthy.values(channel.name), faulty.values(channel.name), True)
    }
    gauges = {"mixture_density", "concentration", "production", "cumulative_production", None}
    assert changed == gauges
    difference = faulty.quantity("mixture_density") - healthy.quantity("mixture_density")
    assert np.nanmean(difference) == pytest.approx(0.02 / 3, rel=0.06)


@pytest.mark.parametrize("name", ["log.csv", "log.csv.gz"])
def test_the_csv_holds_the_log_with_sentinels_for_some_missing_readings(tmp_path, name):
    run = simulate(1, 2, step=0.6, channels=256)
    write_csv(run, tmp_path / name)
    table = pd.read_csv(tmp_path / name, index_col="Time")
    assert table.shape == (len(run.log), 256)
    assert table.index[1] == "2026-06-01 00:00:00.600"
    assert (table == -9999).any(axis=None)
    for column in table:
        assert table[column].replace(-9999, np.nan).to_numpy() == pytest.approx(
            run.log.values(column), nan_ok=True
        )
