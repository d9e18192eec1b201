from dataclasses import replace

import numpy as np
import pytest

from analytics.errors import InputError
from analytics.logs.channels.readings import measured
from analytics.logs.channels.understand import understand
from analytics.logs.cleaning.recipe import Cleaning
from analytics.logs.log import Channel, log_of


@pytest.mark.parametrize("seed", range(5))
def test_a_row_depends_only_on_itself_and_its_history(seed):
    rng = np.random.default_rng(seed)
    values = rng.normal(50, 1, 400)
    for bad in (np.nan, -9999, 300):
        values[rng.choice(400, 12)] = bad
    log = understand(
        log_of({"Vacuum": values}, np.cumsum(rng.choice([1, 60], 400, p=[0.98, 0.02])))
    )
    cleaning = Cleaning.model_validate_json(Cleaning.fit(log, ["Vacuum"]).model_dump_json())
    smoothest = cleaning.channels[0].model_copy(update={"smoothing": 5})
    cleaning = cleaning.model_copy(update={"channels": (smoothest,)})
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


def test_the_published_form_interpolates_and_takes_a_centred_mean():
    ramp = np.linspace(20, 60, 81)
    values = ramp.copy()
    values[20], values[50:53] = 100, np.nan
    log = understand(log_of({"Vacuum (kPa)": values}))
    cleaned = Cleaning.fit(log, ["vacuum"], published=True).apply(log)[:, 0]
    np.testing.assert_allclose(cleaned[1:-1], ramp[1:-1], rtol=1e-6)


def logged(name, unit, value):
    log = log_of({name: [value] * 5})
    return understand(replace(log, channels=(Channel(name=name, unit=unit),)))


@pytest.mark.parametrize(
    ("trained", "new", "expected"),
    [
        (("Vacuum", "bar", -0.5), ("Vacuum", "kPa", -40), -0.4),
        (("AI_3", "m", 2), ("AI_3", "ft", 10), 3.048),
        (("Density", "", 1.2), ("Density", "", 1300), 1.3),
        (("Vacuum (bar)", "", -0.5), ("真空度", "kPa", 40), -0.4),
        # An idle pump's small reading must not be taken for another unit.
        (("Pump pressure", "", 900), ("Pump pressure", "", 3), 3),
        (("Pump pressure", "bar", 900), ("Pump pressure", "bar", 3), 3),
    ],
)
def test_a_new_log_is_read_in_the_training_logs_unit(trained, new, expected):
    cleaning = Cleaning.fit(logged(*trained), [trained[0]])
    assert cleaning.apply(logged(*new))[-1, 0] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("new", "message"), [(("Oil", "°F", 140), "trained on °C"), (("Air", "°C", 60), "lacks")]
)
def test_a_channel_that_is_absent_or_cannot_be_converted_is_refused(new, message):
    with pytest.raises(InputError, match=message):
        Cleaning.fit(logged("Oil", "°C", 60), ["Oil"]).apply(logged(*new))
