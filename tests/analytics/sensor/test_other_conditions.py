"""A sensor on a log that was not kept as its training log was."""

import numpy as np
import pytest

from analytics.logs.channels.readings import measured
from analytics.logs.facts import Facts
from analytics.logs.log import Channel
from analytics.logs.simulator import GaugeFault, simulate
from analytics.sensor.quick import quick_sensor
from analytics.sensor.saved import load_sensor

SETTING = Channel(name="Soil density (t/m3)", unit="t/m³", role="soil_density")


def coverage(estimates, log):
    gauge = measured(log, "concentration")
    return estimates.cover(gauge)[np.isfinite(gauge)].mean()


def with_setting(log, vessel, soil):
    """As the vessel would have logged it, had the crew set these soil densities."""
    factor = (vessel.soil_density - vessel.water_density) / (soil - vessel.water_density)
    for role in ("concentration", "production"):
        log = log.with_channel(log.channel(role), measured(log, role) * factor)
    return log.with_channel(log.with_role("soil_density") or SETTING, soil), factor


@pytest.mark.parametrize("every", [2, 4, 8])
def test_on_a_slower_log_rows_are_flagged_and_the_interval_still_holds(sensor, later, every):
    slower = later.rows(np.arange(0, len(later), every))
    estimates = sensor.estimate(slower)
    assert np.mean(estimates.flag > 0) > 0.7
    assert coverage(estimates, slower) > 0.85


def test_an_instrument_that_contradicts_the_others_is_flagged(sensor, later, truth):
    power = later.channel("pump1_power")
    values = measured(later, power.name)
    # About right on clear water, but falling where soil should raise it.
    water = np.nanquantile(values[values > np.nanmedian(values) / 2], 0.15)
    mirrored = later.with_channel(power, np.minimum(values, 2 * water - values))
    assert np.mean(sensor.estimate(later).flag[truth > 15] > 0) < 0.05
    assert np.mean(sensor.estimate(mirrored).flag[truth > 15] > 0) > 0.5


def test_estimates_follow_the_soil_density_that_the_crew_sets(dredger, training, later, truth):
    def changed_at(row, log, before, after):
        return with_setting(log, dredger.vessel, np.where(np.arange(len(log)) < row, before, after))

    sensor = quick_sensor(changed_at(3000, training, 1.8, 2.0)[0], Facts(), [])
    log, factor = changed_at(2000, later, 2.65, 1.7)
    estimate = sensor.estimate(log.without([log.channel("concentration").name])).estimate
    for rows in (slice(2000), slice(2000, None)):
        assert estimate[rows].sum() == pytest.approx((truth * factor)[rows].sum(), rel=0.02)


def test_soil_that_a_sudden_stop_leaves_at_the_gauge_is_still_read(sensor, later, truth, spoil):
    stop = int(np.flatnonzero(np.convolve(truth > 15, np.ones(30))[: len(truth)] == 30)[0])
    for channel in later.channels:
        if channel.role and channel.role.endswith(("speed", "power", "flow", "velocity")):
            later = spoil(later, channel.name, slice(stop, stop + 400), 0.0)
    estimate = sensor.estimate(later).estimate
    assert estimate[stop + 2 : stop + 8] == pytest.approx(truth[stop], abs=6)
    assert abs(estimate[stop + 350]) < 0.5


@pytest.mark.parametrize("kind", ["offset", "drift"])
def test_a_gauge_that_was_wrong_throughout_is_corrected_and_learnt_from(study, kind):
    run = simulate(16, seed=35, faults=[GaugeFault(kind, 0, 16, 0.04)])
    output = study(run.log)
    error = load_sensor(output.model).estimate(run.log).estimate - run.truth["concentration"]
    assert abs(error.mean()) < 0.3
    assert any("taken off before training" in finding for finding in output.result.findings)


def test_a_few_minutes_of_testing_never_make_a_sensor_fit_for_use(study, training):
    assert study(training.rows(slice(500))).result.findings[0].startswith("Indicative")


def test_a_gauge_that_is_held_between_samples_is_learnt_from_its_samples(study, dredger):
    log = dredger.log.without(["TAG_1207"])
    sampled = np.arange(len(log)) // 20 * 20
    for role in ("mixture_density", "concentration", "production"):
        log = log.with_channel(log.channel(role), log.values(role)[sampled])
    output = study(log)
    error = load_sensor(output.model).estimate(log).estimate - dredger.truth["concentration"]
    assert output.result.headline["mae"] < 1
    assert error.abs().mean() < 1


def test_without_its_flow_meter_the_interval_allows_for_another_line(study):
    log = simulate(48, 101, step=6).log
    training, later = log.rows(slice(len(log) // 2)), log.rows(slice(len(log) // 2, None))
    blind = later.without(c.name for c in later.channels if c.role in ("flow", "flow_velocity"))
    wanted = measured(later, "concentration")
    covered = load_sensor(study(training).model).estimate(blind).cover(wanted)
    assert covered[np.isfinite(wanted)].mean() > 0.87
