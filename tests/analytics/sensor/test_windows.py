import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from analytics.sensor.windows import Recent, Trail, rows_since


@given(st.integers(0, 1000), st.integers(0, 5), st.integers(1, 6))
def test_a_window_of_whole_rows_is_a_shifted_rolling_mean(seed, near, length):
    values = np.random.default_rng(seed).normal(size=40)
    edges = np.array([2.0 * near]), np.array([2.0 * (near + length)])
    means = Trail(np.full(40, 2.0), np.arange(12, 40), *edges).means(values)
    assert means[:, 0] == pytest.approx(pd.Series(values).rolling(length).mean().shift(near)[12:])


def test_a_fixed_distance_is_more_rows_back_when_the_flow_is_slow():
    row_numbers = np.arange(100.0)
    metres = np.where(row_numbers < 50, 4.0, 2.0)
    seen = Trail(metres, np.array([40, 90]), np.array([20.0]), np.array([22.0])).means(row_numbers)
    assert seen[:, 0] == pytest.approx([40 - 5, 90 - 10])


def test_recent_sums_go_by_time_and_not_by_rows():
    time = np.array([0.0, 1, 2, 10, 11])
    assert Recent(time, np.arange(5), 2).sums(np.ones(5)).tolist() == [1, 2, 2, 1, 2]


def test_rows_since_counts_from_the_latest_event():
    events = np.array([False, True, False, False, True])
    assert rows_since(events, np.arange(5)).tolist() == [1, 0, 1, 2, 0]
