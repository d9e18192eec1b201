"""A gauge that is sampled every few minutes, and blank or held in between."""

import numpy as np
import pytest

from analytics.gauge.faults import check_gauge, find_faults
from analytics.gauge.metering import meter
from analytics.gauge.misstated import misstated_volumes
from analytics.gauge.reading import read_gauge
from analytics.logs.channels.roles import GAUGE_ROLES
from analytics.logs.facts import Facts
from analytics.logs.simulator import GaugeFault, simulate
from analytics.sensor.lesson import healthy
from analytics.studies.fit import StudyData
from analytics.studies.local import run_study
from analytics.studies.production import STUDY
from tests.analytics.gauge.test_faults import changed, day, hours


def sampled(log, seconds, hold=True):
    turn = (log.time - log.time[0]) // seconds
    latest = np.searchsorted(turn, turn)
    shown = hold | (latest == np.arange(len(log)))
    for role in GAUGE_ROLES:
        log = changed(log, role, lambda values: np.where(shown, values[latest], np.nan))
    return log


@pytest.mark.parametrize("seconds", [24, 60, 180, 300])
def test_a_held_gauge_is_read_and_learnt_as_one_that_is_blank_between_samples(seconds):
    held, blank = (sampled(day(2).log, seconds, hold) for hold in (True, False))
    for read in (
        lambda log: read_gauge(log, Facts()).logged,
        lambda log: healthy(log, "production", []),
    ):
        samples = np.isfinite(read(blank))
        # Where two samples happen to be equal, the second is placed to within a row.
        assert (np.isfinite(read(held)) != samples).sum() < 0.05 * samples.sum()


@pytest.mark.parametrize(("seed", "seconds"), [(0, 60), (2, 180), (4, 300), (6, 300), (3, 600)])
def test_a_held_gauge_raises_no_alarm_and_bills_the_true_volume(seed, seconds):
    run = day(seed)
    log = sampled(run.log, seconds)
    check = check_gauge(log, Facts())
    assert check.faults == []
    volume = meter(log, check).production.sum() * log.step / 3600
    assert volume == pytest.approx(np.ptp(run.truth.volume), rel=0.005)


@pytest.mark.parametrize(("seed", "step"), [(19, 30), (22, 10)])
def test_a_few_unlucky_samples_are_no_offset(seed, step):
    run = simulate(24, seed, step=step, channels=0)
    latest = np.arange(len(run.log)) // (300 // step) * (300 // step)
    assert find_faults(changed(run.log, "mixture_density", lambda x: x[latest]), run.facts) == []


@pytest.mark.parametrize("hold", [True, False])
@pytest.mark.parametrize("fault", [GaugeFault("frozen", 9, 12), GaugeFault("dead", 9, 12, np.nan)])
def test_a_slow_gauges_outage_is_found_and_filled_and_the_rest_is_kept(fault, hold):
    run = day(2, fault)
    log = sampled(run.log, 180, hold)
    (found,) = find_faults(log, Facts())
    assert found.code == fault.kind
    assert hours(log, found.start, found.end) == pytest.approx([9, 12], abs=0.06)
    headline = run_study(STUDY, StudyData(log), STUDY.options()).result.headline
    assert headline["volume_m3"] == pytest.approx(np.ptp(run.truth.volume), rel=0.01)


@pytest.mark.parametrize("seed", range(4))
def test_a_slow_gauges_offset_is_timed_by_the_other_instruments_where_checks_are_few(seed):
    log = sampled(day(seed, GaugeFault("offset", 5, 11, 0.03)).log, 180)
    check = check_gauge(log, Facts())
    (found,) = check.faults
    assert hours(log, found.start, found.end) == pytest.approx([5, 11], abs=0.3)
    added = 0.03 / (check.gauge.soil - check.gauge.water) * check.gauge.flow * 8 / 3600
    expected = np.nansum(added[5 * 450 : 11 * 450])
    assert misstated_volumes(log, check) == [pytest.approx(expected, rel=0.1)]


@pytest.mark.parametrize("step", [1, 8, 30])
@pytest.mark.parametrize("grain", [0.01, 0.05])
def test_a_coarse_gauge_keeps_the_readings_that_it_repeats(step, grain):
    log = day(3, step=step).dqm_log
    log = changed(log, "mixture_density", lambda density: (density / grain).round() * grain)
    kept = np.isfinite(read_gauge(log, Facts()).logged)
    assert kept[log.values("mixture_density") > 0.95].all()


@pytest.mark.parametrize(
    ("seed", "step", "seconds", "grain"),
    [(100, 10, 60, 0.01), (101, 4, 120, 0.02), (102, 8, 8, 0.02)],
)
def test_rounding_is_no_offset_but_does_not_hide_one(seed, step, seconds, grain):
    def faults(*given):
        log = sampled(day(seed, *given, step=step).log, seconds)
        return find_faults(
            changed(log, "mixture_density", lambda x: (x / grain).round() * grain), Facts()
        )

    assert faults() == []
    (found,) = faults(GaugeFault("offset", 5, 11, 2 * grain))
    assert found.size == pytest.approx(2 * grain, abs=0.6 * grain)
