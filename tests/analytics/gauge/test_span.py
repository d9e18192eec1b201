"""A gauge that reads clear water rightly, but for a time too much or too little of the soil."""

import numpy as np
import pytest

from analytics.gauge.faults import check_gauge, find_faults
from analytics.gauge.misstated import misstated_volumes
from analytics.logs.facts import Facts
from analytics.logs.simulator import GaugeFault
from analytics.sensor.correction import with_errors_taken_off
from analytics.sensor.lesson import gauge_faults, healthy
from analytics.studies import gauge_check, production
from analytics.studies.fit import StudyData
from analytics.studies.local import run_study
from tests.analytics.gauge.test_faults import changed, day, hours


def result(study, log, **options):
    return run_study(study.STUDY, StudyData(log), study.STUDY.options(**options)).result


def from_noon(log, role, change):
    return changed(log, role, lambda x: np.where(np.arange(len(x)) > len(x) / 2, change(x), x))


@pytest.mark.parametrize("few_channels", [False, True])
@pytest.mark.parametrize(("start", "end", "size"), [(10, 24, 0.2), (14, 24, -0.15), (6, 9, 0.3)])
def test_a_step_in_the_span_is_timed_sized_and_corrected(start, end, size, few_channels):
    run = day(107, GaugeFault("span", start, end, size))
    log = run.dqm_log if few_channels else run.log
    (found,) = find_faults(log, run.facts)
    assert (found.code, found.span_error) == ("span", pytest.approx(size, abs=0.02))
    assert hours(log, found.start, found.end) == pytest.approx([start, end], abs=0.2)
    if end < 24 or (size >= 0.2 and not few_channels):
        volume = result(production, log, **run.facts.model_dump()).headline["volume_m3"]
        assert volume == pytest.approx(np.ptp(run.truth.volume), rel=0.01)


def test_a_recalibration_that_moves_zero_and_span_has_the_cubic_metres_of_each():
    span, offset = GaugeFault("span", 11, 24, 0.2), GaugeFault("offset", 11, 24, 0.02)
    logs = [day(107, *faults).log for faults in ([], [span], [span, offset])]
    added = np.diff([np.nansum(log.quantity("production")) * 8 / 3600 for log in logs])
    check = check_gauge(logs[-1], Facts())
    found = dict(
        zip((f.code for f in check.faults), misstated_volumes(logs[-1], check), strict=True)
    )
    assert found == pytest.approx({"span": added[0], "offset": added[1]}, rel=0.06)


def test_the_pumps_power_shows_a_span_that_was_wrong_until_it_was_mended():
    log = day(107, GaugeFault("span", 0, 9, 0.25)).log
    checked = result(gauge_check, log)
    (fault,) = checked.tables["faults"]
    assert (fault["hours"], fault["span_percent"]) == pytest.approx((9, 25), rel=0.06)
    assert "shows which span is right" in " ".join(checked.findings)


@pytest.mark.parametrize("study", [gauge_check, production])
def test_without_a_power_both_reports_say_that_the_right_side_is_presumed(study):
    run = day(107, GaugeFault("span", 9, 24, 0.25))
    findings = result(study, run.dqm_log, **run.facts.model_dump()).findings
    assert "cannot tell which side" in " ".join(findings)


@pytest.mark.parametrize(("start", "end"), [(0, 9), (9, 24)])
def test_no_volume_is_altered_on_a_guess_at_the_right_side(start, end):
    run = day(107, GaugeFault("span", start, end, 0.25))
    logged = np.nansum(run.log.quantity("production")) * 8 / 3600
    billed = result(production, run.dqm_log, **run.facts.model_dump()).headline["volume_m3"]
    assert billed == pytest.approx(logged, rel=0.015)


def test_a_logs_first_two_hours_do_not_overrule_all_the_rest():
    run = day(107, GaugeFault("span", 0, 2, 0.25))
    (found,) = find_faults(run.dqm_log, run.facts)
    assert hours(run.log, found.start, found.end) == pytest.approx([0, 2], abs=0.2)


def test_a_sensor_learns_around_a_wrong_span_or_from_its_corrected_readings():
    run = day(107, GaugeFault("span", 10, 24, 0.25))
    faults, late = gauge_faults(run.log, "concentration", Facts()), slice(11 * 450, None)
    assert np.isnan(healthy(run.log, "concentration", faults)[late]).all()
    corrected, _ = with_errors_taken_off(run.log, Facts(), faults)
    assert np.nanmean(corrected.quantity("concentration")[late]) == pytest.approx(
        run.truth.concentration[late].mean(), rel=0.015
    )


@pytest.mark.parametrize(
    ("role", "change"),
    [
        ("flow_velocity", lambda velocity: 0.85 * velocity),
        ("flow_velocity", lambda velocity: 0 * velocity + velocity[2000]),
        ("vacuum", lambda vacuum: 1.2 * vacuum),
        ("pump1_speed", lambda speed: 1.02 * speed),
    ],
)
def test_a_step_in_another_instrument_is_no_span(role, change):
    run = day(107)
    for log in (run.log, run.dqm_log):
        assert find_faults(from_noon(log, role, change), run.facts) == []


def test_a_soil_that_takes_more_power_and_gives_less_head_is_no_span():
    run = day(107)
    log, share = run.log, run.truth.concentration.to_numpy() / 100
    for pump in run.vessel.pumps:
        log = from_noon(log, f"{pump.role}_power", lambda power: power * (1 + 0.14 * share))
        log = from_noon(log, f"{pump.role}_pressure", lambda head: head * (1 - 0.2 * share))
    assert find_faults(log, Facts()) == []


def test_a_concentration_may_step_where_the_soil_density_behind_it_is_not_logged():
    log = day(107, GaugeFault("span", 10, 24, 0.2)).log
    log = log.without([log.channel("mixture_density").name])
    assert [fault.code for fault in find_faults(log, Facts())] == ["span"]
    assert find_faults(log.without([log.channel("soil_density").name]), Facts()) == []
