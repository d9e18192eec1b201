from dataclasses import replace

import numpy as np
import pytest

from analytics.errors import InputError
from analytics.logs.clock import Clock
from analytics.logs.log import Channel, Period, log_of

LOG = log_of({"Vacuum (bar)": [-0.5, -0.6, -0.4, -0.5, -0.3]}, time=[0, 8, 16, 400, 408])


def test_a_gap_splits_a_log_into_segments():
    assert LOG.segments() == [slice(0, 3), slice(3, 5)]


def test_a_quantity_is_in_the_standard_unit_while_values_stay_as_logged():
    vacuum = Channel(name="Vacuum (bar)", unit="bar", role="vacuum", scale=-100)
    log = replace(LOG, channels=(vacuum,)).rows(slice(1, 3))
    assert log.quantity("vacuum").tolist() == [60, 40]
    assert log.values("vacuum").tolist() == [-0.6, -0.4]


def test_a_mistyped_channel_gets_a_suggestion():
    with pytest.raises(InputError, match=r'Did you mean: "Vacuum \(bar\)"'):
        LOG.channel("Vacum")


def test_whatever_could_change_a_result_changes_the_fingerprint():
    changed = [
        LOG,
        LOG.rows(slice(1, None)),
        replace(LOG, excluded=(Period(start=0, end=8),)),
        LOG.with_channel(LOG.channels[0], np.zeros(5)),
        LOG.without(LOG.names),
    ]
    assert len({log.fingerprint for log in changed}) == len(changed)


def test_the_repeated_hour_of_a_clock_change_is_told_apart_by_its_offset():
    first = np.datetime64("2026-10-25T00:30:00").astype(float)
    labels = Clock(kind="dates", zone="Europe/Amsterdam").labels(np.array([first, first + 3600]))
    assert labels.tolist() == ["2026-10-25T02:30:00+02:00", "2026-10-25T02:30:00+01:00"]
