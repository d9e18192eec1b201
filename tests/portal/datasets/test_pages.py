import pytest
from django.urls import reverse

from analytics.logs.clock import Clock
from portal.datasets import logs
from portal.datasets.moments import moment_text, parse_moment
from portal.datasets.survey import STRETCH_ROWS
from portal.datasets.urls import urlpatterns

DENSITY = "Mixture density (t/m3)"
READING = ["detail", "channels", "quality", "explorer", "lines", "statistics", "file", "original"]
OF_A_FILE = ["file", "chunk", "answer", "original", "remove_file", "restore_file"]


def url(name, thing):
    return reverse(f"datasets:{name}", args=[thing.pk])


def test_members_read_editors_change_and_outsiders_find_nothing(
    log, owner, editor, viewer, outsider, client
):
    things = dict.fromkeys(OF_A_FILE, log.files.get()) | {"upload": log.assignment}
    things["lift"] = logs.exclude(log, log.current.start, log.current.start, "", editor.user)
    for name in (pattern.name for pattern in urlpatterns):
        address = url(name, things.get(name, log)) + "?channel=Tag+7"
        assert client.get(address).url.startswith(reverse("accounts:sign_in")), name
        assert outsider.post(address).status_code == 404, name
        if name in READING:
            statuses = [each.get(address).status_code for each in (owner, editor, viewer, outsider)]
            assert statuses == [200, 200, 200, 404], name
        if name not in READING or name in ("file", "channels"):
            assert viewer.post(address).status_code in (403, 404), name


def test_a_deleted_log_is_gone_with_its_files(log, editor):
    editor.post(url("delete", log))
    assert editor.get(url("detail", log)).status_code == 404
    assert editor.get(url("original", log.files.get())).status_code == 404


def test_names_stay_text(empty_log, send, day, editor):
    name = "<a href=x>tag"
    send(empty_log, day(header=f"{name},items,b"), name="<a href=x>.csv")
    pages = [url(page, empty_log) for page in READING[:6]] + [url("file", empty_log.files.get())]
    for address in pages:
        page = editor.get(address, {"channel": name, "across": name, "up": name})
        assert page.status_code == 200
        assert "href=x" in page.text
        assert "<a href=x" not in page.text


def test_unusable_cells_are_shown_with_their_lines(empty_log, send, day, viewer):
    lines = day().split(b"\n")
    lines[4] = lines[4].replace(b"1.21", b"broken")
    send(empty_log, b"\n".join(lines))
    assert "(line 5)" in viewer.get(url("detail", empty_log)).text


def test_a_wrong_correction_is_refused_at_its_field(log, editor):
    page = editor.post(url("file", log.files.get()), {"time_zone": "Mars", "header_line": "-1"})
    assert set(page.context["form"].errors) == {"time_zone", "header_line"}
    assert log.files.get().options == {}


def test_a_channel_is_corrected_only_to_a_unit_that_fits(log, editor, work_off):
    assert 'name="2-role"' in editor.get(url("channel_fields", log), {"header": "Tag 7"}).text
    said = {"2-header": "Tag 7", "2-role": "vacuum", "2-unit": "rpm"}
    assert "Use one of: " in editor.post(url("channels", log), said).text
    editor.post(url("channels", log), said | {"2-unit": "kPa"})
    work_off()
    log.refresh_from_db()
    assert log.current.open().with_role("vacuum").name == "Tag 7"


def test_quality_counts_an_error_code_and_draws_its_repair(empty_log, send, day, viewer):
    send(empty_log, day().replace(b"00:10:00,1.20", b"00:10:00,-9999"))
    page = viewer.get(url("quality", empty_log))
    assert (page.context["totals"]["sentinels"], page.context["totals"]["repaired"]) == (1, 1)
    assert '"x":["2026-03-04T00:10:00"],"y":[1.21]' in page.text


def test_quality_shows_a_repair_rather_than_an_outage_left_empty(empty_log, send, viewer):
    rows = (
        f"2026-03-04 {s // 3600:02}:{s // 60 % 60:02}:{s % 60:02},"
        f"{-9999 if s == 100 or s > 1.5 * STRETCH_ROWS else 1.2 + s % 7 / 100}\n"
        for s in range(3 * STRETCH_ROWS)
    )
    send(empty_log, f"Time,{DENSITY}\n{''.join(rows)}".encode())
    stretches = viewer.get(url("quality", empty_log)).context["shown"].stretches
    assert 0 in stretches
    assert 2 not in stretches


def test_a_zoom_returns_the_rows_of_its_window(log, viewer):
    window = {"channel": "Tag 7", "start": "2026-03-04 00:00:20", "end": "2026-03-04 00:00:50"}
    line = viewer.get(url("lines", log), window).json()["data"][0]
    assert line["y"] == [1, 2, 3, 4, 5, 6]
    ((_, numbers),) = viewer.get(url("statistics", log), window).context["rows"]
    assert numbers[:2] == [100, 3.5]


@pytest.mark.parametrize(
    ("start", "end", "status"),
    [("soon", "", 400), ("2027-01-01", "", 400), ("2020-01-01", "2020-01-02", 200)],
)
def test_an_odd_window_is_drawn_empty_or_refused(log, viewer, start, end, status):
    window = {"channel": DENSITY, "start": start, "end": end, "across": DENSITY, "up": DENSITY}
    for page in ("lines", "statistics"):
        assert viewer.get(url(page, log), window).status_code == status


def test_a_typed_period_is_excluded_from_statistics_until_it_is_lifted(log, editor):
    def mean():
        return editor.get(url("statistics", log), {"channel": "Tag 7"}).context["rows"][0][1][1]

    period = {"start": "2026-03-04 00:00:30", "end": "2026-03-05", "note": "Trial"}
    assert "Trial" in editor.post(url("exclude", log), period).text
    assert mean() == 1
    editor.post(url("lift", log.exclusions.get()))
    assert mean() == pytest.approx((18 * 55 + 1) / 200)
    backwards = period | {"end": "2026-03-04"}
    assert "ends before it starts" in editor.post(url("exclude", log), backwards).text


def test_a_repeated_hour_is_taken_whole():
    clock = Clock(kind="dates", zone="Europe/Amsterdam")
    first, second = (parse_moment(clock, "2026-10-25 02:30", later=x) for x in (False, True))
    assert second - first == 3600
    assert moment_text(clock, first) == moment_text(clock, second) == "2026-10-25 02:30:00"
