from datetime import UTC, datetime, timedelta
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from django.urls import reverse
from django.utils import timezone

from analytics.logs.channels.derive import derive
from analytics.logs.simulator import GaugeFault
from analytics.sensor.quick import quick_sensor
from portal.cli import main
from portal.quota import result_bytes
from portal.sensors import feed
from portal.sensors.models import Feed, LiveRow
from portal.sensors.versions import activate, add_version
from tests.portal.gauged import Api, activated, csv_of, day, model, rows_of

WORKED_OUT = ("concentration", "production", "cumulative_production")


@pytest.fixture
def post(assignment, editor):
    activated(assignment)
    api = Api(assignment.project, editor.user)
    return lambda rows: api.send("post", f"/vessels/{assignment.pk}/live", {"rows": rows})


@pytest.fixture
def shown(assignment, viewer):
    return lambda: viewer.get(reverse("sensors:live", args=[assignment.pk])).text


def test_live_estimates_are_those_of_the_predict_command(post, tmp_path):
    longer_than_its_memory = day(2, hours=8)
    (tmp_path / "model.zip").write_bytes(model())
    (tmp_path / "day.csv").write_bytes(csv_of(longer_than_its_memory))
    paths = [str(tmp_path / name) for name in ("model.zip", "day.csv", "out.csv")]
    main(["predict", *paths[:2], "--out", paths[2]])
    expected = pd.read_csv(paths[2]).fillna({"flag": ""})

    table = pd.read_csv(paths[1], dtype=str, keep_default_na=False)
    rows = table.rename(columns={table.columns[0]: "time"}).to_dict("records")
    cuts = [0, 1, 2, *range(1000, len(rows) - 2, 800), len(rows) - 2, len(rows) - 1, len(rows)]
    batches = [post(rows[start:end]).json()["estimates"] for start, end in pairwise(cuts)]
    live = pd.DataFrame([row for batch in batches for row in batch])
    for column in ("estimate", "lower", "upper"):
        assert live[column].to_numpy() == pytest.approx(expected[column].to_numpy(), abs=1e-6)
    assert list(live["flag"]) == list(expected["flag"])


def test_a_post_that_is_sent_again_changes_nothing(post):
    post(rows_of(day(2), slice(100)))
    again = rows_of(day(2), slice(100, 120))
    assert post(again).json() == post(again).json()
    assert LiveRow.objects.count() == 120


def test_live_rows_count_towards_storage_but_a_running_feed_is_never_cut_off(
    post, project, settings
):
    before = settings.MAX_PROJECT_BYTES = result_bytes(project)
    assert "storage limit" in post(rows_of(day(2), slice(100))).text
    settings.MAX_PROJECT_BYTES *= 100
    post(rows_of(day(2), slice(100)))
    settings.MAX_PROJECT_BYTES = before
    assert post(rows_of(day(2), slice(100, 200))).status_code == 200
    assert result_bytes(project) - before == 200 * 8 * len(Feed.objects.get().headers)


def test_an_offset_gauge_raises_the_alarm_and_a_healthy_one_does_not(post, shown):
    rows = rows_of(day(2, GaugeFault("offset", 2, 5, size=0.08)))
    assert post(rows[:890]).json()["checks"]["gauge"]["state"] == "ok"
    assert "Alarm" not in shown()
    assert post(rows[890:1100]).json()["checks"]["gauge"]["state"] == "alarm"
    assert "Alarm: Gauge and sensor have parted" in shown()


def test_a_dead_gauge_stays_an_alarm_for_longer_than_the_page_shows(post):
    rows = rows_of(day(2, GaugeFault("dead", 0.5, 5)))
    post(rows[:100])
    assert post(rows[1500:1700]).json()["checks"]["gauge"]["title"] == "The gauge is silent"


def test_the_flow_is_watched_once_the_grain_size_is_known(post, shown, project):
    velocity = day(2).log.with_role("flow_velocity").name
    post([row | {velocity: 3.0} for row in rows_of(day(2), slice(50))])
    assert "Enter the grain size in the project" in shown()
    project.grain_size = 0.5
    project.save()
    assert "Alarm: Flow is below the deposit velocity" in shown()


