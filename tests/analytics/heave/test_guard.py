import numpy as np
import pytest
from scipy.linalg import toeplitz

from analytics.heave.guard import Guard, GuardModel

MEMORY, ORDER = 0.95, 6


def fed(readings):
    """A guard for a first-order process of unit variance, and its verdict on each reading."""
    transition = MEMORY * np.eye(1, ORDER)
    prior = toeplitz(MEMORY ** np.arange(ORDER))
    guard = Guard(GuardModel(transition, np.array([[1 - MEMORY**2]]), prior, frozen_after=4))
    verdicts = []
    for reading in readings:
        guard.step([reading])
        verdicts.append(guard.admitted[0])
    return guard, verdicts


def calm(count):
    return np.sin(np.arange(count) / 5).tolist()


def test_sound_readings_enter_the_window_untouched():
    guard, verdicts = fed(calm(30))
    assert all(verdicts)
    assert guard.window.tolist() == calm(30)[: -ORDER - 1 : -1]


@pytest.mark.parametrize("fault", [np.nan, np.inf, 7.0, -9999.0, 1e300])
def test_a_bad_reading_becomes_its_expectation_given_both_neighbours(fault):
    guard, verdicts = fed([0.1, 0.3, 0.5, fault, 0.9])
    assert verdicts == [True, True, True, False, True]
    assert guard.window[1] == pytest.approx(MEMORY * (0.5 + 0.9) / (1 + MEMORY**2))


def test_a_repeated_filler_is_never_admitted():
    _, verdicts = fed([*calm(20), *[-9999.0] * 500, 0.2])
    assert not any(verdicts[20:-1])
    assert verdicts[-1]


def test_a_frozen_sensor_is_noticed():
    _, verdicts = fed([*calm(20), *[calm(20)[-1]] * 10])
    assert not any(verdicts[-6:])


def test_a_lasting_jump_is_followed_in_the_end():
    _, verdicts = fed([*calm(20), *(np.array(calm(40)) + 12)])
    assert not verdicts[20]
    assert all(verdicts[-25:])
