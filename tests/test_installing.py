"""Cutterhead works away from its checkout, with its templates, static files and tables."""

import os
import re
import shutil
import subprocess
import sys
import urllib.request
from pathlib import Path

import pytest

from analytics.logs.simulator import simulate, write_csv
from tests.portal.live import LivePortal, program

CHECKOUT = Path(__file__).parent.parent


def pip(*arguments):
    subprocess.run([sys.executable, "-m", "pip", *arguments, "--quiet", "--no-deps"], check=True)


def wheel(folder):
    pip("wheel", CHECKOUT, "--wheel-dir", folder)
    return next(folder.glob("*.whl"))


def git_url(_):
    program("git")
    if not (CHECKOUT / ".git").exists():
        pytest.skip("this is not a git checkout")
    return f"git+{CHECKOUT.as_uri()}"


@pytest.mark.slow
@pytest.mark.parametrize("source", [wheel, git_url])
def test_an_installed_copy_serves_and_runs_a_study(source, tmp_path, monkeypatch):
    installed = tmp_path / "installed"
    pip("install", source(tmp_path), "--target", installed)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(installed))
    where = "import analytics, portal; print(analytics.__file__, portal.__file__)"
    assert (
        subprocess.check_output([sys.executable, "-c", where], text=True).count(str(installed)) == 2
    )

    write_csv(simulate(hours=2), tmp_path / "day.csv")
    command = shutil.which("cutterhead", path=installed / ("Scripts" if os.name == "nt" else "bin"))
    subprocess.run([command, "study", "production", "day.csv", "--out", "result"], check=True)
    assert "m³ were dredged" in (tmp_path / "result" / "report.html").read_text("utf-8")

    with LivePortal(tmp_path) as portal:
        page = urllib.request.urlopen(portal.setup_link).read().decode()
        assets = re.findall(r'"(/static/[^"]+)"', page)
        assert len(assets) >= 4
        for asset in [*assets, "/static/plotly/plotly.min.js", "/static/datasets/upload.js"]:
            assert urllib.request.urlopen(portal.url + asset).status == 200
