import numpy as np
import pytest

from analytics.heave.reservoir import random_reservoir


@pytest.mark.parametrize("seed", range(3))
def test_the_spectral_radius_is_the_one_asked_for(seed):
    reservoir = random_reservoir(200, 3, radius=0.9, input_scaling=0.1, leak=1, seed=seed)
    radius = np.abs(np.linalg.eigvals(reservoir.recurrent.toarray())).max()
    assert radius == pytest.approx(0.9, rel=0.01)


@pytest.mark.parametrize("leak", [0.3, 1])
def test_states_follow_the_leaky_update(leak):
    reservoir = random_reservoir(30, 2, radius=0.9, input_scaling=0.5, leak=leak, seed=0)
    inputs = np.random.default_rng(0).standard_normal((20, 2))
    state, dense = np.zeros(30), reservoir.recurrent.toarray()
    for row, ran in zip(inputs, reservoir.run(inputs), strict=True):
        stepped = reservoir.step(state, row)
        drive = reservoir.input_weights @ row + reservoir.bias + dense @ state
        state = (1 - leak) * state + leak * np.tanh(drive)
        assert ran == pytest.approx(state)
        assert stepped == pytest.approx(state)
