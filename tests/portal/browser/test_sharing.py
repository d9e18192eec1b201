import subprocess

from playwright.sync_api import expect

from analytics.logs.simulator import simulate, write_csv
from tests.portal.live import begin_upload, follow, press, program


def test_a_days_report_goes_from_an_upload_to_a_client_until_it_is_revoked(portal, page, tmp_path):
    write_csv(simulate(hours=3), tmp_path / "day.csv")
    portal.sign_up(page)
    begin_upload(page, "北槽航道")
    page.locator("input[type=file]").set_input_files(tmp_path / "day.csv")
    expect(page.get_by_role("link", name="Run a study").first).to_be_visible()

    follow(page, "Overview")
    follow(page, "Report production")
    press(page, "Make the draft")
    page.get_by_label("Heading").fill("施工日报")
    press(page, "Add the text")
    press(page, "Publish")
    follow(page, "Share by link")
    page.get_by_label("Who it is for").fill("The port")
    press(page, "Make a link")
    address = page.locator("#address").inner_text()

    client = page.context.browser.new_context().new_page()
    client.goto(address)
    expect(client.locator(".verdict")).to_contain_text("On 2026-06-01")
    expect(client.locator(".chart .trace").first).to_be_attached()
    client.pdf(path=tmp_path / "day.pdf", prefer_css_page_size=True)
    printed = subprocess.check_output([program("pdftotext"), tmp_path / "day.pdf", "-"], text=True)
    assert "施工日报" in printed
    assert "Offline copy" not in printed

    with client.expect_download() as saved:
        follow(client, "Offline copy")
    saved.value.save_as(tmp_path / "day.html")
    offline = page.context.browser.new_context(offline=True).new_page()
    offline.goto((tmp_path / "day.html").as_uri())
    expect(offline.locator(".chart .trace").first).to_be_attached()

    press(page, "Revoke")
    expect(page.get_by_role("cell", name="Revoked")).to_be_visible()
    assert client.goto(address).status == 404
