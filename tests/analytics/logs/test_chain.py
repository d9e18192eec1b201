from dataclasses import replace

import numpy as np
from numpy.testing import assert_array_equal

from analytics.logs.chain import chained
from analytics.logs.log import Channel, Period, log_of

NEWEST = log_of({"a": [5, 6], "b": [7, 8]}, time=[30, 40])


def test_the_newer_log_has_the_say_and_a_channel_that_a_log_lacks_is_blank():
    middle = log_of({"a": [3, -1], "c": [0, 0]}, time=[20, 30])
    covered = log_of({"a": [-1]}, time=[25])
    oldest = replace(log_of({"b": [1, -1]}, time=[0, 22]), excluded=(Period(start=0, end=1),))
    log = chained(NEWEST, [middle, covered, oldest])
    assert (log.names, log.time.tolist()) == (["a", "b"], [0, 20, 30, 40])
    assert_array_equal(log.values("a"), [np.nan, 3, 5, 6])
    assert_array_equal(log.values("b"), [1, np.nan, 7, 8])
    assert log.within(log.excluded).tolist() == [True, False, False, False]
    assert log.data_hash != chained(NEWEST, [middle]).data_hash


def test_a_change_of_header_or_unit_is_followed_only_where_the_role_is_known():
    now = (Channel(name="a", unit="kPa", role="vacuum"), Channel(name="b", unit="m"))
    then = (Channel(name="p", unit="bar", role="vacuum", scale=-100), Channel(name="b", unit="ft"))
    old = replace(log_of({"p": [-0.5], "b": [3]}, time=[0]), channels=then)
    log = chained(replace(NEWEST, channels=now), [old])
    assert_array_equal(log.values("a"), [50, 5, 6])
    assert_array_equal(log.values("b"), [np.nan, 7, 8])
