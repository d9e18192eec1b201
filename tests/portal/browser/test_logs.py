import re

import pytest
from playwright.sync_api import expect

from tests.portal.live import LivePortal, begin_upload, follow

CHUNK = 20_000


@pytest.fixture
def portal(tmp_path):
    with LivePortal(tmp_path, UPLOAD_CHUNK_BYTES=CHUNK) as running:
        yield running
    assert "Traceback" not in running.log


@pytest.fixture
def file(tmp_path):
    """Six hours at a row a second, with one peak that is a single row wide."""
    rows = (
        f"2026-03-04 {s // 3600:02}:{s // 60 % 60:02}:{s % 60:02},"
        f"{500 if s == 9001 else s % 60},{s % 7}"
        for s in range(6 * 3600)
    )
    (tmp_path / "day.csv").write_text("\n".join(["Time,Level,Other", *rows, ""]))
    return tmp_path / "day.csv"


def drag(page, start, end):
    """Across the first panel, between two shares of its width."""
    panel = page.locator("#lines .nsewdrag").first
    panel.scroll_into_view_if_needed()
    box = panel.bounding_box()
    y = box["y"] + box["height"] / 2
    page.mouse.move(box["x"] + start * box["width"], y)
    page.mouse.down()
    page.mouse.move(box["x"] + end * box["width"], y, steps=5)
    page.mouse.up()


def test_an_upload_survives_a_dropped_link_and_a_reload_and_can_be_explored(portal, page, file):
    portal.sign_up(page)
    begin_upload(page)
    offsets = []

    def poor_link(route):
        """Loses the answer to the second chunk, and is down from the fifth on."""
        offsets.append(int(re.search(r"offset=(\d+)", route.request.url)[1]))
        if len(offsets) == 2:
            route.fetch()
        route.abort() if len(offsets) == 2 or len(offsets) > 5 else route.continue_()

    page.route("**/chunk/*", poor_link)
    page.on("dialog", lambda leaving: leaving.accept())
    page.locator("input[type=file]").set_input_files(file)
    while len(offsets) < 6:
        page.wait_for_timeout(50)
    assert offsets[:4] == [0, CHUNK, CHUNK, 2 * CHUNK]
    page.reload()
    page.unroute("**/chunk/*")
    expect(page.get_by_text("has not all arrived")).to_be_visible()
    with page.expect_request("**/chunk/*") as resumed:
        page.locator("input[type=file]").set_input_files(file)
    assert f"offset={4 * CHUNK}&" in resumed.value.url
    expect(page.get_by_text("21,600 rows of 2 channels")).to_be_visible()
    page.problems[:] = [problem for problem in page.problems if "ERR_FAILED" not in problem]
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    assert download.value.path().read_bytes() == file.read_bytes()

    page.get_by_role("link", name="Explorer").click()
    expect(page.get_by_text("Statistics of the 21,600 rows")).to_be_visible()
    drawn = page.evaluate("() => document.getElementById('lines').data[0].y")
    assert len(drawn) < 4000
    assert max(drawn) == 500

    drag(page, 0.4, 0.45)
    expect(page.get_by_text(re.compile(r"Statistics of the 1,[01]\d\d rows"))).to_be_visible()
    assert len(page.evaluate("() => document.getElementById('lines').data[0].y")) > 1000

    page.get_by_label("mark a period to exclude").check()
    drag(page, 0.25, 0.5)
    expect(page.get_by_label("Note")).to_be_focused()
    page.keyboard.type("Sensor knocked\n")
    expect(page.locator("#exclusions tbody tr")).to_contain_text(["2026-03-04 02:28"])
    expect(page.locator("#lines .shapelayer path")).to_have_count(1)
    page.get_by_role("button", name="Include again").click()
    expect(page.locator("#lines .shapelayer path")).to_have_count(0)

    page.get_by_label("Log", exact=True).get_by_role("link", name="Overview").click()
    page.wait_for_load_state()
    dropped = page.evaluate_handle(r"""() => {
        const dropped = new DataTransfer();
        dropped.items.add(new File(["Time,Level\n2026-03-04 06:00:00,1\n"], "next.csv"));
        return dropped;
    }""")
    page.dispatch_event(".drop-zone", "drop", {"dataTransfer": dropped})
    expect(page.get_by_text("21,601 rows of 2 channels")).to_be_visible()


def test_tomorrows_file_joins_a_simulated_log_from_the_vessels_page(portal, page, tmp_path):
    for day in (4, 5):
        rows = (f"2026-03-0{day} 06:00:{second:02},{second}\n" for second in range(30))
        (tmp_path / f"{day}.csv").write_text("Time,Level\n" + "".join(rows))
    portal.sign_up(page)
    begin_upload(page)
    page.get_by_label("Simulated data").check()
    page.locator("input[type=file]").set_input_files(tmp_path / "4.csv")
    page.get_by_text("30 rows of 1 channel").wait_for()
    follow(page, "Heron")
    follow(page, "Add files")
    page.wait_for_url("**/upload/*")
    page.locator("input[type=file]").set_input_files(tmp_path / "5.csv")
    page.get_by_text("60 rows of 1 channel").wait_for()
    assert "Simulated data" in page.get_by_role("heading", level=1).inner_text()
