"""Adds this version's stored data to this folder: `python -m tests.stored.make`.

VERSION.zip is the backup of a small portal, all of it simulated. VERSION.json holds what its
models estimated when they were made. Once a version is released, its pair is never changed.
"""

import json
import tempfile
from pathlib import Path

import pandas as pd

from analytics import __version__
from tests.deployment.portals import OneMachine, clean_environment, cutterhead
from tests.deployment.scene import simulated_log
from tests.deployment.visitor import Visitor
from tests.portal.live import wait_until

HERE = Path(__file__).parent
STUDIES = {"sensor": {"budget": 5}, "pca-lstm": {"epochs": 3, "width": 8}}


def estimates(visitor, run, folder):
    """Every 50th, by the run's model, on the portal's first file."""
    for name, path in {
        "model.zip": f"/runs/{run}/files/model.zip",
        "day.csv": "/files/1/original/",
    }.items():
        (folder / name).write_bytes(visitor.get(path))
    command = ["predict", folder / "model.zip", folder / "day.csv", "--out", folder / "out.csv"]
    cutterhead(clean_environment(), *command).check_returncode()
    return pd.read_csv(folder / "out.csv")["estimate"].dropna()[::50].tolist()


def fill(portal):
    engineer = Visitor(portal.url).sign_up(portal.setup_link, "engineer").start_project()
    engineer.colleague("colleague")
    log = engineer.upload(simulated_log(hours=4)).log
    wait_until(portal.idle, "the log")
    runs = [engineer.run(log, kind, **options) for kind, options in STUDIES.items()]
    wait_until(portal.idle, "the studies")
    engineer.post(f"/runs/{runs[0]}/use-as-sensor/")
    report = engineer.create(f"/runs/{runs[0]}/validation-report/")
    version = engineer.create(f"/reports/{report}/publish/")
    engineer.post(f"/published/{version}/share/", recipient="The client", days=7)
    wait_until(portal.idle, "the last jobs")
    assert portal.sql("SELECT DISTINCT state, error FROM jobs_job") == [("done", "")]
    return engineer, runs


def main():
    with tempfile.TemporaryDirectory() as scratch, OneMachine(Path(scratch)) as portal:
        engineer, runs = fill(portal)
        made = {run: estimates(engineer, run, Path(scratch)) for run in runs}
        backup = Path(scratch, "backup.zip")
        cutterhead(portal.environment, "backup", backup).check_returncode()
        (HERE / f"{__version__}.zip").write_bytes(backup.read_bytes())
        (HERE / f"{__version__}.json").write_text(json.dumps({"estimates": made}) + "\n")


if __name__ == "__main__":
    main()
