import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analytics.logs.overview import BUCKETS, Overview, Series, write_overview


def overview_of(folder, time, values, impossible=None):
    impossible = np.zeros(len(time), dtype=bool) if impossible is None else impossible
    write_overview(time, [Series("a", values, impossible)], folder / "overview")
    return Overview(folder / "overview")


@pytest.fixture(scope="module")
def noise(tmp_path_factory):
    random = np.random.default_rng(1)
    time = 1.7e9 + np.cumsum(random.choice([0.6, 0.7, 900], 300_000, p=[0.5, 0.4999, 0.0001]))
    values = random.integers(-(10**4), 10**4, len(time)).astype(float)
    return time, values, overview_of(tmp_path_factory.mktemp("noise"), time, values)


@settings(max_examples=60)
@given(st.integers(0, 299_000), st.floats(0.5, 5.5))
def test_any_window_is_small_and_made_of_real_readings_with_its_peaks(noise, first, digits):
    time, values, overview = noise
    rows = slice(first, first + int(10**digits))
    line = overview.line("a", time[rows][0], time[rows][-1])
    drawn = ~np.isnan(line.values)
    assert drawn.sum() <= 8 * BUCKETS + 8
    assert np.array_equal(values[np.searchsorted(time, line.time[drawn])], line.values[drawn])
    assert np.nanmax(line.values) >= values[rows].max()
    assert np.nanmin(line.values) <= values[rows].min()


def test_a_line_breaks_at_the_exact_edges_of_every_gap_and_nowhere_else(noise):
    time, _, overview = noise
    line = overview.line("a", time[0], time[-1])
    breaks = np.flatnonzero(np.isnan(line.values))
    gaps = np.flatnonzero(np.diff(time) > 1)
    assert len(gaps) > 10
    assert np.array_equal(line.time[breaks - 1], time[gaps])
    assert np.array_equal(line.time[breaks + 1], time[gaps + 1])


def test_a_channel_logged_less_often_than_the_rest_is_still_a_line(tmp_path):
    time, values = np.arange(1000.0), np.full(1000, np.nan)
    values[::50] = 1
    assert overview_of(tmp_path, time, values).line("a", 0, 999).values.tolist() == [1] * 20


def test_a_close_zoom_shows_every_row(noise):
    time, values, overview = noise
    assert set(values[1000:1200]) <= set(overview.line("a", time[1000], time[1199]).values)


def test_impossible_readings_stand_apart_and_are_not_lost(tmp_path):
    time, values = np.arange(5.0), np.array([1, 2, -9999, 4, 5.0])
    overview = overview_of(tmp_path, time, values, values < 0)
    assert overview.line("a", 0, 4).values.tolist() == [1, 2, 4, 5]
    assert overview.impossible("a", 0, 4).time.tolist() == [2]
    assert overview.logged("a", slice(1, 4)).tolist() == [2, -9999, 4]


def test_small_moves_of_a_large_number_survive(tmp_path):
    northing = 5_800_000 + np.arange(100) / 100
    overview = overview_of(tmp_path, np.arange(100.0), northing)
    assert np.array_equal(overview.line("a", 0, 99).values, northing)


@pytest.mark.parametrize("values", [[np.nan, np.nan], [np.inf, np.nan]])
def test_an_empty_channel_draws_nothing(tmp_path, values):
    assert not len(overview_of(tmp_path, np.arange(2.0), np.array(values)).line("a", 0, 1).time)


def test_a_sample_does_not_beat_against_a_periodic_channel(tmp_path):
    time = np.arange(100_000.0)
    overview = overview_of(tmp_path, time, np.cos(2 * np.pi * time / 100))
    rows, count = overview.sample(0, time[-1], 1000)
    assert (len(rows), count) == (1000, 100_000)
    assert abs(overview.values("a", rows).mean()) < 0.1
