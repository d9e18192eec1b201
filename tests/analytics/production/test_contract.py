import numpy as np
import pytest

from analytics.production.contract import outlook, survey_difference


def test_the_finish_matches_the_2016_constructors_exam():
    daily = 1407.03 * 24 * 0.65
    assert outlook([daily] * 3, [24] * 3, 72, 6_000_000).days == pytest.approx(273.35, abs=0.005)


def test_the_range_holds_the_true_finish_four_times_in_five():
    random, held = np.random.default_rng(0), 0
    for _ in range(500):
        past, future = random.normal(30_000, 5000, 8), random.normal(30_000, 5000, 40)
        ahead = outlook(past, [24] * 8, 8 * 24, future.sum())
        held += ahead.soonest <= 40 <= ahead.latest
    assert held / 500 == pytest.approx(0.8, abs=0.05)


def test_the_late_end_allows_that_nothing_is_dredged_while_unlogged():
    ahead = outlook([12_000, 12_000, np.nan], [12, 12, 0], 48, 240_000)
    always_logged = outlook([12_000, 12_000], [12, 12], 24, 240_000)
    assert (ahead.days, ahead.latest) == pytest.approx((10, 2 * always_logged.latest))


def test_no_finish_is_foretold_without_progress_and_no_range_from_one_period():
    assert outlook([0, 0], [12, 12], 24, 1000) is None
    assert outlook([12_000], [12], 12, 24_000).soonest is None


def test_a_survey_is_compared_only_with_a_log_that_covers_it():
    assert survey_difference(1000, 1050, 23, 24) == pytest.approx(5)
    assert survey_difference(1000, 500, 12, 24) is None
