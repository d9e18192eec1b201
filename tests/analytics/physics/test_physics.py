import numpy as np
import pytest

from analytics.physics import cutter, pipeline, pumps, slurry, suction


def test_concentration_and_production_match_the_2016_constructors_exam():
    share = slurry.concentration(1.2, 1.025, 1.8)
    assert share == pytest.approx(0.2258, abs=5e-5)
    assert slurry.production(4.5, share, 0.7) == pytest.approx(1407.8, abs=0.05)
    assert slurry.mixture_density(share, 1.025, 1.8) == pytest.approx(1.2)


def test_cutter_capacity_and_duration_match_the_2016_constructors_exam():
    assert cutter.cutter_capacity(12.0, 1.5, 2.0, pick_up=0.8) == pytest.approx(1728)
    assert slurry.days_to_dredge(6_000_000, 1407.03, 0.65) == pytest.approx(273.35, abs=0.005)


def test_an_offset_of_a_hundredth_misstates_production_by_six_and_a_half_percent():
    true, read = slurry.concentration(np.array([1.18, 1.19]), 1.025, 1.9)
    assert read / true == pytest.approx(1.065, abs=5e-4)


@pytest.mark.parametrize(("solids", "expected"), [(2.65, 5.0), (1.4, 2.3)])
def test_sliding_bed_velocity_matches_wilsons_example(solids, expected):
    assert pipeline.sliding_bed_velocity(0.5, 1.0, solids - 1) == pytest.approx(expected, abs=0.1)


@pytest.mark.parametrize(("diameter", "expected"), [(0.55, 4.45), (0.6, 4.65), (0.65, 4.84)])
def test_shear_layer_velocity_matches_wilsons_case_study(diameter, expected):
    assert pipeline.shear_layer_velocity(diameter, 1.65, 0.012) == pytest.approx(expected, abs=0.01)


def test_deposit_velocity_is_the_smaller_limit():
    assert pipeline.deposit_velocity(0.6, 0.7, 1.0) == pytest.approx(4.65, abs=0.01)
    assert pipeline.deposit_velocity(0.6, 0.1, 1.0) < 1.5


def test_still_water_presses_on_a_submerged_pump_with_its_depth():
    assert suction.vacuum(1.0, 0.0, 15.0, 10.0, 1.0, 2.0) == pytest.approx(-98.1)


def test_vacuum_adds_the_lift_of_the_solids_to_the_losses():
    assert suction.vacuum(1.2, 5.0, 10.0, 0.0, 1.0, 2.0) == pytest.approx(0.2 * 98.1 + 30)


def test_pumps_keep_the_affinity_laws():
    assert pumps.head(0.5, 0.5, 80, 0.2) == pytest.approx(pumps.head(1.0, 1.0, 80, 0.2) / 4)
    assert pumps.head(1.0, 1.2, 80, 0.2) < pumps.head(1.0, 1.0, 80, 0.2)
    assert pumps.shaft_power(1.2, 0.5, 0.5, 4000) == pytest.approx(1.2 * 4000 / 8)
    assert pumps.pressure_rise(1.0, 10.0) == pytest.approx(98.1)


def test_transport_delay_follows_the_velocity():
    time = np.arange(200.0)
    travelled = pipeline.travelled(time, np.where(time < 100, 5.0, 2.5))
    delay = time - pipeline.downstream(time, travelled, 50)
    assert delay[[50, 150]] == pytest.approx([10, 20])
