"""The main job from end to end: a real portal, real workers and a real browser."""

import re

import pytest
from playwright.sync_api import expect

from analytics.logs.simulator import simulate, write_csv
from tests.portal.live import PASSWORD, begin_upload, charts_drawn, follow, press


def test_an_engineer_signs_in_uploads_trains_and_reads_the_charts(portal, page, tmp_path):
    write_csv(simulate(hours=4), tmp_path / "day.csv")
    portal.sign_up(page)
    press(page, "Sign out")
    page.get_by_label("User name").fill("engineer")
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Sign in")

    begin_upload(page)
    page.locator("input[type=file]").set_input_files(tmp_path / "day.csv")
    follow(page, "Run a study")
    follow(page, re.compile("^PCA-LSTM"))

    # First a fit that would take minutes, to watch it learn and to cancel it.
    page.get_by_label("Target").select_option("Concentration (%)")
    page.get_by_text("Method", exact=True).click()
    page.get_by_label("Epochs").fill("1000")
    page.get_by_label("Rows scored per window").fill("1")
    press(page, "Run")
    expect(page.locator("#loss .trace").first).to_be_attached()
    press(page, "Cancel")
    expect(page.get_by_role("alert")).to_contain_text("cancelled")

    # The portal has one worker for fits, so this run ends only if the other has let it go.
    follow(page, "Change the settings")
    page.get_by_label("Epochs").fill("5")
    page.get_by_label("Rows scored per window").fill("")
    press(page, "Run")
    assert charts_drawn(page) == page.locator(".chart").count() >= 6
    expect(page.locator(".verdict")).to_contain_text("PCA-LSTM")
    expect(page.get_by_role("cell", name="Training mean").first).to_be_visible()
    with page.expect_download() as saved:
        page.get_by_label("Download as PNG").first.click()
    assert saved.value.path().read_bytes().startswith(b"\x89PNG")


@pytest.mark.slow
def test_one_click_leads_from_the_sample_to_a_result_labelled_simulated(portal, page):
    portal.sign_up(page)
    press(page, "Load the sample project")
    assert charts_drawn(page) >= 6
    assert page.locator("figure:not(:has-text('Simulated data'))").count() == 0
