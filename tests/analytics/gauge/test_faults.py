from dataclasses import replace

import numpy as np
import pytest

from analytics.gauge.faults import check_gauge, find_faults
from analytics.gauge.misstated import misstated_volumes
from analytics.logs.facts import Facts
from analytics.logs.log import Period, log_of
from analytics.logs.simulator import GaugeFault, simulate


def day(seed, *faults, step=8):
    return simulate(24, seed, step=step, channels=0, faults=faults, gaps=False)


def hours(log, *times):
    return [(time - log.time[0]) / 3600 for time in times]


def changed(log, role, change):
    return log.with_channel(log.channel(role), change(log.values(role).copy()))


@pytest.mark.parametrize("seed", range(10))
def test_a_healthy_gauge_raises_no_alarm_with_all_channels_or_with_dqms(seed):
    run = day(seed, step=(8, 2, 10, 30, 60)[seed % 5])
    assert find_faults(run.log, Facts()) == []
    assert find_faults(run.dqm_log, Facts()) == []


def test_weeks_of_changing_soil_and_wearing_pumps_raise_no_alarm():
    assert find_faults(simulate(24 * 20, 4, channels=0).log, Facts()) == []


@pytest.mark.parametrize("few_channels", [False, True])
@pytest.mark.parametrize(
    ("fault", "slack"),
    [
        (GaugeFault("offset", 5, 9, 0.02), 0.2),
        (GaugeFault("offset", 5, 9, -0.01), 0.4),
        (GaugeFault("drift", 5, 15, 0.03), 0.5),
        (GaugeFault("drift", 5, 15, -0.03), 0.5),
        (GaugeFault("frozen", 5, 5.5), 0.01),
        (GaugeFault("dead", 5, 8, 0), 0.01),
        (GaugeFault("dead", 5, 8, np.nan), 0.01),
        (GaugeFault("dead", 5, 8, 0.98), 0.01),
    ],
)
def test_each_fault_is_named_and_timed(fault, slack, few_channels):
    run = day(1, fault)
    (found,) = find_faults(run.dqm_log if few_channels else run.log, run.facts)
    assert found.code == fault.kind
    assert hours(run.log, found.start, found.end) == pytest.approx(
        [fault.start, fault.end], abs=slack
    )
    if not found.is_outage:
        assert found.size == pytest.approx(fault.size, abs=0.003)


@pytest.mark.parametrize("seed", range(4))
def test_a_drift_shows_in_a_log_that_ends_before_it_reaches_fifteen_kilograms(seed):
    log = day(seed, GaugeFault("drift", 4, 14, 0.03)).log
    (found,) = find_faults(log.rows(slice(round(8.9 * 450))), Facts())
    assert found.code == "drift"


@pytest.mark.parametrize(
    "fault",
    [GaugeFault("offset", 5, 9, 0.02), GaugeFault("drift", 5, 15, -0.03), GaugeFault("dead", 5, 8)],
)
def test_the_misstated_volume_is_what_the_fault_changed_in_the_vessels_own_figure(fault):
    healthy, faulty = day(2).log, day(2, fault).log
    shown = np.where(faulty.quantity("mixture_density") > 0, faulty.quantity("production"), 0)
    expected = np.nansum(shown - healthy.quantity("production")) * 8 / 3600
    assert misstated_volumes(faulty, check_gauge(faulty, Facts())) == [
        pytest.approx(expected, rel=0.06)
    ]


