import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from analytics.errors import InputError
from analytics.logs.channels.readings import measured
from analytics.logs.log import Channel, log_of
from analytics.models.archive import ModelFile
from analytics.sensor import committee
from analytics.sensor.saved import load_sensor

FAULTY, SETTLED = slice(1000, 2000), slice(1030, 2000)


def test_later_hours_are_estimated_closely_and_the_interval_holds(
    sensor, without_gauge, later, truth
):
    estimates = sensor.estimate(without_gauge)
    assert np.abs(estimates.estimate - truth).mean() < 0.7
    assert 0.85 < estimates.cover(measured(later, "concentration")).mean() < 0.96
    assert np.mean(estimates.flag > 0) < 0.05


def test_the_gauge_is_ignored_when_it_is_there(sensor, later, without_gauge):
    table = sensor.predict(later)
    assert list(table) == ["time", "estimate", "lower", "upper", "flag"]
    pd.testing.assert_frame_equal(table, sensor.predict(without_gauge))


@pytest.mark.parametrize("rows", [1, 2, 700])
def test_no_row_depends_on_a_later_one(sensor, later, rows):
    early, whole = sensor.predict(later.rows(slice(rows))), sensor.predict(later)
    pd.testing.assert_frame_equal(early, whole[:rows], atol=1e-9)


def test_live_rows_with_the_stated_history_get_the_same_numbers(sensor, dredger):
    log = dredger.log
    first = int(np.searchsorted(log.time, log.time[-5] - sensor.history))
    live = sensor.estimate(log.rows(slice(first, None)), len(log) - first - 5)
    assert first > 0
    assert live.upper == pytest.approx(sensor.estimate(log).upper[-5:], abs=1e-6)


def test_batches_do_not_show_in_the_estimates(sensor, dredger, monkeypatch):
    whole = sensor.estimate(dredger.log).estimate
    monkeypatch.setattr(committee, "BATCH_ROWS", 2500)
    assert sensor.estimate(dredger.log).estimate == pytest.approx(whole, abs=1e-6)


def test_batches_report_progress_and_fetch_no_column_twice(sensor, later, monkeypatch):
    fetched, fractions = [], []

    class Watched(dict):
        def __getitem__(self, name):
            fetched.append(name)
            return super().__getitem__(name)

    monkeypatch.setattr(committee, "BATCH_ROWS", -(-len(later) // 4))
    sensor.predict(replace(later, columns=Watched(later.columns)), fractions.append)
    assert fractions == pytest.approx([0.25, 0.5, 0.75, 1], abs=0.01)
    assert len(fetched) == len(set(fetched))
    assert set(fetched) >= {channel.name for channel in sensor.inputs}


@pytest.mark.parametrize("role", ["pump1_power", "pump1_speed", "flow_velocity", "vacuum"])
@pytest.mark.parametrize(
    ("value", "flag"),
    [("frozen", "input frozen"), (0.0, "input frozen"), (np.nan, "input missing")],
)
def test_a_failed_input_is_flagged_widened_and_done_without(
    sensor, later, truth, spoil, role, value, flag
):
    sound, failed = sensor.estimate(later), sensor.estimate(spoil(later, role, FAULTY, value))
    soil = np.flatnonzero(truth[SETTLED] > 1) + SETTLED.start
    assert np.mean(failed.flags[soil] == flag) > 0.97
    assert (failed.upper - failed.lower)[soil].mean() > 1.1 * (sound.upper - sound.lower)[
        soil
    ].mean()
    assert np.abs(failed.estimate - truth)[soil].mean() < 1.5
    assert failed.cover(measured(later, "concentration"))[soil].mean() > 0.85
    assert np.mean(failed.flag[2100:] > 0) < 0.05


def test_a_dead_instrument_that_still_flickers_is_done_without(sensor, later, truth, spoil):
    flicker = np.random.default_rng(0).uniform(0, 9, FAULTY.stop - FAULTY.start)
    failed = sensor.estimate(spoil(later, "pump1_power", FAULTY, flicker))
    soil = np.flatnonzero(truth[SETTLED] > 1) + SETTLED.start
    assert np.mean(failed.flag[soil] > 0) > 0.97
    assert np.abs(failed.estimate - truth)[soil].mean() < 1


def test_it_carries_on_without_a_whole_pump(sensor, later, truth):
    estimates = sensor.estimate(later.without(n for n in later.names if n.startswith("Pump 1")))
    assert set(estimates.flags) == {"input missing"}
    assert np.abs(estimates.estimate - truth).mean() < 1.5


def test_unfamiliar_conditions_are_flagged_and_widened(sensor, later, truth):
    depth = later.channel("cutter_depth")
    deeper = sensor.estimate(later.with_channel(depth, later.values(depth.name) + 8))
    usual, soil = sensor.estimate(later), truth > 1
    assert np.mean(deeper.flags[soil] == "unfamiliar") > 0.95
    assert np.median((deeper.upper - deeper.lower) / (usual.upper - usual.lower)) > 1.5


def test_an_input_under_another_header_and_unit_is_found_by_its_role(sensor, later):
    power = later.channel("pump1_power")
    in_mw = Channel(name="泥泵功率", unit="MW", role=power.role, scale=1000)
    other = later.without([power.name]).with_channel(in_mw, later.values(power.name) / 1000)
    assert sensor.estimate(other).estimate == pytest.approx(
        sensor.estimate(later).estimate, abs=1e-6
    )


def test_a_log_at_another_rate_is_read_by_time(sensor, later, truth):
    every_other = later.rows(slice(None, None, 2))
    assert np.abs(sensor.estimate(every_other).estimate - truth[::2]).mean() < 1.8


def test_a_log_with_none_of_the_inputs_is_refused(sensor):
    with pytest.raises(InputError, match="none of the channels"):
        sensor.predict(log_of({"x": np.ones(5)}))


@pytest.mark.parametrize("damage", [lambda a: a[..., :-1], lambda a: a * np.nan])
def test_a_model_file_whose_parts_do_not_fit_is_refused_on_load(output, damage):
    file = ModelFile.from_bytes(output.model)
    arrays = file.arrays | {"own:slopes": damage(file.arrays["own:slopes"])}
    with pytest.raises(InputError, match="damaged"):
        load_sensor(replace(file, arrays=arrays).to_bytes())


def test_a_sensor_runs_without_torch_or_scikit_learn(output, tmp_path):
    (tmp_path / "model.zip").write_bytes(output.model)
    script = (
        "import sys; from analytics.sensor.saved import load_sensor;"
        "load_sensor(open(sys.argv[1], 'rb').read());"
        "sys.exit('torch' in sys.modules or 'sklearn' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, tmp_path / "model.zip"], check=True)
