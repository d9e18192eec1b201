import numpy as np
from numpy import nan

from analytics import series


def test_the_usual_step_passes_over_gaps_and_repeated_stamps():
    assert series.usual_step(np.array([0, 0, 0, 0, 8, 16, 500.0])) == 8
    assert series.usual_step(np.array([3.0])) == 1


def test_runs_reach_both_ends():
    assert series.runs(np.array([1, 1, 0, 1], dtype=bool)) == [slice(0, 2), slice(3, 4)]


def test_runs_of_equal_values():
    values = np.array([5, 5, 5, nan, nan, 7])
    assert series.run_starts(values).tolist() == [0, 3, 4, 5]
    assert series.run_lengths(values).tolist() == [3, 1, 1, 1]
    assert series.run_lengths(values[:0]).tolist() == []


def test_a_hole_is_crossed_by_time_where_it_is_given():
    values = np.array([0, nan, 4])
    assert series.interpolated(values)[1] == 2
    assert series.interpolated(values, np.array([0, 1, 4.0]))[1] == 1