def test_rows_are_stale_when_they_stop_coming_or_are_old(post, shown):
    assert "curl http://testserver/api/vessels/" in shown()
    (row,) = rows_of(day(2), slice(1))
    post([row | {"time": "2001-01-01T00:00:00"}])
    assert "by its own time the newest is" in shown()
    post([row | {"time": datetime.now(UTC).isoformat()}])
    assert "Stale" not in shown()
    LiveRow.objects.update(received_at=timezone.now() - timedelta(minutes=20))
    assert "No row has arrived for 20 minutes" in shown()


def test_a_mistyped_year_does_not_hide_the_rows_after_it(post):
    first, second = rows_of(day(2), slice(2))
    post([first | {"time": "2126-06-02T00:00:00"}])
    assert post([second]).json()["newest"] == "2026-06-02 00:00:08"


def test_the_hour_that_a_clock_change_repeats_is_kept_twice(post, assignment):
    activated(assignment, clock=day(2).log.clock.model_copy(update={"zone": "Europe/Amsterdam"}))
    (row,) = rows_of(day(2), slice(1))
    for time in ("02:00:00", "02:59:50", "02:00:00"):
        post([row | {"time": f"2026-10-25T{time}"}])
    first, *_, last = LiveRow.objects.order_by("pk").values_list("time", flat=True)
    assert (LiveRow.objects.count(), last - first) == (3, 3600)


def test_live_rows_are_bounded_in_number_and_age(post, monkeypatch):
    monkeypatch.setattr(feed, "MOST_KEPT_ROWS", 30)
    post(rows_of(day(2), slice(50)))
    assert sorted(LiveRow.objects.values_list("time", flat=True)) == list(day(2).log.time[20:50])
    feed.prune_feeds()
    assert LiveRow.objects.count() == 30
    LiveRow.objects.update(received_at=timezone.now() - timedelta(days=8))
    feed.prune_feeds()
    assert not Feed.objects.exists()


@pytest.mark.parametrize(
    ("spoil", "status", "reason"),
    [
        (lambda a, b: [b, a], 400, "Row 2 is no later"),
        (lambda a, b: [a, b | {"time": "noon"}], 400, '"noon" is not a time'),
        (lambda a, b: [a | {"time": "0001-01-02"}], 400, "not dated between"),
        (lambda a, b: [a | {"Concentration (%)": "12,5"}], 400, "not a number"),
        (lambda a, b: [{"time": a["time"], "x": 1}], 400, "none of the channels"),
        (lambda a, b: [{"x": 1}], 422, "rows.0.time: Field required"),
        (lambda a, b: [{"time": 1}] * 5001, 422, "at most 5000"),
        (lambda a, b: [a] * 4000, 413, "Send less at a time"),
    ],
)
def test_bad_rows_are_refused_whole_with_the_cause(post, spoil, status, reason):
    response = post(spoil(*rows_of(day(2), slice(2))))
    assert response.status_code == status
    assert reason in response.json()["detail"]
    assert not LiveRow.objects.exists()


def test_a_posted_density_is_shown_as_the_concentration_that_the_sensor_learnt(post, assignment):
    logged = day(1).log.without(c.name for c in day(1).log.channels if c.role in WORKED_OUT)
    sensor = quick_sensor(derive(logged, day(1).facts), day(1).facts, [])
    activate(add_version(assignment, sensor.to_bytes(), None), None)
    rows = [{name: row[name] for name in ["time", *logged.names]} for row in rows_of(day(2))[:300]]
    assert post(rows).json()["checks"]["gauge"]["state"] == "ok"
    shown = np.array(LiveRow.objects.order_by("time").values_list("gauge", flat=True), dtype=float)
    assert np.nanmedian(np.abs(shown - day(2).log.values("concentration")[:300])) < 0.1
