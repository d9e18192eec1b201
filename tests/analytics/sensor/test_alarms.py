import numpy as np
import pytest

from analytics.sensor.alarms import flow_margin, gauge_agreement, input_health
from analytics.sensor.blend import Estimates
from analytics.sensor.opinions import FLAGS

TIME = np.arange(0.0, 3600, 10)


def steady(rows=TIME.size, flag=0):
    estimate = np.full(rows, 20.0)
    return Estimates(estimate, estimate - 2, estimate + 2, np.full(rows, flag))


def ending(usual, last, rows):
    return np.where(np.arange(len(TIME)) < len(TIME) - rows, usual, last)


@pytest.mark.parametrize(
    ("reading", "rows", "state"),
    [(90, 1, "ok"), (30, 45, "ok"), (22.5, 360, "ok"), (24, 80, "alarm"), (np.nan, 90, "alarm")],
)
def test_the_gauge_must_be_far_off_for_most_of_a_quarter_hour(reading, rows, state):
    assert gauge_agreement(TIME, ending(20.0, reading, rows), steady(), "%").state == state


def test_the_first_rows_raise_no_alarm():
    assert gauge_agreement(TIME[:20], np.full(20, 50.0), steady(20), "%").state == "unknown"
    assert flow_margin(TIME[:1], np.array([2.0]), 4).state == "unknown"


def test_a_slow_logger_is_judged_on_its_last_few_rows():
    assert gauge_agreement(60 * TIME, ending(20.0, 30, 6), steady(), "%").state == "alarm"


@pytest.mark.parametrize(
    ("velocity", "rows", "word"),
    [
        (2, 3, "clear"),
        (4.5, 12, "clear"),
        (4.3, 12, "near"),
        (3.9, 12, "below"),
        (0, 12, "stopped"),
    ],
)
def test_the_flow_is_judged_on_two_minutes_against_a_tenth_above_deposit(velocity, rows, word):
    check = flow_margin(TIME, ending(5.0, velocity, rows), 4)
    assert word in check.title
    assert (check.state == "alarm") == (word in ("near", "below"))


def test_flagged_rows_are_a_warning_that_names_the_flag():
    assert input_health(TIME, steady()).state == "ok"
    assert "input frozen" in input_health(TIME, steady(flag=FLAGS.index("input frozen"))).text
