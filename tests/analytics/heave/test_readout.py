import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import Ridge

from analytics.heave.readout import Readout


def problem(seed, outliers=0.1):
    random = np.random.default_rng(seed)
    features = random.standard_normal((300, 8))
    truth = random.standard_normal((8, 2))
    targets = features @ truth + 0.05 * random.standard_normal((300, 2))
    targets[random.random(targets.shape) < outliers] += 5
    return features, targets, truth


def test_ridge_agrees_with_scikit_learn():
    features, targets, _ = problem(0)
    expected = Ridge(alpha=3, fit_intercept=False).fit(features, targets).coef_.T
    assert Readout(features, targets, 3).ridge == pytest.approx(expected)


@given(st.integers(0, 1000), st.floats(0.02, 10), st.sampled_from([1e-6, 1e-2, 10]))
def test_the_objective_never_falls(seed, width, penalty):
    features, targets, _ = problem(seed)
    fit = Readout(features, targets, penalty).correntropy(width, iterations=30)
    assert np.diff(fit.objective, axis=0).min() > -1e-9


def test_the_reported_objective_is_the_published_one_less_a_constant():
    features, targets, _ = problem(1)
    fit = Readout(features, targets, 0.1).correntropy(0.5)
    kernel = np.exp(-((targets - features @ fit.weights) ** 2) / 0.5)
    published = 0.5 * kernel.sum(axis=0) - 0.1 * np.sum(fit.weights**2, axis=0)
    assert fit.objective[-1] + 0.5 * len(targets) == pytest.approx(published)


def test_a_very_wide_kernel_gives_the_ridge_solution():
    features, targets, _ = problem(2)
    expected = Ridge(alpha=0.1, fit_intercept=False).fit(features, targets).coef_.T
    readout = Readout(features, targets, 0.1)
    assert readout.correntropy(1e6).weights == pytest.approx(expected, abs=1e-9)
    assert readout.correntropy(1.0).weights != pytest.approx(expected, abs=1e-2)


def test_it_ends_where_repeated_weighted_ridge_solves_do():
    features, targets, _ = problem(3)
    target, kernel = targets[:, 0], np.ones(len(targets))
    for _ in range(50):
        ridge = Ridge(alpha=0.1, fit_intercept=False).fit(features, target, sample_weight=kernel)
        kernel = np.exp(-((target - ridge.predict(features)) ** 2) / 0.5)
    fit = Readout(features, targets, 0.1).correntropy(0.5, tolerance=1e-12)
    assert fit.weights[:, 0] == pytest.approx(ridge.coef_, abs=1e-6)


def test_outliers_pull_ridge_but_not_correntropy():
    features, targets, truth = problem(4)
    readout = Readout(features, targets, 1e-6)
    assert np.abs(readout.correntropy(0.5).weights - truth).max() < 0.015
    assert np.abs(readout.ridge - truth).max() > 0.1
