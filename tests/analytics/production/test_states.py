import numpy as np
import pytest

from analytics.logs.simulator import simulate
from analytics.production.hindsight import reviewed_states
from analytics.production.states import State, clear_water, working_states
from analytics.production.swings import carriage_step, swing_ends

TRUE_STATES = {state.label.lower(): state for state in State} | {"stepping": State.DREDGING}


@pytest.fixture(scope="module")
def run():
    return simulate(24, 3, channels=0, gaps=False)


def only(log, *roles):
    return log.without(channel.name for channel in log.channels if channel.role not in roles)


def test_states_agree_with_the_truth(run):
    true = np.array([TRUE_STATES[state] for state in run.truth.state])
    assert set(true) == set(State)
    assert (reviewed_states(run.log) == true).mean() > 0.98
    assert (working_states(run.log) == true).mean() > 0.93


@pytest.mark.parametrize("judge", [working_states, clear_water])
@pytest.mark.parametrize("cut", [1, 2, 777, 4001])
def test_no_row_is_judged_by_a_later_one(run, judge, cut):
    for log in (run.log, run.dqm_log):
        assert np.array_equal(judge(log.rows(slice(cut))), judge(log)[:cut])


def test_clear_water_holds_no_soil_and_needs_no_gauge(run):
    for roles in (["swing_speed"], ["swing_angle"], ["heading"]):
        clear = clear_water(only(run.log, "flow_velocity", *roles))
        assert clear.mean() > 0.08
        assert run.truth.concentration[clear].mean() < 0.02


@pytest.mark.parametrize("role", ["swing_angle", "heading", "swing_speed", "carriage_travel"])
def test_any_one_of_four_channels_counts_the_swings(run, role):
    assert len(swing_ends(only(run.log, role))) == pytest.approx(run.truth.swings.max(), abs=2)


def test_swings_made_while_the_logger_was_down_are_not_counted(run):
    logged = np.flatnonzero(np.arange(len(run.log)) % 500 < 400)
    seen = np.diff(run.truth.swings.to_numpy()[logged])[np.diff(logged) == 1].sum()
    assert len(swing_ends(run.log.rows(logged))) == pytest.approx(seen, rel=0.025)


def test_a_heading_may_swing_through_north(run):
    log = only(run.log, "heading")
    northerly = (run.log.values("swing_angle") % 360).round()
    ends = swing_ends(log.with_channel(log.channel("heading"), northerly))
    assert len(ends) == pytest.approx(run.truth.swings.max(), abs=2)


def test_a_speed_without_its_direction_counts_no_swings(run):
    log = only(run.log, "swing_speed")
    unsigned = np.abs(log.values("swing_speed"))
    assert swing_ends(log.with_channel(log.channel("swing_speed"), unsigned)) is None


def test_the_step_is_read_from_the_carriage(run):
    assert carriage_step(run.log) == pytest.approx(run.vessel.step, abs=0.02)
