import numpy as np
import pytest

from analytics.logs.channels.roles import read_table
from analytics.logs.channels.understand import understand
from analytics.logs.channels.units import pint_factor
from analytics.logs.cleaning.readings import measured
from analytics.logs.facts import Facts
from analytics.logs.log import log_of


@pytest.mark.parametrize(
    ("header", "value", "role", "standard"),
    [
        ("Density (t/m3)", 1200, "mixture_density", 1.2),
        ("Mengseldichtheid [kg/m³]", 1200, "mixture_density", 1.2),
        ("Schneidkopfdrehzahl", 30, "cutter_speed", 30),
        ("slurry_velocity_fps", 10, "flow_velocity", 3.048),
        ("水下泵吸入真空(bar)", -0.5, "vacuum", 50),
        ("Pump2DischargePressure (psi)", 100, "pump2_pressure", 689.476),
        ("Cutter depth (yard)", 10, "cutter_depth", 9.144),
        ("1#泥泵轴端封水压力(bar)", 5, None, 5),
        ("Pump 1 seal water pressure (bar)", 5, None, 5),
    ],
)
def test_headers_and_values_give_role_and_unit(header, value, role, standard):
    channel = understand(log_of({header: [value] * 5})).channels[0]
    assert channel.role == role
    assert value * channel.scale == pytest.approx(standard, rel=1e-5)


def test_the_listed_factors_are_pints():
    units = {row["unit"]: row for row in read_table("units.csv")}
    for row in units.values():
        factor = pint_factor(row["pint"], units[row["standard"]]["pint"])
        assert float(row["factor"]) == pytest.approx(factor, rel=1e-6)


def test_production_is_computed_as_in_the_constructors_exam():
    log = log_of({"Density": [1.2] * 3, "Velocity (m/s)": [4.5] * 3})
    log = understand(log, facts=Facts(pipe_diameter=0.7, water_density=1.025, soil_density=1.8))
    assert log.quantity("production")[0] == pytest.approx(1407.8, abs=0.05)


def test_a_stopped_pump_does_not_settle_the_vacuums_sign():
    log = log_of({"Vacuum (bar)": [0.65] * 6 + [-0.4] * 4, "Velocity (m/s)": [0] * 6 + [5] * 4})
    assert understand(log).quantity("vacuum")[-1] == pytest.approx(40)


def test_a_dredgers_ranges_delete_nothing_in_another_plant():
    log = understand(log_of({"Density (t/m3)": [1.5] * 50 + [3.1]}))
    assert np.isfinite(measured(log, "mixture_density")).all()


def test_hours_of_a_dead_gauge_do_not_cost_a_channel_its_role():
    log = log_of({"Concentration (%)": [25.0] * 70 + [-124.2] * 30})
    assert understand(log).channels[0].role == "concentration"
