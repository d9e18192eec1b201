import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from analytics.errors import InputError
from analytics.evaluation.splits import blocked_folds, rolling_folds, time_split


def distance(first, second):
    return np.abs(first[:, None] - second).min()


@given(st.integers(500, 900), st.integers(2, 5), st.integers(0, 20), st.floats(0.3, 0.9))
def test_a_whole_gap_parts_every_two_sets(rows, folds, gap, share):
    splits = [*rolling_folds(rows, folds, gap), *blocked_folds(rows, folds, gap)]
    for split in [time_split(rows, share, gap), *splits]:
        assert distance(split.train_rows, split.validation_rows) > gap
        assert distance(split.seen_rows, split.test_rows) > gap
        assert {*split.train_rows, *split.validation_rows} <= set(split.seen_rows)


@pytest.mark.parametrize(("share", "first"), [(0.6, 600), (0.7, 700)])
def test_exactly_the_last_share_is_held_out_whatever_the_gap(share, first):
    assert time_split(1000, share, 0).test == time_split(1000, share, 50).test == (first, 1000)


def test_rolling_folds_learn_only_from_the_past():
    folds = rolling_folds(1000, 4, 10)
    assert [fold.test for fold in folds] == [(200, 400), (400, 600), (600, 800), (800, 1000)]
    assert all(fold.seen_rows.max() < fold.test[0] for fold in folds)


def test_blocked_folds_test_every_row_once():
    tested = np.concatenate([fold.test_rows for fold in blocked_folds(1001, 4, 10)])
    assert tested.tolist() == list(range(1001))


@pytest.mark.parametrize("rows", [0, 1, 30, 90])
def test_a_log_too_short_to_split_is_refused(rows):
    with pytest.raises(InputError, match="too short"):
        time_split(rows, 0.7, 20)
