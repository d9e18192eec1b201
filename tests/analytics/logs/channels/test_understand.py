import numpy as np
import pytest

from analytics.errors import InputError
from analytics.logs.channels.facts import resolve_facts
from analytics.logs.channels.readings import measured
from analytics.logs.channels.roles import read_table
from analytics.logs.channels.understand import Correction, suggest, understand
from analytics.logs.channels.units import pint_factor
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


@pytest.mark.parametrize(
    "columns",
    [
        {"Depth (m)": [20.0] * 50 + [180], "Pump speed (rpm)": [1500.0] * 50 + [2900]},
        {"Density (kg/m3)": [1025.0] * 51, "Velocity (m/s)": np.linspace(-2, 2, 51)},
    ],
)
def test_a_depth_or_a_density_does_not_make_a_dredger(columns):
    log = understand(log_of(columns))
    assert all(np.isfinite(measured(log, name)).all() for name in columns)


def test_a_dredgers_impossible_readings_are_dropped():
    log = understand(log_of({"Cutter RPM": [30] * 51, "Density": [1.2] * 50 + [0]}))
    assert np.isnan(measured(log, "mixture_density")[-1])


def test_a_label_that_the_values_rule_out_becomes_a_question():
    (found,) = suggest(log_of({"Discharge pressure (bar)": [900] * 5}))
    assert found.channel.unit == "kPa"
    assert "labelled bar" in found.question


def test_corrections_set_role_unit_and_sign_and_take_a_role_from_its_holder():
    log = log_of({"Vacuum (kPa)": [50] * 5, "AI_7": [-7] * 5, "Flow": [9000] * 5})
    corrections = {
        "AI_7": Correction(role="vacuum", unit="psi", sign=-1),
        "Flow": Correction(role=""),
        "absent": Correction(role="tide"),
    }
    log = understand(log, corrections)
    assert [channel.role for channel in log.channels] == [None, "vacuum", None]
    assert log.quantity("vacuum")[0] == pytest.approx(48.263, abs=1e-3)


@pytest.mark.parametrize(
    ("correction", "message"),
    [(Correction(role="speed"), "no role"), (Correction(role="vacuum", unit="m"), "cannot be in")],
)
def test_an_impossible_correction_is_refused(correction, message):
    with pytest.raises(InputError, match=message):
        understand(log_of({"x": [1, 2]}), {"x": correction})


def test_dqm_fields_are_in_us_units_and_the_vacuums_is_asked():
    fields = {"slurry_velocity": 6, "slurry_density": 1.3, "ch_depth": 40, "vacuum": 15}
    log = log_of({name: [value] * 5 for name, value in fields.items()})
    assert understand(log).quantity("flow_velocity")[0] == pytest.approx(1.8288)
    assert understand(log).quantity("cutter_depth")[0] == pytest.approx(12.192)
    assert [s.channel.name for s in suggest(log) if s.question] == ["vacuum"]


def test_facts_are_as_given_else_as_the_log_shows_them_else_assumed():
    share, velocity = np.linspace(2, 40, 100), np.linspace(4, 6, 100)
    columns = {"Density": 1.01 + share / 100 * 0.94, "Velocity (m/s)": velocity}
    bare = resolve_facts(understand(log_of(columns)), Facts())
    assert (bare.pipe_diameter, bare.assumed) == (None, ["water_density", "soil_density"])

    columns |= {"Concentration (%)": share, "Flow (m3/h)": velocity * 900 * np.pi * 0.75**2}
    log = understand(log_of(columns))
    shown = resolve_facts(log, Facts())
    assert (shown.pipe_diameter, shown.water_density, shown.soil_density) == (0.75, 1.01, 1.95)
    assert resolve_facts(log, Facts(soil_density=2.1)).soil_density == 2.1
