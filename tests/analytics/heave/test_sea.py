import numpy as np
import pytest
from scipy.signal import welch

from analytics.heave.sea import dominant_period, sea_state, spectrum
from analytics.heave.simulator import simulated_heave, with_spikes


def test_the_spectrum_agrees_with_scipy():
    heave = simulated_heave(600, 2)
    frequency, density = spectrum(heave, 128)
    expected_frequency, expected = welch(heave, nperseg=128)
    assert frequency == pytest.approx(expected_frequency[1:])
    assert density[:-1] == pytest.approx(expected[1:-1])


def test_a_sine_has_its_own_period_and_a_significant_height_of_four_deviations():
    sea = sea_state(1.5 * np.sin(2 * np.pi * np.arange(4000) / 35), rate=5, period=32)
    assert sea.significant == pytest.approx(4 * 1.5 / 2**0.5, rel=0.01)
    assert sea.peak_period == pytest.approx(7, rel=0.02)
    assert sea.zero_crossing_period == pytest.approx(7, rel=0.01)


def test_dropouts_do_not_change_the_significant_height():
    heave = np.sin(2 * np.pi * np.arange(8000) / 35)
    heave[::3] = heave[2000:4000] = np.nan
    assert sea_state(heave, 5, 35).significant == pytest.approx(4 / 2**0.5, rel=0.02)


@pytest.mark.parametrize("rate", [1, 10, 100])
def test_spikes_tide_and_noise_do_not_move_the_period(rate):
    heave = with_spikes(simulated_heave(900, rate, period=8, noise=0.2))
    tide = np.linspace(0, 3, len(heave))
    assert dominant_period(heave + tide) / rate == pytest.approx(8, rel=0.1)
