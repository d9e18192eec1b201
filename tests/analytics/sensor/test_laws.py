from dataclasses import replace

import numpy as np
import pytest

from analytics.logs.log import Channel
from analytics.sensor.law_fitting import Evidence, fit_law
from analytics.sensor.laws import named_laws
from analytics.sensor.saved import load_sensor


def laws_of(sensor):
    return {law.name: law for law in sensor.committee.own.spec.features.laws if not law.spare}


def test_a_law_recovers_the_density_gain_and_the_delay_of_an_ideal_pump():
    random = np.random.default_rng(0)
    share = random.uniform(0, 3, 3000)
    speed, velocity = 300 + random.normal(0, 15, 3000), 5 + random.normal(0, 0.4, 3000)
    power = 1e-4 * speed**3 * (0.5 + 30 * velocity / speed) * (1 + 0.09 * share)
    law = next(named_laws(["pump1_power", "pump1_speed", "flow_velocity"]))
    inputs, usual, rows = [power, speed, velocity], [2700.0, 300.0, 5.0], np.arange(3000)
    evidence = Evidence.gather(inputs, usual, np.roll(share, 7), 1.0 * rows, np.arange(20.0), rows)
    fitted = fit_law(law, evidence)
    assert (fitted.gain, fitted.delay) == pytest.approx((0.09, 7), rel=0.01)
    assert fitted.excess(inputs, usual) == pytest.approx(0.09 * share, abs=0.003)


def test_a_pressure_rise_is_taken_from_the_outlet_before_or_else_the_vacuum():
    roles = ["vacuum", "ladder_pump_pressure", "pump1_pressure", "pump1_speed"]
    assert [law.signal for law in named_laws(roles)] == [{1: 1, 0: 1}, {2: 1, 1: -1}]


def test_the_fitted_delay_is_the_length_of_pipe_to_the_gauge(sensor, dredger):
    features, vessel = sensor.committee.own.spec.features, dredger.vessel
    metres = laws_of(sensor)["Ladder pump power"].delay * features.usual[features.velocity]
    assert metres == pytest.approx(vessel.gauge_distance - vessel.pumps[0].distance, abs=20)


def test_pump_laws_are_found_where_no_channel_has_a_name(study, training, without_gauge, truth):
    unnamed = replace(training, channels=tuple(Channel(name=name) for name in training.names))
    sensor = load_sensor(study(unnamed, target="Concentration (%)").model)
    found = {sensor.inputs[law.instrument].name for law in laws_of(sensor).values()}
    assert "Pump 1 power (kW)" in found
    assert np.abs(sensor.estimate(without_gauge).estimate - truth).mean() < 1.2


def test_clear_water_takes_out_a_bias_with_no_gauge(sensor, without_gauge, truth):
    biased = without_gauge
    for channel in without_gauge.channels:
        if channel.role and "pump" in channel.role and channel.role.endswith("power"):
            biased = biased.with_channel(channel, 1.03 * biased.values(channel.name))
    shift = sensor.estimate(biased).estimate - sensor.estimate(without_gauge).estimate
    soil = truth > 5
    assert shift[:60][soil[:60]].mean() > 1.5
    assert shift[1500:][soil[1500:]].mean() < 0.5 * shift[:60][soil[:60]].mean()
