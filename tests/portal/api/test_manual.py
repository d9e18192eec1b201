import re
import subprocess
from pathlib import Path

import pytest
import requests

from tests.portal.gauged import OUTAGE, csv_of, day
from tests.portal.live import PATIENCE, program

MANUAL = Path(__file__).parents[3] / "docs" / "api.md"


@pytest.mark.slow
def test_the_manuals_examples_run_with_a_token_from_the_browser(portal, page, tmp_path):
    program("curl"), program("jq")
    portal.sign_up(page)
    page.goto("/projects/new/")
    page.get_by_label("Name").fill("North Channel")
    page.get_by_role("button", name="Create the project").click()
    page.get_by_role("link", name="API").click()
    page.get_by_label("What it is for").fill("The manual")
    page.get_by_role("button", name="Make the token").click()
    token = page.locator("[data-copy]").get_attribute("data-copy")

    (tmp_path / "day1.csv").write_bytes(csv_of(day(1, hours=8)))
    (tmp_path / "day2.csv").write_bytes(csv_of(day(2, OUTAGE)))
    examples = re.findall(r"```sh\n(.*?)```", MANUAL.read_text(), re.DOTALL)
    # Without pipefail a refusal would pass unseen; `tail` may be cut short by `head`.
    script = 'set -e -o pipefail\ntail() { command tail "$@" || true; }\n' + "".join(examples)
    printed = subprocess.check_output(
        ["bash", "-c", script],
        cwd=tmp_path,
        env=portal.environment | {"PORTAL": portal.url, "TOKEN": token},
        text=True,
        timeout=3 * PATIENCE,
    )
    assert "Version 1 was activated" in printed
    assert "estimated" in (tmp_path / "filled.csv").read_text()
    assert "m³ were metered" in requests.get(printed.split()[-1], timeout=PATIENCE).text

    page.goto("/vessels/1/live/")
    page.locator("[data-live-chart=gauge] .chart.drawn").wait_for()
    page.goto("/api/docs")
    page.get_by_text("Post Rows").wait_for()
