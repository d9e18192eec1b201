import numpy as np
import pytest

from analytics.errors import InputError
from analytics.heave.timing import timing_of
from analytics.logs.log import log_of


def timed(time, rate_hz=None, target=None):
    target = np.ones(len(time)) if target is None else target
    log = log_of({"heave": target}, time)
    timing = timing_of(log, target, rate_hz)
    return timing, timing.advances(log, timing.sample_rows(target))


@pytest.mark.parametrize("seed", range(3))
def test_jitter_is_not_a_gap_and_a_lost_sample_is(seed):
    random = np.random.default_rng(seed)
    slots = np.delete(np.arange(5000), [700, 1500, 1501, *range(3000, 3400)])
    timing, advances = timed(1.7e9 + (slots + random.uniform(-0.2, 0.2, len(slots))) / 12.8)
    assert timing.rate_hz == pytest.approx(12.8, rel=3e-4)
    assert advances[1:].tolist() == np.diff(slots).tolist()


def test_a_clock_coarser_than_the_rows_still_gives_the_rate():
    timing, advances = timed(np.floor(np.arange(3000) / 10))
    assert timing.rate_hz == pytest.approx(10, rel=0.005)
    assert set(advances) == {1}


def test_rows_of_other_instruments_are_not_samples():
    target = np.where(np.arange(900) % 3, np.nan, 1.0)
    timing, advances = timed(np.arange(900) / 3, target=target)
    assert timing.rate_hz == pytest.approx(1)
    assert advances.tolist() == [1] * 300


def test_a_given_rate_overrules_a_clock_that_disagrees():
    timing, _ = timed(np.arange(500.0), rate_hz=20)
    assert (timing.rate_hz, timing.clocked) == (20, False)


def test_without_a_clock_the_rate_is_asked_for():
    with pytest.raises(InputError, match="rate_hz"):
        timing_of(log_of({"heave": np.ones(9)}), np.ones(9), None)
