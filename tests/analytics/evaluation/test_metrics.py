import numpy as np
import pytest
from sklearn import metrics

from analytics.evaluation.metrics import add_metrics_table, score
from analytics.results.result import Result


def test_scores_are_those_of_scikit_learn_on_the_measured_rows():
    measured, estimate = np.random.default_rng(0).normal(size=(2, 200))
    scores = score(np.append(measured, np.nan), np.append(estimate, 9))
    assert scores == pytest.approx(
        (
            metrics.mean_absolute_error(measured, estimate),
            metrics.mean_squared_error(measured, estimate),
            metrics.root_mean_squared_error(measured, estimate),
            metrics.r2_score(measured, estimate),
        )
    )


def test_a_constant_target_has_no_r2():
    assert np.isnan(score(np.full(7, 0.1), np.zeros(7)).r2)


def test_the_table_shows_the_first_seed_beside_the_mean_of_all():
    result, measured = Result(title=""), np.arange(4.0)
    add_metrics_table(result, measured, {"Net": np.array([measured + 1, measured + 3])})
    (row,) = result.tables["metrics"]
    assert (row["mae"], row["mae_mean"], row["mae_spread"]) == pytest.approx((1, 2, 2**0.5))
