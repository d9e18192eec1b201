import numpy as np

from analytics.logs.channels.understand import understand
from analytics.logs.cleaning.quality import channel_quality, frozen_runs
from analytics.logs.cleaning.recipe import Cleaning
from analytics.logs.log import log_of


def test_each_fault_is_counted_once_under_its_own_name():
    values = np.random.default_rng(0).normal(30, 0.2, 1000)
    values[100:110], values[200:202], values[300:303], values[400] = np.nan, -9999, 900, 80
    values[600:700] = 30
    log = understand(log_of({"Cutter speed (rpm)": values}))
    cleaning = Cleaning.fit(log, log.names)
    found = channel_quality(log, cleaning, cleaning.stages(log, log.names[0]))
    assert (found.missing, found.sentinels, found.out_of_range, found.spikes) == (10, 2, 3, 1)
    assert (found.repaired, found.unrepaired, found.constant) == (12, 4, False)
    assert [(period.start, period.end) for period in found.frozen] == [(601, 700)]


def test_a_stop_at_zero_and_a_coarse_slow_channel_are_not_frozen():
    stopped = np.random.default_rng(0).normal(30, 1, 1000)
    stopped[400:700] = 0
    assert frozen_runs(stopped) == []
    assert frozen_runs(np.arange(5000.0) // 100 + 1) == []
