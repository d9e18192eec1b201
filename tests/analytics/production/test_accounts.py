from dataclasses import replace
from datetime import datetime

import pandas as pd
import pytest

from analytics.production.accounts import STUDIED, LoggedHours, between, by_day, by_shift, combine
from analytics.studies.production_report.volumes import made_up_of


def steady_log(first, last, zone=None, **rates):
    """Dredging 600 m³ an hour from `first` until `last`, which are in UTC."""
    first, last = pd.Timestamp(first, tz="UTC"), pd.Timestamp(last, tz="UTC")
    rows = []
    for start in pd.date_range(first.floor("h"), last, freq="h", inclusive="left"):
        hours = (min(last, start + pd.Timedelta("1h")) - max(first, start)) / pd.Timedelta("1h")
        local = start.tz_convert(zone)
        identity = {"start": local.isoformat(), "period": f"{local:%Y-%m-%d %H:%M}"}
        per_hour = {"logged_h": 1, "metered_h": 1, "volume_m3": 600, "filled_m3": 0} | rates
        amounts = {name: rate * hours for name, rate in per_hour.items()}
        rows.append(dict.fromkeys(STUDIED) | identity | amounts)
    return LoggedHours(rows, first.timestamp(), last.timestamp())


def volume(*logs):
    return combine(logs)["volume_m3"].sum()


def test_logs_that_meet_within_an_hour_add_up():
    before = steady_log("2026-06-01 10:00", "2026-06-01 12:20")
    assert volume(before, steady_log("2026-06-01 12:20", "2026-06-01 14:00")) == pytest.approx(2400)


def test_time_that_two_logs_share_counts_once():
    short = steady_log("2026-06-01 10:05", "2026-06-01 10:25")
    assert volume(short, short) == pytest.approx(200)
    assert volume(short, steady_log("2026-06-01 09:00", "2026-06-01 12:00")) == pytest.approx(1800)


def test_logs_that_overlap_by_a_minute_lose_none_of_that_hour():
    before = steady_log("2026-06-01 10:00", "2026-06-01 12:31")
    assert volume(before, steady_log("2026-06-01 12:30", "2026-06-01 14:00")) == pytest.approx(2400)


def test_the_same_time_counts_once_whatever_zone_each_log_is_in():
    times = "2026-06-01 10:00", "2026-06-01 12:00"
    assert volume(steady_log(*times, "UTC"), steady_log(*times, "Asia/Shanghai")) == 1200


@pytest.mark.parametrize(
    "worse", [{"metered_h": 0, "volume_m3": float("nan")}, {"volume_m3": 550, "filled_m3": 550}]
)
def test_a_log_without_a_gauge_never_displaces_one_with_it(worse):
    times = "2026-06-01 10:00", "2026-06-01 12:00"
    gauged, other = steady_log(*times), steady_log(*times, **worse)
    assert volume(other, gauged) == volume(gauged, other) == 1200


def test_a_margin_goes_with_the_hours_that_were_estimated():
    vouched = replace(steady_log("2026-06-01 21:00", "2026-06-02 01:00", filled_m3=600), margin=80)
    bare = steady_log("2026-06-02 10:00", "2026-06-02 11:00", filled_m3=600)
    days = by_day(combine([vouched, bare]))
    assert list(days["filled_margin_m3"]) == [60, 20]
    assert list(days["filled_without_margin_m3"]) == [0, 600]
    assert made_up_of(days.iloc[0].fillna(0)).endswith("That estimate is good to about ±60 m³.")
    assert made_up_of(days.iloc[1].fillna(0)).endswith(
        "No margin is known for 600 m³ of the estimate; the rest is good to about ±20 m³."
    )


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
