import json
from contextlib import nullcontext
from datetime import timedelta
from zipfile import ZipFile

import pytest
from django.core.files.storage import default_storage
from django.utils import timezone

from analytics.errors import InputError
from portal import files
from portal.operations import tables
from portal.operations.backing_up import back_up
from portal.operations.models import Backup
from portal.operations.restoring import restore
from portal.operations.tasks import remove_postponed

NAME = "projects/1/logs/2/original"


@pytest.fixture(autouse=True)
def _inside_the_tests_own_transaction(monkeypatch):
    monkeypatch.setattr(tables, "snapshot", nullcontext)


@pytest.fixture
def backup(tmp_path):
    """Of one file, which the store then no longer has."""
    files.store(NAME, bytes(range(256)) * 20)
    back_up(tmp_path / "backup.zip")
    default_storage.delete(NAME)
    return tmp_path / "backup.zip"


def altered(backup, entries=(), **manifest):
    with ZipFile(backup) as archive:
        kept = {name: archive.read(name) for name in archive.namelist()} | dict(entries)
    kept["manifest.json"] = json.dumps(json.loads(kept["manifest.json"]) | manifest)
    with ZipFile(backup, "w") as archive:
        for name, content in kept.items():
            archive.writestr(name, content)
    return backup


def test_a_file_removed_during_a_backup_is_in_it_and_goes_afterwards(tmp_path):
    files.store(NAME, b"rows")

    def meanwhile(*_):
        files.remove_folder("projects/1")
        remove_postponed()

    back_up(tmp_path / "backup.zip", meanwhile)
    with ZipFile(tmp_path / "backup.zip") as archive:
        assert archive.read(f"files/{NAME}") == b"rows"
    remove_postponed()
    assert not default_storage.exists(NAME)


def test_progress_moves_within_one_large_file(tmp_path):
    files.store(NAME, bytes(4 * 2**20))
    fractions = []
    back_up(tmp_path / "backup.zip", lambda fraction, _: fractions.append(fraction))
    assert sorted(set(fractions)) == [0.25, 0.5, 0.75, 1]


def test_a_backup_that_was_killed_holds_files_for_only_a_day():
    files.store(NAME, b"rows")
    Backup.objects.create()
    Backup.objects.update(started_at=timezone.now() - timedelta(hours=25))
    files.remove_folder("projects/1")
    assert not default_storage.exists(NAME)


def test_a_backup_that_fails_leaves_neither_a_file_nor_a_hold(tmp_path):
    files.store(NAME, b"rows")

    def interrupt(*_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        back_up(tmp_path / "backup.zip", interrupt)
    assert not list(tmp_path.glob("backup*"))
    assert not Backup.objects.exists()


def test_a_backup_never_replaces_a_file(backup):
    with pytest.raises(InputError, match="exists already"):
        back_up(backup)


def test_a_restore_never_overwrites_a_portal_with_data(backup, project):
    with pytest.raises(InputError, match="has data already"):
        restore(backup)
    assert not default_storage.exists(NAME)


def test_a_restore_never_overwrites_a_stored_file(backup):
    files.store(NAME, b"another portal's")
    with pytest.raises(InputError, match="holds another"):
        restore(backup)
    assert files.read(NAME) == b"another portal's"


@pytest.mark.parametrize(
    "name", ["../key", "projects/../../key", "projects/1/..", "/key", "projects/..\\key", "key"]
)
def test_an_archive_cannot_write_outside_the_projects_folder(backup, tmp_path, name):
    with pytest.raises(InputError, match="damaged"):
        restore(altered(backup, {f"files/{name}": b"x"}, files={name: 1}))
    assert not list(tmp_path.rglob("key"))


@pytest.mark.parametrize("newer", [{"format": 2}, {"migrations": [["jobs", "0999_later"]]}])
def test_a_backup_from_a_newer_version_asks_for_an_upgrade(backup, newer):
    with pytest.raises(InputError, match="newer Cutterhead"):
        restore(altered(backup, **newer))


def test_a_damaged_backup_is_refused_before_anything_is_written(backup):
    whole = backup.read_bytes()
    with ZipFile(backup) as archive:
        inside = archive.getinfo(f"files/{NAME}").header_offset + 200
    flipped = whole[:inside] + bytes([whole[inside] ^ 1]) + whole[inside + 1 :]
    for damaged in (b"", whole[: len(whole) // 2], flipped):
        backup.write_bytes(damaged)
        with pytest.raises(InputError, match="damaged"):
            restore(backup)
    assert not default_storage.exists(NAME)
