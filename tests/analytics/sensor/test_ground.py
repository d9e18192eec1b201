from dataclasses import replace

import numpy as np
import pytest

from analytics.logs.facts import Facts
from analytics.logs.simulator import process, simulate
from analytics.sensor import lesson
from analytics.sensor.quick import quick_sensor

# In the simulator a pump loses a quarter of drag × concentration of its head.
SILT, GRAVEL = 0.4, 2.8


def dredged_in(drag, seed):
    survey = process.survey_ground

    def of_one_soil(*arguments):
        ground = survey(*arguments)
        return replace(ground, drag=np.full_like(ground.drag, drag))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(process, "survey_ground", of_one_soil)
        return simulate(12, seed, vessel=5)


@pytest.fixture(scope="module")
def gravel():
    return dredged_in(GRAVEL, 40)


@pytest.fixture(scope="module")
def silt():
    return dredged_in(SILT, 41)


def volume_error(sensor, run):
    flow, true = run.log.values("flow"), run.truth["concentration"].to_numpy()
    rows = (flow > 0) & (flow < 1e5)
    return sensor.estimate(run.log).estimate[rows] @ flow[rows] / (true[rows] @ flow[rows]) - 1


def test_a_sensor_that_has_seen_one_soil_meters_another(gravel, silt, monkeypatch):
    error = volume_error(quick_sensor(gravel.log, Facts(), []), silt)
    assert abs(error) < 0.015
    monkeypatch.setattr(lesson, "on_other_ground", lambda design, *_: design)
    assert abs(error) < 0.75 * abs(volume_error(quick_sensor(gravel.log, Facts(), []), silt))


@pytest.mark.parametrize(("soil", "kind"), [("silt", "Easy"), ("gravel", "Heavy")])
def test_the_report_names_the_one_kind_of_ground_that_a_log_is_in(request, study, soil, kind):
    result = study(request.getfixturevalue(soil).log).result
    hours = {row["ground"]: row["training_hours"] for row in result.tables["grounds"]}
    assert hours[kind] > 0.9 * sum(hours.values())
    assert any(f"in {kind.lower()} ground" in finding for finding in result.findings)


def test_no_estimate_is_far_thinner_than_water(sensor, without_gauge):
    assert sensor.estimate(without_gauge).estimate.min() > -2.5
