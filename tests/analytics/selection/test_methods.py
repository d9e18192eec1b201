import numpy as np
from sklearn.linear_model import Lasso

from analytics.selection.lasso import lasso, standardised
from analytics.selection.mic import mic
from analytics.selection.rrelieff import rrelieff


def test_lasso_weights_equal_scikit_learns():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(500, 30)) + rng.normal(size=(500, 1))
    y = 3 * x[:, 4] - 2 * x[:, 9] + rng.normal(size=500)
    found = lasso(x, y)
    peer = Lasso(found.penalty, tol=1e-12).fit(standardised(x), standardised(y))
    np.testing.assert_allclose(found.weights, peer.coef_, atol=1e-6)
    assert found.chosen[:2] == [4, 9]


def test_mic_is_one_for_functions_and_small_for_independent_data():
    rng = np.random.default_rng(0)
    x = np.linspace(0, 1, 1008)
    line, parabola, sine, noise = mic(
        np.column_stack([x, (x - 0.5) ** 2, np.sin(6 * np.pi * x), rng.random(1008)]), x
    )
    assert min(line, parabola, sine) > 0.97
    assert noise < 0.18


def test_rrelieff_finds_a_pair_that_matters_only_together():
    x = np.random.default_rng(0).uniform(-1, 1, (800, 8))
    assert set(np.argsort(-rrelieff(x, x[:, 2] * x[:, 5]))[:2]) == {2, 5}
