"""What any released version stored, today's must open whole."""

import json
from zipfile import ZipFile

import numpy as np
import pytest

from analytics.logs.store import open_log
from analytics.results.result import Result
from analytics.studies.fit import Outcome
from tests.deployment.portals import cutterhead
from tests.deployment.visitor import Visitor
from tests.portal.live import LivePortal
from tests.stored.make import HERE, estimates

BACKUPS = sorted(HERE.glob("*.zip"))


def test_there_is_stored_data_to_open():
    assert BACKUPS


@pytest.mark.parametrize("backup", BACKUPS, ids=lambda path: path.stem)
def test_every_log_fit_and_result_opens(backup, tmp_path):
    with ZipFile(backup) as archive:
        archive.extractall(tmp_path)
    logs = [open_log(path) for path in tmp_path.rglob("log.parquet")]
    fits = [Outcome.from_bytes(path.read_bytes()) for path in tmp_path.rglob("outcome.npz")]
    results = [Result.from_json(path.read_bytes()) for path in tmp_path.rglob("result.json")]
    assert all((logs, fits, results))
    assert all(np.isfinite(log.values(name)).any() for log in logs for name in log.names)
    assert all(result.findings for result in results)


@pytest.mark.slow
@pytest.mark.parametrize("backup", BACKUPS, ids=lambda path: path.stem)
def test_the_database_migrates_every_page_opens_and_the_models_estimate_as_before(backup, tmp_path):
    expected = json.loads(backup.with_suffix(".json").read_text())["estimates"]
    portal = LivePortal(tmp_path, "--only", "web")
    restored = cutterhead(portal.environment, "restore", backup, "--data-dir", portal.data_dir)
    assert restored.returncode == 0, restored.stderr
    with portal:
        engineer = Visitor(portal.url).sign_in("engineer")
        pages = set(engineer.pages())
        assert {"/logs/1/explorer/", "/published/1/", *(f"/runs/{r}/" for r in expected)} <= pages
        for run, then in expected.items():
            assert estimates(engineer, run, tmp_path) == pytest.approx(then, rel=1e-3, abs=1e-3)
    assert "Traceback" not in portal.log
