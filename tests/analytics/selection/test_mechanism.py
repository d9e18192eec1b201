import numpy as np
import pytest

from analytics.errors import InputError
from analytics.logs.channels.understand import understand
from analytics.logs.log import log_of
from analytics.selection.mechanism import screen

ROWS = 2000


def noise(seed, mean=0.0, spread=1.0):
    return np.random.default_rng(seed).normal(mean, spread, ROWS)


def excluded(columns):
    return screen(understand(log_of({"y": noise(0), "other": noise(1), **columns})), "y").excluded


def test_inputs_overrule_the_screening_and_are_named_as_leaks():
    log = log_of({"y": noise(0), "copy": 2 * noise(0), "idle": np.zeros(ROWS), "other": noise(1)})
    assert screen(log, "y").candidates == ["other"]
    assert screen(log, "y", inputs=["copy", "idle"]).leaks == ["copy"]


def test_twins_are_named_apart_from_the_other_channels_left_out():
    log = log_of({"y": noise(0), "a": noise(1), "again": 2 * noise(1), "idle": np.zeros(ROWS)})
    screening = screen(log, "y")
    assert (screening.twins, list(screening.excluded)) == (["again"], ["again", "idle"])


def test_channels_with_their_own_roles_repeat_nothing_but_flow_repeats_velocity():
    speed, velocity = noise(2, 300, 10), noise(3, 5, 0.2)
    columns = {"Ladder pump speed": speed, "Pump 1 speed": speed, "tag": speed}
    columns |= {"Velocity (m/s)": velocity, "Flow (m3/h)": 1800 * velocity}
    assert set(excluded(columns)) == {"tag", "Flow (m3/h)"}


@pytest.mark.parametrize(
    ("speed", "pressure", "gone"),
    [
        (noise(2), 0, {"Pump 2 speed", "Pump 2 pressure (kPa)"}),
        (np.zeros(ROWS), 900, {"Pump 2 speed"}),
        (np.full(ROWS, 300), 900, {"Pump 2 speed"}),
    ],
)
def test_a_pumps_pressure_is_idle_only_if_the_pump_is(speed, pressure, gone):
    columns = {"Pump 2 speed": speed, "Pump 2 pressure (kPa)": noise(3, pressure, 3)}
    assert set(excluded(columns)) == gone


def test_a_counter_is_set_aside_despite_a_restart_or_a_spike():
    rows = np.arange(ROWS, dtype=float)
    spiked = np.where(rows % 300 == 150, 1e5, rows)
    found = excluded({"No": rows, "RECORD": rows % 1200, "hours": spiked, "cycle": rows % 50})
    assert found == dict.fromkeys(["No", "RECORD", "hours"], "A counter: it only ever rises.")


@pytest.mark.parametrize(("value", "message"), [(3.0, "is constant"), (np.nan, "no usable")])
def test_a_target_with_nothing_to_learn_is_refused(value, message):
    with pytest.raises(InputError, match=message):
        screen(log_of({"y": np.full(ROWS, value), "x": noise(0)}), "y")
