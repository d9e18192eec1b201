"""Filling, scoring and comparing."""

import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from analytics.logs.channels.readings import measured
from analytics.logs.clock import Clock
from analytics.logs.facts import Facts
from analytics.logs.log import Period
from analytics.logs.simulator import simulate
from analytics.sensor.filling import fill
from analytics.sensor.quick import quick_sensor
from analytics.sensor.saved import load_sensor
from analytics.sensor.scoring import compare, score_log

OUTAGE = slice(1500, 2850)


@pytest.fixture(scope="module")
def outage(later):
    return [Period(start=later.time[OUTAGE][0], end=later.time[OUTAGE][-1])]


@pytest.fixture(scope="module")
def dead(later, spoil):
    for role in ("mixture_density", "concentration", "production"):
        later = spoil(later, role, OUTAGE, np.nan)
    return later


def test_three_filled_hours_come_within_two_percent_of_the_true_volume(sensor, dead, dredger):
    filled = fill(sensor, dead)
    true = dredger.truth["production"].to_numpy()[-len(dead) :]
    assert np.nansum(filled.log.values("production")[OUTAGE]) == pytest.approx(
        true[OUTAGE].sum(), rel=0.02
    )


def test_filled_rows_are_marked_and_good_readings_are_left_alone(sensor, later, outage):
    filled, gauge = fill(sensor, later, faults=outage), measured(later, "concentration")
    assert np.array_equal(filled.estimated, later.within(outage) | np.isnan(gauge))
    assert np.array_equal(filled.values[~filled.estimated], gauge[~filled.estimated])
    assert (filled.lower < filled.values)[filled.estimated].all()


def test_filled_density_concentration_and_production_agree(sensor, dead, dredger):
    log, vessel = fill(sensor, dead).log.rows(OUTAGE), dredger.vessel
    share = log.values("concentration") / 100
    density = vessel.water_density + share * (vessel.soil_density - vessel.water_density)
    assert log.values("mixture_density") == pytest.approx(density, abs=1e-3)
    assert np.nanmedian(np.abs(log.values("production") - share * log.values("flow"))) < 1


@pytest.mark.parametrize("side", [slice(0, OUTAGE.start), slice(OUTAGE.stop, None)])
def test_the_good_readings_on_either_side_pull_the_filling(sensor, later, outage, side):
    channel, values = later.channel("concentration"), later.values("concentration").copy()
    values[side] *= 1.1
    plain, pulled = (
        fill(sensor, log, faults=outage).values[OUTAGE].mean()
        for log in (later, later.with_channel(channel, values))
    )
    assert 1.02 < pulled / plain < 1.08


def test_a_quick_sensor_fills_an_outage_from_the_same_log(dead, outage, truth):
    sensor = quick_sensor(dead, Facts(), outage)
    assert sensor.verdict == "fit for use"
    assert np.abs(fill(sensor, dead, faults=outage).values - truth)[OUTAGE].mean() < 1


def test_only_rows_that_it_did_not_learn_from_are_scored(sensor, dredger, training, later):
    scored, gauge = score_log(sensor, dredger.log), measured(later, "concentration")
    error = sensor.estimate(dredger.log, len(training)).estimate - gauge
    assert scored.rows == sum(day.rows for day in scored.days) == np.isfinite(gauge).sum()
    assert (scored.mae, scored.bias) == pytest.approx((np.nanmean(abs(error)), np.nanmean(error)))
    assert score_log(sensor, training).rows == 0


def test_a_log_without_a_gauge_has_no_score(sensor, without_gauge):
    assert score_log(sensor, without_gauge).mae is None


def test_a_new_version_is_better_only_if_it_wins_on_rows_new_to_both(
    study, training, output, sensor
):
    predictions = pd.read_csv(io.StringIO(output.predictions.to_csv(index=False)))
    crude = load_sensor(study(training.rows(slice(2000)), inputs=["cutter_power"]).model)
    won = compare(crude, training, predictions)
    assert (won.better, won.rows) == (True, len(predictions))
    assert won.new_mae == pytest.approx(output.result.headline["mae"])
    assert not compare(crude, training, predictions.assign(Sensor=99.0)).better
    assert compare(sensor, training, predictions).rows == 0


def test_a_gauge_that_reads_high_is_corrected_and_not_replaced(sensor, later, truth, dredger):
    vessel, hours = dredger.vessel, slice(1500, 2400)
    points = 100 * 0.03 / (vessel.soil_density - vessel.water_density)
    for role, offset in (("mixture_density", 0.03), ("concentration", points)):
        values = later.values(role).copy()
        values[hours] += offset
        later = later.with_channel(later.channel(role), values)
    filled = fill(sensor, later)
    assert filled.corrected[hours].mean() > 0.9
    assert filled.estimated[hours].mean() < 0.05
    assert abs((filled.values - truth)[hours].mean()) < 0.15 * points


def test_the_margin_of_a_filled_volume_holds_the_truth_and_is_narrow(sensor, dead, dredger):
    filled, hours = fill(sensor, dead), dead.step / 3600
    true = dredger.truth["production"].to_numpy()[-len(dead) :][OUTAGE].sum() * hours
    error = np.nansum(filled.log.values("production")[OUTAGE]) * hours - true
    assert abs(error) / true < filled.doubt < 0.03


def test_an_outage_that_takes_an_input_with_it_is_given_no_margin(sensor, dead, spoil):
    assert fill(sensor, spoil(dead, "pump1_power", OUTAGE, np.nan)).doubt is None


def test_a_sensor_of_another_vessel_is_outvoted_by_the_log_itself(sensor):
    other = simulate(14, seed=33)
    outage = [Period(start=other.log.time[OUTAGE][0], end=other.log.time[OUTAGE][-1])]
    truth = other.truth["concentration"].to_numpy()
    assert np.abs(sensor.estimate(other.log).estimate - truth)[OUTAGE].mean() > 2
    assert np.abs(fill(sensor, other.log, faults=outage).values - truth)[OUTAGE].mean() < 1


def test_a_day_of_the_score_begins_at_the_logs_own_midnight(sensor, later):
    # These rows run from 13:20 to midnight in UTC, which is 21:20 to 08:00 in Shanghai.
    log = replace(later, clock=Clock(kind="dates", zone="Asia/Shanghai"))
    _, second = score_log(sensor, log).days
    assert log.clock.stamps(np.array([second.start]))[0].strftime("%H:%M") == "00:00"
