from datetime import datetime

import pandas as pd
import pytest

from analytics.production.accounts import ADDITIVE, LoggedHours, between, by_day, by_shift, combine


def steady_log(first, last, zone=None):
    """Dredging 600 m³ an hour from `first` until `last`, which are in UTC."""
    first, last = pd.Timestamp(first, tz="UTC"), pd.Timestamp(last, tz="UTC")
    rows = []
    for start in pd.date_range(first.floor("h"), last, freq="h", inclusive="left"):
        hours = (min(last, start + pd.Timedelta("1h")) - max(first, start)) / pd.Timedelta("1h")
        local = start.tz_convert(zone)
        identity = {"start": local.isoformat(), "period": f"{local:%Y-%m-%d %H:%M}"}
        rows.append(
            dict.fromkeys(ADDITIVE) | identity | {"logged_h": hours, "volume_m3": 600 * hours}
        )
    return LoggedHours(rows, first.timestamp(), last.timestamp() - 8)


def volume(*logs):
    return combine(logs)["volume_m3"].sum()


def test_logs_that_meet_within_an_hour_add_up():
    before = steady_log("2026-06-01 10:00", "2026-06-01 12:20")
    assert volume(before, steady_log("2026-06-01 12:20", "2026-06-01 14:00")) == pytest.approx(2400)


def test_time_that_two_logs_share_counts_once():
    short = steady_log("2026-06-01 10:05", "2026-06-01 10:25")
    assert volume(short, short) == pytest.approx(200)
    assert volume(short, steady_log("2026-06-01 09:00", "2026-06-01 12:00")) == pytest.approx(1800)


def test_the_day_the_clocks_go_back_has_25_hours():
    zone, change = "Europe/Amsterdam", "2026-10-25 01:00"
    logs = [
        steady_log("2026-10-24 22:00", change, zone),
        steady_log(change, "2026-10-25 23:00", zone),
    ]
    assert by_day(combine(logs))[["period", "logged_h"]].values.tolist() == [["2026-10-25", 25]]


def test_what_was_never_known_stays_unknown():
    days = by_day(combine([steady_log("2026-06-01 10:00", "2026-06-01 12:00")]))
    assert days["swings"].isna().all()


def test_a_survey_that_cuts_an_hour_gets_its_share():
    hours = combine([steady_log("2026-06-01 10:00", "2026-06-01 14:00")])
    total = between(hours, datetime(2026, 6, 1, 10, 30), datetime(2026, 6, 2))
    assert total["volume_m3"] == pytest.approx(2100)


def test_shifts_run_past_midnight_and_may_change_within_an_hour():
    shifts = by_shift(
        combine([steady_log("2026-06-01 05:00", "2026-06-01 20:00")]), ["06:30", "18:00"]
    )
    assert shifts[["period", "volume_m3"]].values.tolist() == [
        ["2026-05-31 18:00", 900],
        ["2026-06-01 06:30", 6900],
        ["2026-06-01 18:00", 1200],
    ]
    assert by_shift(combine([]), ["06:00"]).empty
