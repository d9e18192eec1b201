import numpy as np
import pytest

from analytics.heave.published import EchoSettings, compare, low_pass
from analytics.progress import silent

TIME = np.arange(1000) / 100


def test_the_filter_keeps_what_is_below_15_hz_and_nothing_above():
    slow, fast = np.sin(2 * np.pi * 14 * TIME), np.sin(2 * np.pi * 16 * TIME)
    assert low_pass(slow + fast, 100) == pytest.approx(slow, abs=1e-9)
    assert low_pass(slow + fast, 25) == pytest.approx(slow + fast)


def test_every_model_learns_a_sine_one_step_ahead():
    values = 0.5 + 0.5 * np.sin(2 * np.pi * 3.1 * TIME)
    compared = compare(values, 700, EchoSettings(units=50), 0, silent)
    assert list(compared.estimates) == ["AR", "ESN", "corr-ESN", "BP", "ELM"]
    for estimate in compared.estimates.values():
        assert estimate[700:] == pytest.approx(values[700:], abs=2e-3)


def test_no_model_sees_the_sample_that_it_estimates():
    values = np.random.default_rng(0).random(1000)
    for estimate in compare(values, 700, EchoSettings(units=50), 0, silent).estimates.values():
        assert np.std(estimate[700:] - values[700:]) > 0.95 * values[700:].std()
