import numpy as np
import pytest
from scipy.signal import lfilter

from analytics.evaluation.bootstrap import gain


def slow_losses(seed, count):
    """Losses whose neighbours correlate at about 0.9."""
    noise = np.random.default_rng(seed).normal(size=(count, 2000))
    return np.abs(lfilter([1], [1, -0.95], noise))


def test_equally_good_models_are_told_apart_about_once_in_twenty():
    gains = [gain(*slow_losses(seed, 2)) for seed in range(200)]
    assert 0.01 <= np.mean([each.is_clear or each.is_clear_loss for each in gains]) <= 0.1


def test_the_luck_of_three_seeds_passes_for_a_gain_about_once_in_twenty():
    luck = np.random.default_rng(0).normal(1, 0.05, size=(400, 2, 3, 1))
    gains = [gain(*pair.repeat(2, axis=2)) for pair in luck]
    assert 0.02 <= np.mean([each.is_clear or each.is_clear_loss for each in gains]) <= 0.08


def test_a_halved_loss_is_a_clear_gain_of_about_half():
    ours, theirs = slow_losses(0, 2)
    found = gain(ours / 2, theirs)
    assert found.is_clear
    assert found.percent(found.low) < 50 < found.percent(found.high) < 100
    assert gain(theirs, ours / 2).is_clear_loss


def test_a_lead_that_rests_on_one_lucky_seed_is_not_clear():
    reference = np.ones(500)
    assert gain(0.9 * reference, reference).is_clear
    lucky = gain(np.outer([0.6, 1.05, 1.05], reference), reference)
    assert lucky.value == pytest.approx(0.1)
    assert not lucky.is_clear


@pytest.mark.parametrize("losses", [np.zeros(50), np.arange(3.0)])
def test_a_model_has_no_gain_over_itself(losses):
    found = gain(losses, losses)
    assert found.low <= 0 <= found.high