def test_the_other_instruments_catch_an_offset_between_two_clear_water_checks():
    clear = check_gauge(day(1).log, Facts()).clear_water
    # A long wait for a check, but not the longest, which are stops.
    wait = np.argsort(clear.start[1:] - clear.end[:-1])[len(clear.start) * 2 // 3]
    start, end = hours(day(1).log, clear.end[wait] + 120, clear.start[wait + 1] - 300)
    (found,) = find_faults(day(1, GaugeFault("offset", start, end, 0.04)).log, Facts())
    assert (found.code, found.evidence) == ("offset", "other instruments")
    assert found.size == pytest.approx(0.04, abs=0.008)


def test_a_gauge_that_holds_its_reading_but_for_noise_is_frozen():
    def hold(density):
        density[2000:2600] = np.random.default_rng(0).normal(1.2, 0.003, 600)
        return density

    log = changed(day(1).log, "mixture_density", hold)
    (found,) = find_faults(log, Facts())
    assert found.code == "frozen"
    assert [found.start, found.end] == pytest.approx(log.time[[2000, 2599]], abs=40)


@pytest.mark.parametrize(
    "habit",
    [
        lambda density: density.round(2),
        lambda density: np.repeat(density[::3], 3),
        lambda density: np.where(density < 1.04, 1.025, density),
    ],
    ids=["coarse", "slow", "low cut-off"],
)
def test_a_gauges_habits_are_not_faults(habit):
    run = day(3)
    assert find_faults(changed(run.dqm_log, "mixture_density", habit), Facts()) == []


@pytest.mark.parametrize("role", ["swing_speed", "vacuum", "pump1_power", "cutter_speed"])
def test_the_failure_of_another_instrument_is_not_blamed_on_the_gauge(role):
    def fail(values):
        values[3000:6000] = 0
        return values

    log = day(1).log
    log = log.without(log.channel(other).name for other in ("swing_angle", "heading"))
    assert find_faults(changed(log, role, fail), Facts()) == []


def test_fresh_water_is_an_offset_only_if_the_water_is_said_to_be_salt():
    run = next(run for seed in range(20) if (run := day(seed)).vessel.water_density == 1)
    assert check_gauge(run.dqm_log, Facts()).gauge.water[0] == pytest.approx(1, abs=0.001)
    (found,) = find_faults(run.dqm_log, Facts(water_density=1.025))
    assert found.size == pytest.approx(-0.025, abs=0.001)


def test_a_gauge_that_is_switched_off_while_stopped_is_not_dead():
    run = day(3)
    stopped = (run.truth.state == "stopped").to_numpy()
    assert stopped.sum() > 100
    log = changed(run.log, "mixture_density", lambda density: np.where(stopped, 0, density))
    assert find_faults(log, Facts()) == []


@pytest.mark.parametrize("seed", range(3))
def test_with_no_swing_logged_offset_water_is_not_a_frozen_gauge(seed):
    log = day(seed, GaugeFault("offset", 3, 21, 0.03)).dqm_log
    faults = find_faults(log.without([log.channel("heading").name]), day(seed).facts)
    assert [fault.code for fault in faults] == ["offset"]


def test_a_period_that_was_ruled_out_is_not_judged():
    log = day(1, GaugeFault("frozen", 5, 6)).log
    ruled_out = Period(start=log.time[0] + 5 * 3600, end=log.time[0] + 6 * 3600)
    assert find_faults(replace(log, excluded=(ruled_out,)), Facts()) == []


def test_a_log_without_a_gauge_has_no_faults():
    assert find_faults(log_of({"level": np.ones(500)}, np.arange(500.0)), Facts()) == []


@pytest.mark.parametrize("every", [20, 75])
def test_a_gauge_that_is_logged_less_often_is_dead_only_when_it_misses_its_turns(every):
    log = day(3, GaugeFault("dead", 5, 8, np.nan)).log
    for role in ("mixture_density", "concentration", "production"):
        log = changed(log, role, lambda x: np.where(np.arange(len(x)) % every, np.nan, x))
    (fault,) = find_faults(log, Facts())
    assert fault.code == "dead"
    assert hours(log, fault.start, fault.end) == pytest.approx([5, 8], abs=0.2)


@pytest.mark.parametrize("few_channels", [False, True])
@pytest.mark.parametrize(
    ("start", "end", "size"),
    [(5, 9, 0.12), (5, 17, 0.3), (0, 24, 0.15), (5, 12, -0.17), (5, 12, -0.3)],
)
def test_an_offset_as_large_as_the_soil_itself_is_measured_in_full(start, end, size, few_channels):
    run = day(3, GaugeFault("offset", start, end, size))
    (found,) = find_faults(run.dqm_log if few_channels else run.log, run.facts)
    assert found.size == pytest.approx(size, abs=0.003)
    assert hours(run.log, found.start, found.end) == pytest.approx([start, end], abs=0.1)


@pytest.mark.parametrize(
    "junk",
    [lambda random: random.normal(0.85, 0.004, 1350), lambda random: random.uniform(0.9, 2, 1350)],
    ids=["low", "erratic"],
)
def test_a_gauge_whose_readings_ignore_the_soil_is_dead_and_not_offset(junk):
    def fail(density):
        density[2250:3600] = junk(np.random.default_rng(0))
        return density

    log = changed(day(1).log, "mixture_density", fail)
    (found,) = find_faults(log, Facts())
    assert found.code == "dead"
    assert hours(log, found.start, found.end) == pytest.approx([5, 8], abs=0.07)


def test_a_gauge_that_grows_noisy_is_not_offset():
    log = day(103, step=10).log
    noise = np.random.default_rng(0).normal(0, 0.02, len(log)) * (np.arange(len(log)) > 11 * 360)
    assert find_faults(changed(log, "mixture_density", lambda x: x + noise), Facts()) == []
