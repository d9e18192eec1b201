import numpy as np

from analytics.logs.cleaning.readings import measured
from analytics.logs.cleaning.recipe import Cleaning
from analytics.logs.log import log_of


def test_a_row_depends_only_on_itself_and_its_history():
    rng = np.random.default_rng(0)
    values = rng.normal(50, 1, 400)
    for bad in (np.nan, -9999, 300):
        values[rng.choice(400, 12)] = bad
    log = log_of({"x": values}, np.cumsum(rng.choice([1, 60], 400, p=[0.98, 0.02])))
    cleaning = Cleaning.model_validate_json(Cleaning.fit(log, ["x"]).model_dump_json())
    recent = [log.rows(slice(max(0, row - cleaning.history), row + 1)) for row in range(400)]
    np.testing.assert_array_equal([cleaning.apply(p)[-1] for p in recent], cleaning.apply(log))


def test_a_spike_goes_a_step_survives_and_a_long_hole_splits_the_log():
    values = np.random.default_rng(0).normal(10, 0.1, 300)
    cleaning = Cleaning.fit(log_of({"x": values}), ["x"])
    values[50], values[100:], values[200:220] = 90, 40, np.nan
    log = log_of({"x": values})
    cleaned = cleaning.apply(log)
    assert cleaned[50] == cleaned[49]
    assert (cleaned[101:206] == 40).all()
    assert cleaning.segments(log, cleaned) == [slice(0, 206), slice(220, 300)]


def test_9999_is_a_sentinel_only_far_from_the_readings():
    log = log_of({"a": [9000, 9999, 11000, 9500], "b": [1, 9999, 2, 3]})
    assert measured(log, "a")[1] == 9999
    assert np.isnan(measured(log, "b")[1])
