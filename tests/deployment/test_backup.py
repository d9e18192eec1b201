"""`cutterhead backup` and `restore`, as commands, between running portals."""

import json
import stat
from zipfile import ZipFile

import pytest

from tests.deployment.portals import OneMachine, Team, clean_environment, cutterhead
from tests.deployment.scene import Scene, drill_settings, small_log
from tests.deployment.servers import S3
from tests.deployment.visitor import Upload

pytestmark = pytest.mark.slow


def succeed(environment, *arguments):
    answer = cutterhead(environment, *arguments)
    assert answer.returncode == 0, answer.stderr
    return answer


def contents(backup):
    """Rows are compared as values, since PostgreSQL reorders the keys of JSON."""
    with ZipFile(backup) as archive:
        entries = {name: archive.read(name) for name in archive.namelist()}
    del entries["manifest.json"]
    return {
        name: [*map(json.loads, content.splitlines())] if name.startswith("tables/") else content
        for name, content in entries.items()
    }


def test_a_busy_portal_moves_from_sqlite_and_a_folder_to_postgresql_and_s3_and_back(tmp_path):
    old, new, backup = tmp_path / "old", tmp_path / "new", tmp_path / "portal.zip"
    old.mkdir()
    new.mkdir()
    settings = drill_settings(tmp_path)
    with OneMachine(old, **settings) as portal:
        scene = Scene(portal, tmp_path)
        finished, unfinished = scene.drill().finish(), scene.halfway()
        upload = Upload(scene.engineer, small_log(seed=1))
        upload.send_chunk()
        succeed(portal.environment, "backup", backup)
    assert stat.S_IMODE(backup.stat().st_mode) == 0o600

    with S3(tmp_path / "s3") as s3, Team(new, apart=True, **settings, **s3.settings) as team:
        # A portal that has been started, but that nobody has used, may be filled.
        team.stop()
        succeed(team.environment, "restore", backup)
        succeed(team.environment, "backup", tmp_path / "again.zip")
        before, after = contents(backup), contents(tmp_path / "again.zip")
        assert before.keys() == after.keys()
        # The fits that were running are queued again.
        assert [name for name in before if before[name] != after[name]] == ["tables/jobs_job.jsonl"]
        assert {f"files/{name}" for name in s3.names()} == {n for n in before if "files/" in n}

        team.start()
        scene.portal, scene.engineer.url = team, team.url
        scene.engineer.sign_in("engineer")
        scene.whole(upload.finish())
        assert finished.finish().starts() == [1]
        assert unfinished.finish().starts() == [1, 2, 2, 1]
        scene.drill().finish()
        assert "has data already" in cutterhead(team.environment, "restore", backup).stderr

    back = clean_environment(CUTTERHEAD_DATA_DIR=tmp_path / "back")
    succeed(back, "restore", tmp_path / "again.zip")
    succeed(back, "backup", tmp_path / "back.zip")
    assert contents(tmp_path / "back.zip") == after


def test_a_folder_that_holds_no_portal_is_not_backed_up_as_an_empty_one(tmp_path):
    answer = cutterhead(clean_environment(), "backup", tmp_path / "a.zip", "--data-dir", tmp_path)
    assert (answer.returncode, "no portal here" in answer.stderr) == (2, True)
    assert not list(tmp_path.glob("a.zip*"))
